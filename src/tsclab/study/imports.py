"""Find the classes and modules that a study names."""

import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from inspect import isclass
from pathlib import Path

import aeon.classification

from tsclab.errors import InputError, unknown


@contextmanager
def modules_beside(folder: Path, import_paths: Iterable[str]) -> Iterator[None]:
    """Let modules in `folder` be imported, the named ones afresh, as they now are on disk."""
    invalidate_caches()
    for package in {path.partition(":")[0].partition(".")[0] for path in import_paths}:
        spec = PathFinder.find_spec(package, [str(folder)])
        if spec is not None and spec.origin is not None:
            for name in [name for name in sys.modules if name.partition(".")[0] == package]:
                del sys.modules[name]
    # Cached bytecode would hide an edit made within a second of the last one.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = wrote_bytecode


def find_class(name: str) -> type:
    """The class behind ``package.module:Class``, or behind the name of an aeon classifier."""
    if ":" not in name:
        return _find_in_aeon(name)
    try:
        found = pkgutil.resolve_name(name)
    except Exception as error:
        raise InputError(f"estimator = {name!r} cannot be imported: {error}.") from error
    if not isclass(found) or not (hasattr(found, "fit") and hasattr(found, "predict")):
        raise InputError(f"estimator = {name!r} is not a class with fit and predict methods.")
    return found


def _find_in_aeon(name: str) -> type:
    families = [m.name for m in pkgutil.iter_modules(aeon.classification.__path__) if m.ispkg]
    seen = []
    for family in ["", *(f".{family}" for family in families)]:
        module = import_module(f"aeon.classification{family}")
        names = [n for n in getattr(module, "__all__", []) if not n.startswith("Base")]
        if name in names:
            return getattr(module, name)
        seen += names
    raise unknown("estimator", name, ["package.module:Class", *sorted(seen)])
