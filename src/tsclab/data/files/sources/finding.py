"""The files that a source stands for: one file, a folder, a zip, or a path with fields."""

import os
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from tsclab.data.files import limits
from tsclab.data.files.formats import READERS, TEXT, blamed_on, read_table, split_name
from tsclab.data.files.formats.batches import SMALL, read_alike
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.sources.paths import is_pattern, match_fields, without_side
from tsclab.data.files.sources.stacking import stack
from tsclab.data.files.tables.cells import listing, natural, words
from tsclab.data.files.tables.names import SUBJECT
from tsclab.data.files.tables.table import Table
from tsclab.errors import InputError

BUNDLED = (
    "ACSF1",
    "ArrowHead",
    "BasicMotions",
    "Covid3Month_disc",
    "GunPoint",
    "ItalyPowerDemand",
    "JapaneseVowels",
    "OSULeaf",
    "PickupGestureWiimoteZ",
    "UnitTest",
)
"""The classification datasets that are installed with aeon."""

PROSE = re.compile(r"(?i).*(read_?me|licen[cs]e|description|changelog|citation).*|.*info|notes?")
HIDDEN = re.compile(r"(^|/)(\.|~\$|__MACOSX/)")
PLAIN_TEXT = [(suffix, "") for suffix in TEXT]
COMPANIONS = {"label": "labels?|targets?|classes|y", "group": f"groups?|({SUBJECT})s?"}


@dataclass(frozen=True)
class File:
    """A file on disk or in a zip, with the fields of its path."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    fields: dict[str, str] = field(default_factory=dict)

    def read(self) -> bytes:
        """All that it holds."""
        with blamed_on(self.name), self.open() as file:
            return file.read()

    @cached_property
    def stem(self) -> str:
        """The name without folders and suffixes."""
        return split_name(self.name)[0]


@dataclass(frozen=True)
class Contents:
    """The files of data, and by role, those among them that hold labels or groups."""

    files: list[File]
    companions: dict[str, list[File]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def bundled_file(name: str, part: str) -> Path:
    """The TRAIN or TEST file of a bundled dataset."""
    spec = find_spec("aeon")  # finds the folder without the seconds that an import takes
    if spec is None or spec.origin is None:
        raise InputError(f"{name} comes with aeon, which is not installed.")
    return Path(spec.origin).parent / "datasets" / "data" / name / f"{name}_{part}.ts"


def names_file(text: str) -> bool:
    """Whether an option that takes a column or a file is meant as a file."""
    return split_name(text)[1] in filter(None, READERS)


def source_name(source: str | Path) -> str:
    """What tables call a source: its file's stem, or the folder above its first field."""
    root, _ = _split(Path(source))
    return root.resolve().name if root.is_dir() else split_name(root.name)[0]


def find_contents(
    source: str | Path, opened: ExitStack, but: Iterable[str | Path] = ()
) -> Contents:
    """What a source holds, `but` for some files. A zip stays open until `opened` closes."""
    root, pattern = _split(Path(source).expanduser())
    if root.suffix.lower() == ".zip" and root.is_file():
        found = _members(opened.enter_context(zipfile.ZipFile(root)))
    elif root.is_dir():
        found = _files_in(root, pattern)
    else:
        return Contents([File(root.name, root.stat().st_size, partial(_open, root))])
    excluded = {Path(os.path.relpath(Path(path).expanduser(), root)).as_posix() for path in but}
    files = []
    for file in found:
        fields = match_fields(pattern or "**/*", file.name)
        if fields is not None and file.name not in excluded and not HIDDEN.search(file.name):
            files.append(replace(file, fields=fields))
            limits.check_files(len(files))
    files.sort(key=lambda file: natural(file.name))
    if pattern and not files:
        raise InputError("No file fits this path.")
    return Contents(files) if pattern else _sort_out(files)


def read_files(files: list[File], options: ReadOptions) -> Table:
    """One table of some files."""
    limits.check_bytes(sum(file.size for file in files), "on disk or unpacked")
    small = (f for f in files if f.size < SMALL and split_name(f.name)[1:] in PLAIN_TEXT)
    alike = read_alike(((file.name, file.read()) for file in small), options) if files[1:] else {}
    tables, n_cells = {}, 0
    for file in files:
        if file.name in alike:
            tables[file.name] = alike[file.name]
            continue
        with ExitStack() as context:
            if len(files) > 1:
                context.enter_context(blamed_on(file.name))
            table = read_table(file.name, context.enter_context(file.open()), options)
        tables[file.name] = table
        limits.check_cells(n_cells := n_cells + len(table) * len(table.columns))
    return stack(tables, [file.fields for file in files])


def _split(path: Path) -> tuple[Path, str]:
    """The file, folder or zip that a path starts with, and the pattern that follows."""
    if os.path.exists(path):  # noqa: PTH110 (pathlib raises on a name that is too long)
        return path, ""
    for i, part in enumerate(path.parts):
        root = Path(*path.parts[:i])
        if (root.suffix.lower() == ".zip" and root.is_file()) or (
            is_pattern(part) and not (root / part).exists()
        ):
            return root, "/".join(path.parts[i:])
    return path, ""


def _files_in(root: Path, pattern: str) -> Iterator[File]:
    has_depth = pattern and "**/" not in pattern
    for path in root.glob("*/" * pattern.count("/") + "*" if has_depth else "**/*"):
        if path.is_file():
            name = path.relative_to(root).as_posix()
            yield File(name, path.stat().st_size, partial(_open, path))


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _members(archive: zipfile.ZipFile) -> Iterator[File]:
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise InputError("It needs a password. Unpack it first.")
        if not member.is_dir():
            yield File(member.filename, member.file_size, partial(archive.open, member))


def _sort_out(found: list[File]) -> Contents:
    """Tell a folder's data from its labels, its groups and its documents."""
    results = tuple(
        file.name.removesuffix("store/manifest.json")
        for file in found
        if file.name.endswith("/store/manifest.json")
    )
    found = [file for file in found if not file.name.startswith(results)]
    files = [f for f in found if split_name(f.name)[1] in READERS and not PROSE.fullmatch(f.stem)]
    files = [file for file in files if file.size]
    if not files:
        raise InputError(f"It holds no file of data: {listing(filter(None, READERS), 20)}.")
    companions = {role: _companions(files, usual) for role, usual in COMPANIONS.items()}
    taken = {file.name for chosen in companions.values() for file in chosen}
    if len(taken) == len(files):
        companions, taken = {}, set()
    files = [file for file in files if file.name not in taken]
    sizes: Counter[str] = Counter()
    for file in files:
        sizes[split_name(file.name)[1]] += file.size
    usual = sizes.most_common(1)[0][0]
    files = [file for file in files if split_name(file.name)[1] == usual]
    taken |= {file.name for file in files}
    others = [file.name for file in found if file.name not in taken]
    notes = [f"Files that were not read: {listing(others)}."] if others else []
    return Contents(files, {role: chosen for role, chosen in companions.items() if chosen}, notes)


def _companions(files: list[File], usual: str) -> list[File]:
    """The one file with a word such as labels in its name, or one for each side of a split."""
    sizes = {file.stem.lower(): file.size for file in files}

    def is_named(file: File) -> bool:
        parts = words(without_side(file.stem))
        if any(map(str.isdecimal, parts)) or not any(re.fullmatch(usual, word) for word in parts):
            return False
        twin = re.sub(r"(?<![a-z])y(?![a-z])", "x", file.stem.lower())  # acc_y is like acc_x
        return twin == file.stem.lower() or 2 * file.size < sizes.get(twin, 0) or parts == ["y"]

    named = list(filter(is_named, files))
    return named if len({without_side(file.stem).lower() for file in named}) == 1 else []
