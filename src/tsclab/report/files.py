"""Names that are safe as files and sheets, and folders that hold no stale file."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

REPORT_LEDGER = ".report-files"
DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d|history)(\..*)?")


def safe_names(names: Iterable[str], longest: int = 100) -> list[str]:
    """Each name as one portable path component, all different even where case is ignored."""
    safe, taken = [], set()
    for name in names:
        plain = re.sub(r"[^\w.=+-]|^\.", "_", name).encode()[:longest].decode(errors="ignore")
        plain = plain.rstrip(".") or "_"
        if DEVICES.fullmatch(plain):  # reserved by Windows or Excel
            plain = f"_{plain}"[:longest]
        numbered = (
            plain if n == 1 else f"{plain[: longest - len(str(n)) - 1]}-{n}" for n in count(1)
        )
        safe.append(next(each for each in numbered if each.casefold() not in taken))
        taken.add(safe[-1].casefold())
    return safe


def replace_files(ledger: Path, files: Iterable[tuple[str, str | bytes]]) -> None:
    """Write (relative path, content) pairs beside `ledger`, which lists them.

    What it listed before is removed first, with any folder that this empties, and nothing else is.
    """
    folder = ledger.parent.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with ledger.open("a+", encoding="utf-8", errors="replace") as names:
        names.seek(0)
        for name in names.read().splitlines():
            path = folder / name
            if path.is_file() and path.resolve().is_relative_to(folder):
                path.unlink()
                with suppress(OSError):
                    os.removedirs(path.parent)  # stops at the ledger's folder at the latest
        names.truncate(0)
        for name, content in files:
            print(name, file=names)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def remove_exhibits(folder: Path) -> None:
    """Remove the figures and tables that the last report wrote."""
    replace_files(folder / REPORT_LEDGER, [])
