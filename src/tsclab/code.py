"""Keys for code: they change when a module, or what it imports, may compute other numbers.

Imports are found by reading the source rather than by running it.
"""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from tsclab.errors import InputError
from tsclab.hashing import digest

_INSTALLED = {"site-packages", "dist-packages"}
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "pywt": "pywavelets"}

_BYSTANDERS = re.compile(
    r"(tsclab\.(errors|lazy|machine|code|data\.(ceiling|descriptors|files)|.*catalog)"
    r"|cloudpickle|joblib|orjson|psutil|pydantic|pydantic_core|threadpoolctl)(\..*)?"
)
"""What tsclab's own modules import to list, check, describe or schedule, and not to fit."""


class Dependencies(NamedTuple):
    """Source files by module, and installed top-level packages."""

    files: dict[str, Path]
    packages: set[str]


def module_key(*names: str) -> str:
    """A key for some modules and all that they import. Comments and docstrings do not count."""
    files, packages = dependencies(*names)
    return digest(
        {module: _parse(module, path).checksum for module, path in files.items()},
        {package: version(package) for package in packages},
    )


def dependencies(*names: str) -> Dependencies:
    """What some modules need. tsclab counts as source, since checkouts may share a version."""
    found = Dependencies({}, set())
    pending, seen = list(names), set()
    while pending:
        module = pending.pop()
        package = module.partition(".")[0]
        if module in seen or package in sys.stdlib_module_names or package in found.packages:
            continue
        seen.add(module)
        root = _OWN_ROOT if package == "tsclab" else _source_root(package)
        if root is None:
            found.packages.add(package)
        elif path := _source_file(root, module):
            found.files[module] = path
            imports = _parse(module, path).imports
            if package == "tsclab":
                pending += [name for name in imports if not _BYSTANDERS.fullmatch(name)]
            else:
                pending += [*imports, module.rpartition(".")[0] or module]
    return found


@cache
def version(package: str) -> str:
    """The version of what installed a top-level package; empty if nothing did."""
    try:
        return metadata.version(_DISTRIBUTIONS.get(package, package))
    except metadata.PackageNotFoundError:  # searching every distribution's files is slow
        names = metadata.packages_distributions().get(package, [])
        return " ".join(sorted(set(map(metadata.version, names))))


_OWN_ROOT = Path(__file__).parents[1]


def _source_root(package: str) -> Path | None:
    """The folder that holds a top-level package, unless an installer put it there."""
    try:
        spec = PathFinder.find_spec(package) or find_spec(package)  # as a new process would
    except ValueError:  # a module made at run time, such as __main__
        return None
    if spec is None:
        return None
    location = next(iter(spec.submodule_search_locations or []), spec.origin)
    if location is None or _INSTALLED & set(Path(location).parts):
        return None
    return Path(location).parent


def _source_file(root: Path, module: str) -> Path | None:
    stem = root / module.replace(".", "/")
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)


class _Parsed(NamedTuple):
    """Among `imports` are the attributes that are imported by name, which match no file."""

    checksum: str
    imports: list[str]


def _parse(module: str, path: Path) -> _Parsed:
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    return _parse_source(module, package, path.read_bytes())


@cache
def _parse_source(module: str, package: str, source: bytes) -> _Parsed:
    try:
        tree = ast.parse(source, module)
    except SyntaxError as error:
        raise InputError(f"The module {module!r} cannot be imported: {error}.") from None
    imports = []
    for node in _statements_that_run(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            imports += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
    return _Parsed(digest(ast.dump(tree)), imports)


def _statements_that_run(parent: ast.AST) -> Iterator[ast.AST]:
    """Every statement, removing from the tree the docstrings and what is for type checkers."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(parent, field, [])
        block[:] = [node for node in block if not _is_inert(node)]
        for node in block:
            yield node
            yield from _statements_that_run(node)


def _is_inert(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return not node.orelse and ast.unparse(node.test) in (
            "TYPE_CHECKING",
            "typing.TYPE_CHECKING",
        )
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
