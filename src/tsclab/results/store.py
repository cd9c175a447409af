"""The store: a manifest and four append-only JSON Lines logs.

A record is whole or absent. A line that was cut short or lacks a field is skipped by readers, so
a crash costs only what was being written.
"""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, get_args

import orjson
from pydantic import TypeAdapter, ValidationError

from tsclab.errors import InputError
from tsclab.results.migration import upgrade
from tsclab.results.records import RECORDS, Log, Manifest

FORMAT = 2

_SYNC_SECONDS = 2.0
_checker = cache(TypeAdapter)


def encode(records: Iterable[Mapping[str, Any]]) -> bytes:
    """Records as the lines of a log. NaN becomes null."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return b"".join(orjson.dumps(record, default=repr, option=options) for record in records)


class Store:
    """Reads the store of a results folder, also while a run is writing to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest_path = folder / "store" / "manifest.json"
        self.lock_path = folder / "store" / "tsclab.lock"
        self.origin_path = folder / "store" / "origin"

    def path(self, log: Log) -> Path:
        return self.folder / "store" / f"{log}.jsonl"

    def format(self) -> int | None:
        """The format of the results here; None if there are none, or the manifest is damaged."""
        manifest = self.manifest()
        return manifest["format"] if manifest else None

    def manifest(self) -> Manifest | None:
        """The study that was last run here; None if there is none, or it is damaged."""
        damaged = FileNotFoundError, NotADirectoryError, orjson.JSONDecodeError, ValidationError
        with suppress(*damaged, LookupError, TypeError):
            manifest = orjson.loads(self.manifest_path.read_bytes())
            if manifest["format"] > FORMAT:
                raise InputError(
                    f"{self.folder} has results in format {manifest['format']}, and this tsclab "
                    f"reads formats up to {FORMAT}. Upgrade tsclab."
                )
            return upgrade(_checker(Manifest).validate_python(manifest))
        return None

    def holds(self, manifest: Manifest) -> bool:
        """Whether this very study was the last to run here."""
        return self.manifest_path.exists() and self.manifest_path.read_bytes() == encode([manifest])

    def records(self, log: Log) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each whole record, oldest first, after the position of its line."""
        if not self.path(log).exists():
            return
        with self.path(log).open("rb") as lines:
            position = 0
            for line in lines:
                with suppress(ValidationError):
                    if line.endswith(b"\n"):
                        yield position, _checker(RECORDS[log]).validate_json(line)
                position += len(line)

    def fits(self, train_scores: bool) -> Iterator[tuple[int, dict[str, Any]]]:
        """The `records` of the fits, or only of those with scores on their training cases."""
        return (f for f in self.records("fits") if not train_scores or "train_accuracy" in f[1])

    def records_at(self, log: Log, positions: Iterable[int]) -> Iterator[dict[str, Any]]:
        """The records whose lines start at `positions`."""
        with self.path(log).open("rb") as lines:
            for position in positions:
                lines.seek(position)
                yield orjson.loads(lines.readline())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Claim the folder for this process. The claim ends with the process, however that ends,
        except on a file system without locks, where it is the file itself."""
        from filelock import FileLock, Timeout

        store = self.lock_path.parent
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file. Name a folder for the output.")
        began = any(p.exists() for p in (self.lock_path, self.origin_path, self.path("fits")))
        began = began or self.manifest() is not None
        if store.exists() and not began and (store.is_file() or any(store.iterdir())):
            raise InputError(f"tsclab did not write {store}. Choose another output folder.")
        store.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(self.lock_path, blocking=False))
            except Timeout:
                raise InputError(
                    f"Another run is using {self.folder}. Wait for it, or choose another folder. "
                    f"If that run was killed on another machine, delete {self.lock_path}."
                ) from None
            yield


class Writer:
    """Starts a run in a locked store, and appends its records. Failures are forgotten."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._store = store
        self._synced = time.monotonic()
        for log in get_args(Log):
            _drop_partial_line(store.path(log))
        draft = store.manifest_path.with_suffix(".draft")
        draft.write_bytes(encode([manifest]))
        draft.replace(store.manifest_path)
        store.path("failures").write_bytes(b"")

    def append(self, log: Log, lines: bytes) -> None:
        """Hand records to the operating system at once, and to the disk within seconds."""
        with self._store.path(log).open("ab") as file:
            file.write(lines)
            if log == "fits" and time.monotonic() > self._synced + _SYNC_SECONDS:
                file.flush()
                os.fsync(file.fileno())
                self._synced = time.monotonic()


def _drop_partial_line(path: Path) -> None:
    path.touch()
    with path.open("r+b") as file:
        file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
