"""Argument checks. Each raises a ValueError that names the argument."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any


def number(
    name: str, value: Any, *, minimum: float = 0, maximum: float = math.inf, strict: bool = False
) -> float:
    """A finite number from ``minimum`` (excluded if ``strict``) to ``maximum``."""
    if isinstance(value, Real) and not isinstance(value, bool):
        result = float(value)
        if (
            math.isfinite(result)
            and minimum <= result <= maximum
            and not (strict and result == minimum)
        ):
            return result
    lower = f" {'above' if strict else 'of at least'} {minimum:g}" if minimum > -math.inf else ""
    upper = f" and at most {maximum:g}" if maximum < math.inf else ""
    raise ValueError(f"{name} must be a finite number{lower}{upper}, not {value!r}")


def integer(name: str, value: Any, *, minimum: int = 1, maximum: float = math.inf) -> int:
    """A whole number from ``minimum`` to ``maximum``."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        result = int(value)
        if minimum <= result <= maximum:
            return result
    upper = f" and at most {maximum}" if maximum < math.inf else ""
    raise ValueError(f"{name} must be an integer of at least {minimum}{upper}, not {value!r}")


def choice(name: str, value: Any, options: Collection[str]) -> str:
    """One of ``options``."""
    if isinstance(value, str) and value in options:
        return value
    raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
