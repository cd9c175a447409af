"""Processes in which a task may raise, hang, swell or die without harming any other."""

import itertools
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NamedTuple, cast

import psutil

from tsclab.machine import GB, children_bytes, usable_memory

ONE_THREAD = dict.fromkeys(
    [
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "TF_NUM_INTRAOP_THREADS",
        "TF_NUM_INTEROP_THREADS",
    ],
    "1",
)
_WATCH_SECONDS = 0.2
_WATCHES_PER_SEARCH = 5
"""Finding a process's children reads the whole process table, so it is done less often."""


class Request(NamedTuple):
    """A pickled call with its limits. `fresh` asks for a process that has done nothing else."""

    call: bytes
    time_limit: float
    memory_limit_gb: float | None
    fresh: bool


class Outcome(NamedTuple):
    """The result of each task, and the seconds that it took; or why there are none."""

    results: Sequence[tuple[bytes, float]] = ()
    cause: str = ""
    message: str = ""


class Sandbox:
    """One worker process, and a thread that kills it when it passes a limit.

    It is started as a program of its own, so a user's script needs no `__main__` guard.
    """

    def __init__(self, import_path: list[str]) -> None:
        # Dask's nanny sets this for its own sake, and it slows every large allocation.
        environment = {k: v for k, v in os.environ.items() if k != "MALLOC_TRIM_THRESHOLD_"}
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", "tsclab.engine.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(import_path)},
            start_new_session=True,  # Ctrl-C is for the coordinator to handle
        )
        self._deadline = self._memory_limit = math.inf
        self._breach = ""
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._closed.is_set() and self._process.poll() is None

    def run(self, request: Request, file: bytes, import_path: list[str]) -> Outcome:
        """Perform one request. After a crash or a breach, the sandbox is no longer alive."""
        limit = request.memory_limit_gb
        self._memory_limit = 0.9 * usable_memory() if limit is None else limit * GB
        try:
            return self._converse(request, file, import_path)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.close()
            return self._post_mortem(request)
        finally:
            self._deadline = self._memory_limit = math.inf

    def expire(self, seconds: float) -> bool:
        """End the idle process after so long. False if it is too late to put that off."""
        in_time = self._deadline > time.monotonic() + 1
        self._deadline = time.monotonic() + seconds
        return in_time and self.alive

    def close(self) -> None:
        """Kill the process, and all that it started."""
        self._closed.set()
        with suppress(psutil.Error):
            for process in [*self._process.children(recursive=True), self._process]:
                with suppress(psutil.Error):
                    process.kill()
        self._process.wait()

    def _converse(self, request: Request, file: bytes, import_path: list[str]) -> Outcome:
        pipe = cast(IO[bytes], self._process.stdin)
        pickle.dump((request.call, file, import_path), pipe)
        pipe.flush()
        while True:
            kind, content = pickle.load(self._process.stdout)
            if kind == "working":
                self._deadline = time.monotonic() + request.time_limit
            elif kind == "compiling":
                self._deadline = math.inf
            elif kind == "done":
                return Outcome(content)
            else:
                return Outcome(cause=kind, message=content)

    def _post_mortem(self, request: Request) -> Outcome:
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()
        if self._breach == "timeout":
            message = f"Passed the time limit of {request.time_limit:g} s."
        elif self._breach == "memory":
            message = f"Passed the memory limit of {self._memory_limit / GB:.3g} GB."
        elif (status := self._process.wait()) < 0:
            message = f"Its process was ended by a signal: {signal.strsignal(-status)}."
        else:
            message = f"Its process exited with status {status}."
        return Outcome(cause=self._breach or "crash", message=message)

    def _watch(self) -> None:
        children = 0
        for watch in itertools.count():
            if self._closed.wait(_WATCH_SECONDS):
                return
            with suppress(psutil.Error):
                if watch % _WATCHES_PER_SEARCH == 0:
                    children = children_bytes(self._process)
                if time.monotonic() > self._deadline:
                    self._breach = "timeout"
                elif self._process.memory_info().rss + children > self._memory_limit:
                    self._breach = "memory"
            if self._breach:
                self.close()
