"""The one digest behind every cache key and fingerprint."""

import hashlib
from typing import Any


def digest(*parts: Any) -> str:
    """The SHA-256 of some strings, bytes and arrays. Where one ends and the next begins counts."""
    total = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else memoryview(part)
        contiguous = isinstance(data, bytes) or data.c_contiguous
        total.update(hashlib.sha256(data if contiguous else bytes(data)).digest())
    return total.hexdigest()
