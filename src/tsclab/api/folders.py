"""Where results go when the user names no folder."""

import os
import re
from itertools import count
from pathlib import Path

from tsclab.hashing import digest
from tsclab.results.store import Store

_RESULTS = Path("results")


def output_folder(name: str, origin: Path | str, out: str | Path | None) -> Path:
    """`out`, or ``results/NAME``. If that holds the results of another study file or other data
    of the same name, the next of ``NAME-2``, ``NAME-3`` that does not."""
    if out is not None:
        return Path(out)
    safe = re.sub(r"[^\w-]+", "-", name).strip("-")[:100] or "study"
    folders = (_RESULTS / (safe if number == 1 else f"{safe}-{number}") for number in count(1))
    return next(folder for folder in folders if _is_for(folder, origin))


def mark_origin(folder: Path, origin: Path | str) -> None:
    """Note what a new folder is for."""
    if not (marker := Store(folder).origin_path).exists():
        marker.write_text(_key(folder, origin))


def _is_for(folder: Path, origin: Path | str) -> bool:
    if isinstance(origin, Path) and origin.parent == folder.resolve():  # a study saved in it
        return True
    marker = Store(folder).origin_path
    return not marker.is_file() or marker.read_text() == _key(folder, origin)


def _key(folder: Path, origin: Path | str) -> str:
    """A path counts from the folder, so that a project can be moved as a whole."""
    is_near = isinstance(origin, Path) and origin.drive == folder.resolve().drive
    return digest(os.path.relpath(origin, folder.resolve()) if is_near else str(origin))
