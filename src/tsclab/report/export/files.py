"""Names that are safe as files and sheets, and folders that hold no stale file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

LEDGER = ".export-files"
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


def replace_files(folder: Path, files: Iterable[tuple[str, str]]) -> None:
    """Write (relative path, text) pairs, having removed what the last export wrote, and no more."""
    folder.mkdir(exist_ok=True)
    with (folder / LEDGER).open("a+", encoding="utf-8") as ledger:
        ledger.seek(0)
        earlier = set(ledger.read().splitlines())
        for path in sorted(folder.rglob("*"), reverse=True):  # files come before their folders
            if path.relative_to(folder).as_posix() in earlier:
                path.unlink()
            elif path.is_dir():
                with suppress(OSError):
                    path.rmdir()
        ledger.truncate(0)
        for name, text in files:
            print(name, file=ledger)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
