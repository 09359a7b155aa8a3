"""Copies of a notebook's functions that later cells cannot change.

A slider outlives the cell that made it. If its view read the notebook's live variables, it would
mix what has been run again since with what has not.
"""

import copy
from dataclasses import is_dataclass
from functools import cache, partial
from types import CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from alignlib._support.fingerprints import code_in


class Snapshot:
    """Copies a value with all that a cell could rebind, or change in place, behind it.

    Libraries' own objects, such as a corpus or a figure, are shared, unless they can be refitted.
    """

    def __init__(self) -> None:
        self._copies: dict[int, tuple[Any, Any]] = {}

    def __call__(self, thing: Any) -> Any:
        """The copy of ``thing``. Things that are shared among the originals stay shared."""
        if thing is None or isinstance(thing, str | int | float):
            return thing
        if id(thing) in self._copies:
            return self._copies[id(thing)][1]
        return self._note(thing, self._copy(thing))

    def _note(self, thing: Any, twin: Any) -> Any:
        self._copies[id(thing)] = thing, twin  # Holding the original keeps its id from reuse.
        return twin

    def _copy(self, thing: Any) -> Any:
        match thing:
            case FunctionType():
                return self._function(thing)
            case MethodType():
                return MethodType(self(thing.__func__), self(thing.__self__))
            case partial():
                return partial(self(thing.func), *self(thing.args), **self(thing.keywords))
            case property():
                return property(self(thing.fget), self(thing.fset))
            case staticmethod() | classmethod():
                return type(thing)(self(thing.__func__))
            case type():
                return self._class(thing) if _is_own(thing) else thing
            case np.ndarray():
                return copy.copy(thing) if thing.flags.writeable else thing
            case pd.DataFrame() | pd.Series() | set():
                return thing.copy()
            case list() | dict():
                twin = self._note(thing, copy.copy(thing))  # Noted first, as it may hold itself.
                twin.clear()
                if isinstance(thing, list):
                    twin += map(self, thing)
                else:
                    twin.update({self(key): self(value) for key, value in thing.items()})
                return twin
            case tuple() if type(thing) is tuple:
                return tuple(map(self, thing))
        if hasattr(type(thing), "cache_info"):  # functools.cache, whose memo later cells would fill
            return cache(self(thing.__wrapped__))
        return self._instance(thing)

    def _function(self, function: FunctionType) -> FunctionType:
        scope = function.__globals__
        in_notebook = scope.get("__name__") == "__main__" or "__file__" not in scope
        if not in_notebook and "<locals>" not in function.__code__.co_qualname:
            return function
        if in_notebook:
            scope = self._copies.setdefault(id(scope), (scope, dict(scope)))[1]
        cells = tuple(CellType() for _ in function.__closure__ or ())
        twin = self._note(function, FunctionType(function.__code__, scope, closure=cells))
        for name in ("__module__", "__name__", "__qualname__", "__defaults__", "__kwdefaults__"):
            setattr(twin, name, self(getattr(function, name)))
        vars(twin).update(self(vars(function)))
        # The memo of `remembered` is keyed on all that a result depends on, so it can be shared.
        has_memo = hasattr(function, "__wrapped__") and not in_notebook
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            if original != CellType():
                value = original.cell_contents
                cell.cell_contents = value if has_memo and not callable(value) else self(value)
        if in_notebook:
            for name in scope.keys() & {
                n for code in code_in(function.__code__) for n in code.co_names
            }:
                scope[name] = self(function.__globals__[name])
        return twin

    def _class(self, kind: type) -> type:
        """A twin of the notebook's class, with copies of its methods and bases."""
        members = {k: v for k, v in vars(kind).items() if k not in ("__dict__", "__weakref__")}
        twin = self._note(kind, type(kind.__name__, self(kind.__bases__), members))
        for name, member in members.items():
            setattr(twin, name, self(member))
        return twin

    def _instance(self, thing: Any) -> Any:
        kind = type(thing)
        is_record = isinstance(thing, SimpleNamespace) or (
            is_dataclass(kind) and not kind.__module__.startswith("alignlib.")
        )
        is_own = _is_own(kind)
        if not hasattr(thing, "__dict__") or not (is_own or is_record or hasattr(kind, "fit")):
            return thing
        twin = self._note(thing, copy.copy(thing))
        if is_own:
            object.__setattr__(twin, "__class__", self(kind))
        if is_own or is_record:
            vars(twin).update(self(vars(thing)))
        return twin


def _is_own(kind: type) -> bool:
    """Whether a class is the notebook's, and plain enough to copy."""
    return kind.__module__ == "__main__" and type(kind) is type and "__slots__" not in vars(kind)
