"""The layout of the UCR and UEA archives: NAME/NAME_TRAIN.* beside NAME/NAME_TEST.*."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from tsclab.data.files.formats import READERS, split_name
from tsclab.data.files.sources.finding import BUNDLED, HIDDEN, bundled_file
from tsclab.data.files.tables.cells import listing
from tsclab.data.files.tables.names import find_name
from tsclab.errors import InputError

AEON = "aeon"
"""The name of the archive that is installed with aeon."""

_FORMATS = list(dict.fromkeys([".ts", ".tsv", *READERS]))
"""In the order of preference. A download holds each problem in several."""


class Problem(NamedTuple):
    """The two files of a problem."""

    name: str
    train: Path
    test: Path


def companion_test_file(source: object) -> Path | None:
    """The NAME_TEST file that lies beside a NAME_TRAIN file."""
    if not isinstance(source, str | Path):
        return None
    path = Path(source).expanduser()
    stem = split_name(path.name)[0]
    if not stem.endswith("_TRAIN") or not path.is_file():
        return None
    test = path.with_name(f"{stem.removesuffix('TRAIN')}TEST{path.name.removeprefix(stem)}")
    return test if test.is_file() else None


def find_problems(archive: str, base: Path, names: Sequence[str] | None = None) -> list[Problem]:
    """The named problems of an archive, or all of them. `archive` counts from the folder `base`."""
    folder = base / Path(archive).expanduser()
    if archive == AEON and not folder.is_dir():
        return _bundled(names or BUNDLED)
    if folder.is_file():
        raise InputError(f"archive = {archive!r} is a file. Give a folder, and unpack a zip first.")
    files = _files_by_problem(folder)
    if not files:
        state = "holds no NAME/NAME_TRAIN file" if folder.is_dir() else "is not on disk"
        raise InputError(
            f"The archive {folder} {state}. {how_to_get((names or ['Beef'])[0], folder)}"
        )
    problems = []
    for wanted in names or sorted(files):
        if (name := find_name(wanted, files)) is None:
            hint = "".join(f" Did you mean {n!r}?" for n in get_close_matches(wanted, files, n=1))
            raise InputError(
                f"{folder} has no problem {wanted!r}.{hint} {how_to_get(wanted, folder)}"
            )
        problems.append(_pair(name, files[name]))
    return problems


def how_to_get(name: str, folder: str | Path) -> str:
    """The advice for a problem that is not on disk."""
    return (
        "aeon can download a problem of the UCR or UEA archive. In Python:\n"
        "  from aeon.datasets import load_classification\n"
        f"  load_classification({name!r}, extract_path={str(folder)!r})"
    )


def _bundled(names: Sequence[str]) -> list[Problem]:
    problems = []
    for wanted in names:
        if (name := find_name(wanted, BUNDLED)) is None:
            raise InputError(
                f"{wanted!r} is not among the problems that come with aeon: "
                f"{listing(BUNDLED, len(BUNDLED))}. {how_to_get(wanted, 'UCR')}\n"
                'Then give archive = "UCR".'
            )
        problems.append(Problem(name, bundled_file(name, "TRAIN"), bundled_file(name, "TEST")))
    return problems


def _files_by_problem(folder: Path) -> dict[str, dict[tuple[str, str], Path]]:
    """Each problem's files, by their side and format. They may also lie in the folder itself."""
    found: dict[str, dict[tuple[str, str], Path]] = {}
    for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
        stem, suffix, _ = split_name(path.name)
        match = re.fullmatch(r"(?i)(.+)_(train|test)", stem)
        if match and suffix in _FORMATS and not HIDDEN.search(path.name) and path.is_file():
            name = match[1] if path.parent == folder else path.parent.name
            if name.casefold() == match[1].casefold():
                found.setdefault(name, {})[match[2].lower(), suffix] = path
    return found


def _pair(name: str, files: dict[tuple[str, str], Path]) -> Problem:
    for suffix in _FORMATS:
        if ("train", suffix) in files and ("test", suffix) in files:
            return Problem(name, files["train", suffix], files["test", suffix])
    raise InputError(
        f"The problem {name!r} needs a TRAIN and a TEST file of one format, and has only "
        f"{listing(path.name for path in files.values())}. Add the other, or list the rest under "
        "problems."
    )
