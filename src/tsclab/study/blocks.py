"""What a `[[data]]` block stands for, before anything is read: its files and its draws."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tsclab.data.files.options import LIST_OPTIONS, PATH_OPTIONS
from tsclab.data.files.sources.archives import find_problems
from tsclab.errors import InputError
from tsclab.study.grid import combinations, levels

_DRAWS = ("replicates", "resamples")


def replicates_of(block: dict[str, Any]) -> int:
    """The number of replicates, or of resamples, that a block asks for."""
    if all(key in block for key in _DRAWS):
        raise InputError("Give replicates or resamples, not both. A resample has fresh seeds too.")
    key = "resamples" if "resamples" in block else "replicates"
    count = block.get(key, 1)
    if isinstance(count, bool) or not isinstance(count, int) or count < 1:
        raise InputError(f"{key} = {count!r} is not valid: give a whole number from 1.")
    return count


def choices(block: dict[str, Any], folder: Path) -> Iterator[tuple[dict[str, Any], str | None]]:
    """Each combination of the block's levels and, if its file is of an archive, the problem."""
    if sum(key in block for key in ("generator", "file", "archive", "dataset")) != 1:
        found = ", ".join(block) or "none"
        raise InputError(f"give either generator or file, or else archive. Found: {found}.")
    if "generator" in block and "resamples" in block:
        raise InputError("resamples is for data with a split. For a generator, give replicates.")
    lists = ["keep_channels", *(() if "generator" in block else LIST_OPTIONS)]
    block = {k: _whole(v) if k in lists else v for k, v in block.items() if k not in _DRAWS}
    parts = _problems(block, folder) if "archive" in block else [(p, None) for p in _paired(block)]
    return ((choice, problem) for part, problem in parts for choice in combinations(part))


def _problems(block: dict[str, Any], folder: Path) -> list[Any]:
    """A block for each problem of an archive, with the problem's name."""
    if "test" in block:
        raise InputError("test does not apply: an archive's problems have their own test files.")
    rest = {key: value for key, value in block.items() if key not in ("archive", "problems")}
    names = list(map(str, levels("problems", block["problems"]))) if "problems" in block else None
    return [
        ({"file": problem.train, "test": problem.test} | rest, problem.name)
        for archive in levels("archive", block["archive"])
        for problem in find_problems(str(archive), folder.absolute(), names)
    ]


def _paired(block: dict[str, Any]) -> list[dict[str, Any]]:
    """A block for each of several files, with its own test or labels file from their lists."""
    files = levels("file", block.get("file"))
    lists = {k: block[k] for k in PATH_OPTIONS if len(levels(k, block.get(k))) > 1}
    if len(files) < 2 or not lists:
        return [block]
    for key, paths in lists.items():
        if len(paths) != len(files):
            raise InputError(
                f"file has {len(files)} entries and {key} has {len(paths)}. They go in pairs."
            )
    lists["file"] = files
    return [block | {key: paths[at] for key, paths in lists.items()} for at in range(len(files))]


def _whole(value: Any) -> Any:
    """A list of channels is one value, and only a list that holds such lists is swept."""
    is_flat = isinstance(value, list) and not any(isinstance(v, list | tuple) for v in value)
    return tuple(value) if is_flat and value else value
