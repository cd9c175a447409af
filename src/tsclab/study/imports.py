"""Find the classes and modules that a study names."""

import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module, invalidate_caches
from importlib.util import cache_from_source
from inspect import isclass
from pathlib import Path

from tsclab.code import dependencies
from tsclab.errors import InputError, unknown


@contextmanager
def modules_beside(folder: Path, import_paths: Iterable[str]) -> Iterator[None]:
    """Let modules in `folder` be imported, the named ones afresh, as they now are on disk."""
    invalidate_caches()
    sys.path.insert(0, str(folder))
    try:
        for import_path in import_paths:
            for name, path in dependencies(import_path.partition(":")[0]).files.items():
                if path.is_relative_to(folder) and name.partition(".")[0] != "tsclab":
                    _forget(name, path)
        yield
    finally:
        sys.path.remove(str(folder))


def _forget(name: str, source: Path) -> None:
    sys.modules.pop(name, None)
    with suppress(OSError):  # cached bytecode would hide an edit made within a second of the last
        Path(cache_from_source(str(source))).unlink()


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
    import aeon.classification

    families = [m.name for m in pkgutil.iter_modules(aeon.classification.__path__) if m.ispkg]
    seen = []
    for family in ["", *(f".{family}" for family in families)]:
        module = import_module(f"aeon.classification{family}")
        names = [n for n in getattr(module, "__all__", []) if not n.startswith("Base")]
        if name in names:
            return getattr(module, name)
        seen += names
    raise unknown("estimator", name, ["package.module:Class", *sorted(seen)])
