"""The store: a manifest and four append-only JSON Lines tables.

A record is whole or absent. A line that was cut short is skipped by readers and removed by the
next writer, so a crash costs only what was being written.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import orjson
from filelock import FileLock, Timeout

from tsclab.errors import InputError

FORMAT = 1
OUTPUTS = ("scores.csv", "summary.csv", "report.html")

Table: TypeAlias = Literal["fits", "datasets", "memory", "failures"]
Record: TypeAlias = dict[str, Any]

_SYNC_SECONDS = 2.0


def encode(records: Iterable[Record]) -> bytes:
    """Records as the lines of a table. NaN becomes null."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return b"".join(orjson.dumps(record, default=repr, option=options) for record in records)


class Store:
    """Reads the store of a results folder, also while a run is writing to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest_path = folder / "store" / "manifest.json"
        self.lock_path = folder / "store" / "tsclab.lock"

    def path(self, table: Table) -> Path:
        return self.folder / "store" / f"{table}.jsonl"

    def manifest(self) -> Record | None:
        """The study that was last run here; None if there is none, or it is damaged."""
        manifest = _decode(self.manifest_path.read_bytes()) if self.manifest_path.exists() else None
        if manifest is None or "format" not in manifest:
            return None
        if manifest["format"] > FORMAT:
            raise InputError(
                f"{self.folder} has results in format {manifest['format']}, and this tsclab reads "
                f"formats up to {FORMAT}. Upgrade tsclab."
            )
        return manifest

    def holds(self, manifest: Record) -> bool:
        """Whether this very study was the last to run here."""
        return self.manifest_path.exists() and self.manifest_path.read_bytes() == _stamped(manifest)

    def records(self, table: Table) -> Iterator[tuple[int, Record]]:
        """Each whole record, oldest first, after the position of its line."""
        if not self.path(table).exists():
            return
        with self.path(table).open("rb") as lines:
            position = 0
            for line in lines:
                if line.endswith(b"\n") and (record := _decode(line)) is not None:
                    yield position, record
                position += len(line)

    def records_at(self, table: Table, positions: Iterable[int]) -> Iterator[Record]:
        """The records whose lines start at `positions`."""
        with self.path(table).open("rb") as lines:
            for position in positions:
                lines.seek(position)
                yield orjson.loads(lines.readline())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Claim the folder for this process. The claim ends with the process, however that ends."""
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file. Name a folder for the output.")
        foreign = [name for name in ("store", *OUTPUTS) if (self.folder / name).exists()]
        if foreign and self.manifest() is None and not self._has_own_files():
            raise InputError(
                f"{self.folder} holds {', '.join(foreign)}, which tsclab did not write and would "
                "overwrite. Choose another output folder."
            )
        self.lock_path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.lock_path, blocking=False))
            except Timeout:
                raise InputError(
                    f"Another run is using {self.folder}. Wait for it, or choose another folder."
                ) from None
            yield

    def _has_own_files(self) -> bool:
        """Whether a run began here, though it may have been killed before it wrote a manifest."""
        store = self.lock_path.parent
        is_empty = store.is_dir() and not any(store.iterdir())
        return is_empty or self.lock_path.exists() or self.path("fits").exists()


class Writer:
    """Starts a run in a locked store, and appends its records. Failures are forgotten."""

    def __init__(self, store: Store, manifest: Record) -> None:
        draft = store.manifest_path.with_suffix(".draft")
        draft.write_bytes(_stamped(manifest))
        draft.replace(store.manifest_path)
        store.path("failures").write_bytes(b"")
        self._store = store
        self._synced = time.monotonic()
        for table in get_args(Table):
            _drop_partial_line(store.path(table))

    def append(self, table: Table, lines: bytes) -> None:
        """Hand records to the operating system at once, and to the disk within seconds."""
        with self._store.path(table).open("ab") as file:
            file.write(lines)
            if table == "fits" and time.monotonic() > self._synced + _SYNC_SECONDS:
                file.flush()
                os.fsync(file.fileno())
                self._synced = time.monotonic()


def _stamped(manifest: Record) -> bytes:
    return encode([{"format": FORMAT} | manifest])


def _decode(text: bytes) -> Record | None:
    try:
        record = orjson.loads(text)
    except orjson.JSONDecodeError:
        return None
    return record if isinstance(record, dict) else None


def _drop_partial_line(path: Path) -> None:
    path.touch()
    with path.open("r+b") as file:
        file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
