"""What the coordinator asks of a backend, and the backend for this machine."""

import pickle
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import Protocol

from tsclab.data.dataset import Dataset
from tsclab.engine.sandbox import Outcome, Request, Sandboxes


class Backend(Protocol):
    def workers(self) -> int:
        """How many requests can run at once."""

    def submit(self, request: Request, data: Dataset | None) -> Future[Outcome]:
        """Queue a request, with its data unless that is generated."""

    def close(self) -> None:
        """Stop at once, leaving no process behind."""


class LocalBackend:
    """A thread per worker, each supervising a sandbox that sees this process's modules."""

    def __init__(self, n_workers: int) -> None:
        self._n_workers = n_workers
        self._threads = ThreadPoolExecutor(n_workers)
        self._sandboxes = Sandboxes([entry or "." for entry in sys.path])
        self._pickled = lru_cache(maxsize=2)(pickle.dumps)

    def workers(self) -> int:
        return self._n_workers

    def submit(self, request: Request, data: Dataset | None) -> Future[Outcome]:
        return self._threads.submit(self._sandboxes.attempt, request, self._pickled(data))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._sandboxes.close()
        self._threads.shutdown()
