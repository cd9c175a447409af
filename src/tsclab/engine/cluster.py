"""The Dask backend. Each Dask thread supervises a sandbox, just as a local thread does."""

import pickle
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

from tsclab.code import module_key
from tsclab.data.corruptions import CORRUPTIONS
from tsclab.data.dataset import Dataset
from tsclab.data.generators.catalog import GENERATORS
from tsclab.engine.pool import Sandboxes
from tsclab.engine.sandbox import Outcome, Request
from tsclab.errors import InputError
from tsclab.hashing import digest
from tsclab.models.catalog import BUILT_IN

_COUNT_SECONDS = 5.0


class RunCode(NamedTuple):
    """What a worker needs for one run: the user's modules, as relative path and source."""

    run: str
    installation: str
    sources: dict[str, bytes]


class DaskBackend:
    """Sends requests to a scheduler, given its address or a `distributed.Client`."""

    def __init__(self, scheduler: Any, sources: dict[str, bytes]) -> None:
        self._owns_client = isinstance(scheduler, str)
        self._client = _connect(scheduler) if self._owns_client else scheduler
        self._executor = self._client.get_executor(pure=False)
        self._run = uuid4().hex
        self._code = self._place(pickle.dumps(RunCode(self._run, _installation(), sources)))
        self._files: dict[Dataset | None, Any] = {None: b""}
        self._threads, self._counted = 1, -_COUNT_SECONDS

    def workers(self) -> int:
        if time.monotonic() > self._counted + _COUNT_SECONDS:
            self._threads = max(sum(self._client.nthreads().values()), 1)
            self._counted = time.monotonic()
        return self._threads

    def submit(self, request: Request, data: Dataset | None) -> Future[Outcome]:
        if data not in self._files:
            self._files[data] = self._place(pickle.dumps(data))
        return self._executor.submit(_attempt, self._code, request, self._files[data])

    def finish(self) -> None:
        pass

    def close(self) -> None:
        with suppress(OSError):  # the scheduler may be gone
            self._executor.shutdown(wait=False)
            self._client.run(_end_run, self._run, on_error="ignore")
        if self._owns_client:
            self._client.close()

    def _place(self, content: bytes) -> Any:
        """Send bytes once. As a task's result, they are restored if their worker is lost."""
        return self._client.submit(bytes, content, pure=False)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask: pip install "dask[distributed]".') from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address!r}: {error}") from None


def _installation() -> str:
    """Results are keyed on the coordinator's code, so workers must have the same."""
    modules = [f"tsclab.models.{entry.module}" for entry in BUILT_IN.values()]
    modules += [kind.__module__ for kind in [*GENERATORS.values(), *CORRUPTIONS.values()]]
    modules += ["tsclab.engine.work", "tsclab.data.simulation"]
    return digest(sys.version_info[:2], module_key(*modules))


# What follows runs on the workers.

_runs: dict[str, tuple[Sandboxes, TemporaryDirectory]] = {}
_lock = threading.Lock()


def _attempt(pickled_code: bytes, request: Request, file: bytes) -> Outcome:
    code: RunCode = pickle.loads(pickled_code)
    with _lock:
        if code.run not in _runs:
            _begin_run(code)
        sandboxes, _ = _runs[code.run]
    return sandboxes.attempt(request, file)


def _begin_run(code: RunCode) -> None:
    if code.installation != _installation():
        raise InputError(
            "A Dask worker has other versions of Python, tsclab or its libraries than this "
            "machine. Install the same on both."
        )
    for sandboxes, _ in _runs.values():  # their coordinator may have been killed
        sandboxes.release_idle()
    modules = TemporaryDirectory(prefix="tsclab-")
    for name, source in code.sources.items():
        path = Path(modules.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source)
    _runs[code.run] = Sandboxes([modules.name, *filter(None, sys.path)], code.run), modules


def _end_run(run: str) -> None:
    """The closed run stays listed, so that a request which arrives late starts nothing."""
    with _lock:
        sandboxes, modules = _runs.setdefault(run, (Sandboxes([], run), TemporaryDirectory()))
        sandboxes.close()
        modules.cleanup()
