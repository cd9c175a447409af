"""What the coordinator asks of a backend, and the backend for this machine."""

import pickle
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import Protocol

from tsclab.data.dataset import Dataset
from tsclab.engine.pool import Sandboxes, import_path
from tsclab.engine.sandbox import Outcome, Request


class Backend(Protocol):
    def workers(self) -> int:
        """How many requests can run at once."""

    def submit(self, request: Request, data: Dataset | None) -> Future[Outcome]:
        """Queue a request, with its data unless that is generated."""

    def finish(self) -> None:
        """Say that the run has ended well, so that its workers may serve another."""

    def close(self) -> None:
        """Stop at once, leaving no process of this run behind."""


class LocalBackend:
    """A thread per worker, each supervising a sandbox that sees this process's modules."""

    def __init__(self, n_workers: int, code_key: str) -> None:
        self._n_workers = n_workers
        self._threads = ThreadPoolExecutor(n_workers)
        self._sandboxes = Sandboxes(import_path(), code_key)
        self._pickled = lru_cache(maxsize=2)(pickle.dumps)

    def workers(self) -> int:
        return self._n_workers

    def submit(self, request: Request, data: Dataset | None) -> Future[Outcome]:
        return self._threads.submit(self._sandboxes.attempt, request, self._pickled(data))

    def finish(self) -> None:
        self._sandboxes.keep_idle()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._sandboxes.close()
        self._threads.shutdown()
