"""What paths say: the fields of a pattern, or what the names in a folder imply."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from tsclab.data.files.formats import split_name
from tsclab.data.files.tables.names import SUBJECT
from tsclab.errors import InputError

FOLDER, STEM, CHANNEL = "folder", "stem", "channel"
_WILDCARD = re.compile(r"(\{[^{}/]*\}|\*\*/|\*|\?)")
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]"}
_SIDE = re.compile(r"(?i)(?<![^\W_])(train|test)(?:ing)?(?![^\W_])")
_SUBJECT = re.compile(rf"(?i)(?<![^\W_])(?:(?:sub|{SUBJECT})[-_ ]?|s|p)\d+(?![^\W_])")
_NUMBER = re.compile(r"(?<=\D)[-_ .]+\(?\d+\)?$|(?<=[a-z]{2})\d+$")


def is_pattern(text: str) -> bool:
    """Whether a path has fields or wildcards."""
    return _WILDCARD.search(text) is not None


def match_fields(pattern: str, path: str) -> dict[str, str] | None:
    """The value of each field, if the path fits the pattern."""
    expression, names = _compiled(pattern)
    match = expression.fullmatch(path)
    return dict(zip(names, match.groups(), strict=True)) if match else None


def side_of(path: str) -> str | None:
    """Whether a path says train or test."""
    sides = {side.lower() for side in _SIDE.findall(path)}
    return sides.pop() if len(sides) == 1 else None


def without_side(name: str) -> str:
    """A name without the word train or test."""
    return re.sub(r"([-_ ./])[-_ ./]+", r"\1", _SIDE.sub("", name)).strip("-_ ./")


def evident_fields(paths: list[str]) -> list[dict[str, str]]:
    """The fields that need no pattern: a split, and subjects that are called s01 or patient_7."""
    subjects = [next(iter(_SUBJECT.findall(path)), None) for path in paths]
    columns = {"split": list(map(side_of, paths)), "subject": subjects}
    evident = {name: v for name, v in columns.items() if all(v) and len(set(v)) > 1}
    return [{name: str(v[i]) for name, v in evident.items()} for i in range(len(paths))]


def implied_columns(paths: list[str]) -> dict[str, list[str]]:
    """Each file's folder and stem, less a split, subject or running number, and its channel."""

    def bare(name: str) -> str:
        return without_side(_SUBJECT.sub("", name))

    folders = [bare(PurePosixPath(path).parent.as_posix()) for path in paths]
    while all("/" in folder for folder in folders) and len({f.split("/")[0] for f in folders}) == 1:
        folders = [folder.split("/", 1)[1] for folder in folders]
    stems = [without_side(split_name(path)[0]) for path in paths]
    implied = {FOLDER: folders, STEM: [_NUMBER.sub("", bare(stem)) for stem in stems]}
    return implied | {CHANNEL: stems} if len(paths) > 1 else implied


@lru_cache(maxsize=8)
def _compiled(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    names: list[str] = []
    parts = []
    for i, piece in enumerate(_WILDCARD.split(pattern)):
        name = piece[1:-1].strip()
        if i % 2 == 0 or piece in _WILDCARDS:
            parts.append(_WILDCARDS[piece] if i % 2 else re.escape(piece))
        elif not name:
            raise InputError("A field needs a name, as in {label}. For any text, write *.")
        elif name in names:
            parts.append(f"(?P=field{names.index(name)})")
        else:
            parts.append(f"(?P<field{len(names)}>[^/]+?)")
            names.append(name)
    parts[-1] = f"(?i:{parts[-1]})"  # *.txt takes N001.TXT too
    return re.compile("".join(parts)), names
