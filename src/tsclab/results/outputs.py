"""Writing into a results folder without harming a file that tsclab did not write.

Each group of outputs has a ledger, which lists its files with their checksums. A file that is not
listed, or has been changed since, is the user's.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from tsclab.errors import InputError
from tsclab.results.migration import UNLISTED_OUTPUTS
from tsclab.results.store import Store

SCORES, REPORT, STUDY, EXPORT = ".score-files", ".report-files", ".study-files", ".export-files"
"""The ledgers."""


def replace_files(ledger: Path, files: Iterable[tuple[str, str | bytes]]) -> None:
    """Write (relative path, content) pairs beside `ledger`, in place of those that it lists."""
    folder, contents = ledger.parent, dict(files)
    for name in refuse_others(ledger, contents):
        (folder / name).unlink()
        with suppress(OSError):
            os.removedirs((folder / name).parent)  # stops at the ledger's folder at the latest
    folder.mkdir(parents=True, exist_ok=True)
    draft = ledger.with_name(f"{ledger.name}.draft")
    with ledger.open("w", encoding="utf-8") as lines:
        for name, content in contents.items():
            data = content.encode() if isinstance(content, str) else content
            print(name, sha256(data).hexdigest(), sep="\t", file=lines, flush=True)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(data)
            draft.replace(folder / name)


def refuse_others(ledger: Path, names: Iterable[str]) -> set[str]:
    """Refuse if a file of one of these names is the user's. Gives the files that are tsclab's."""
    folder, own = ledger.parent, unchanged(ledger)
    for name in names:
        if name not in own and os.path.lexists(folder / name):
            if name not in UNLISTED_OUTPUTS or Store(folder).format() != 1:
                raise InputError(
                    f"{folder / name} would be overwritten, and tsclab did not write it as it now "
                    "is. Move it away, or choose another output folder."
                )
            own.add(name)
    return own


def listed(ledger: Path) -> dict[str, str]:
    """The files that were last written, with their checksums. Format 1 kept none."""
    text = ledger.read_text(encoding="utf-8", errors="replace") if ledger.is_file() else ""
    return {name: checksum for name, _, checksum in (x.partition("\t") for x in text.splitlines())}


def unchanged(ledger: Path) -> set[str]:
    """The listed files that are still as they were written."""
    folder = ledger.parent.resolve()
    return {
        name
        for name, checksum in listed(ledger).items()
        if (path := folder / name).is_file()
        and path.resolve().is_relative_to(folder)
        and checksum in ("", sha256(path.read_bytes()).hexdigest())
    }


def claim_outputs(folder: Path, discard: bool) -> None:
    """Make sure that scores and a report can be written; with `discard`, remove the last ones."""
    for ledger, names in {SCORES: ["scores.csv", "summary.csv"], REPORT: ["report.html"]}.items():
        own = refuse_others(folder / ledger, names)
        if discard and own:
            for name in own - unchanged(folder / ledger):
                (folder / name).unlink()
            replace_files(folder / ledger, [])
