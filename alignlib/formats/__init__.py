"""Reading and writing the files that hold parallel text and links."""
