"""A key for an estimator that changes when its parameters or its code do, and only then."""

import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import numpy as np

from tsclab.code import module_key
from tsclab.hashing import digest

_BOOKKEEPING = {"__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "_abc_impl"}


def fingerprint(value: Any) -> str:
    """A key for `value` that is the same in every process."""
    walk = _Walk()
    outline = walk.outline(value)
    return digest(outline, module_key(*walk.modules))


def modules_used(value: Any) -> set[str]:
    """The importable modules whose classes and functions `value` holds."""
    walk = _Walk()
    walk.outline(value)
    return walk.modules


class _Walk:
    """Outlines an object as JSON-like data.

    Importable code is outlined by name, and its module noted. Code from a script, a notebook or
    a function's body has no file of its own, so its bytecode and all that it refers to are read.
    """

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self._open: set[int] = set()

    def outline(self, value: Any) -> Any:
        if isinstance(value, str | bytes | int | float | complex | None):
            return repr(value)
        if id(value) in self._open:
            return "cycle"
        self._open.add(id(value))
        try:
            return self._outline_compound(value)
        finally:
            self._open.remove(id(value))

    def _outline_compound(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [self.outline(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self.outline(item)) for item in value)
        if isinstance(value, dict):
            return {digest(self.outline(key)): self.outline(item) for key, item in value.items()}
        if isinstance(value, np.ndarray):
            return joblib.hash(value)
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__
        if _is_importable(value):
            self.modules.add(value.__module__)
            return f"{value.__module__}:{value.__qualname__}"
        return self.outline(_parts(value))


def _is_importable(value: Any) -> bool:
    module, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    if not isinstance(name, str) or module in (None, "__main__"):
        return False
    return module == "builtins" or getattr(sys.modules.get(str(module)), name, None) is value


def _parts(value: Any) -> list[Any]:
    """What determines the behaviour of an object that cannot be imported by name."""
    if isinstance(value, type):
        members = {name: v for name, v in vars(value).items() if name not in _BOOKKEEPING}
        return [value.__bases__, members]
    if isinstance(value, FunctionType):
        scope = value.__globals__
        used = {name: scope[name] for name in _names(value.__code__) if name in scope}
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, cells, used]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if hasattr(value, "__wrapped__"):  # static and class methods, cached and compiled functions
        return [value.__wrapped__]
    if hasattr(value, "get_params"):
        return [type(value), value.get_params(deep=False)]
    try:
        reduced = value.__reduce_ex__(4)
    except TypeError:  # it cannot be pickled, so no worker will see it
        return [type(value).__name__]
    return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
