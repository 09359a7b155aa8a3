"""Plumbing that every layer uses: checks, files, compiling, hashing and progress."""
