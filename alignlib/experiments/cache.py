"""Moved."""

from alignlib._cache import cached, result_path
from alignlib._support.fingerprints import fingerprint

__all__ = ["cached", "fingerprint", "result_path"]
