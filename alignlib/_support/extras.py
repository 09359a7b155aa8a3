"""Importing the libraries that only an extra installs."""

from importlib import import_module
from typing import Any


class MissingExtra(ImportError):
    """An optional library is not installed. The message names the extra that brings it."""


def require(module: str, extra: str, purpose: str) -> Any:
    """Import ``module``, or say which extra ``purpose`` needs."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{purpose} needs {error.name or module}, which comes with alignlib's {extra} extra: "
            f'run pip install ".[{extra}]" in a clone of alignlib'
        ) from error
