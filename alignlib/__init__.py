"""Regularized learning for machine translation.

Names load on first use, so that importing the package does not wait for numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from alignlib.alignment import Aligner
    from alignlib.regression import lasso, lasso_path, lasso_qp, ridge, stagewise, stagewise_path

__version__ = "0.2.0"
__all__ = ["Aligner", "lasso", "lasso_path", "lasso_qp", "ridge", "stagewise", "stagewise_path"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'alignlib' has no attribute {name!r}")
    home = "alignment" if name == "Aligner" else "regression"
    return getattr(import_module(f"alignlib.{home}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
