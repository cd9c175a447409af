"""The source files behind a module, found by reading its imports rather than running them."""

import ast
import sys
from functools import cache
from hashlib import sha256
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from tsclab.errors import InputError
from tsclab.hashing import digest

_INSTALLED = {"site-packages", "dist-packages"}


def module_key(name: str) -> str:
    """Changes with the module's source and that of the modules it imports, or their versions."""
    files, packages = trace(name)
    checksums = {module: sha256(path.read_bytes()).hexdigest() for module, path in files.items()}
    return digest(checksums, {package: version(package) for package in packages})


def trace(name: str) -> tuple[dict[str, Path], set[str]]:
    """The source files that a module needs, by module, and the installed packages they import.

    tsclab itself counts as source, since two checkouts of it may have one version number.
    """
    files: dict[str, Path] = {}
    packages: set[str] = set()
    pending, seen = [name], set()
    while pending:
        module = pending.pop()
        package = module.partition(".")[0]
        if module in seen or package in sys.stdlib_module_names:
            continue
        seen.add(module)
        root = _source_root(package)
        if root is None:
            packages.add(package)
        elif path := _source_file(root, module):
            files[module] = path
            pending += _imports(module, path.name == "__init__.py", path.read_bytes())
            if package != "tsclab":
                pending.append(module.rpartition(".")[0] or module)
    return files, packages


@cache
def version(package: str) -> str:
    """The version of what installed a top-level package; empty if nothing did."""
    return " ".join(sorted({metadata.version(d) for d in _distributions().get(package, [])}))


_distributions = cache(metadata.packages_distributions)


def _source_root(package: str) -> Path | None:
    """The folder that holds a top-level package, unless an installer put it there."""
    try:
        spec = PathFinder.find_spec(package) or find_spec(package)  # as a new process would
    except ValueError:  # a module made at run time, such as __main__
        return None
    if spec is None:
        return None
    location = next(iter(spec.submodule_search_locations or []), spec.origin)
    if location is None or (package != "tsclab" and _INSTALLED & set(Path(location).parts)):
        return None
    return Path(location).parent


def _source_file(root: Path, module: str) -> Path | None:
    stem = root.joinpath(*module.split("."))
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)


@cache
def _imports(module: str, is_package: bool, source: bytes) -> list[str]:
    """Every dotted name that the source imports. Some are attributes, and match no file."""
    package = module if is_package else module.rpartition(".")[0]
    try:
        tree = ast.parse(source, module)
    except SyntaxError as error:
        raise InputError(f"The module {module!r} cannot be imported: {error}.") from None
    tree.body = [node for node in tree.body if not _is_for_type_checkers(node)]
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            names += [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
    return names


def _is_for_type_checkers(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
