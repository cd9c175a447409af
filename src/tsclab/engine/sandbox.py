"""Processes in which a task may raise, hang, swell or die without harming any other."""

import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, NamedTuple, cast

import psutil

from tsclab.machine import GB, usable_memory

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


class Request(NamedTuple):
    """A pickled call with its limits. `fresh` asks for a process that has done nothing else."""

    call: bytes
    time_limit: float
    memory_limit_gb: float | None
    fresh: bool


class Outcome(NamedTuple):
    """The lines for the store and the seconds that they took; or why there are none."""

    lines: bytes = b""
    seconds: float = 0.0
    cause: str = ""
    message: str = ""


class Sandbox:
    """One worker process, and a thread that kills it when it passes a limit.

    It is started as a program of its own, so a user's script needs no `__main__` guard.
    """

    def __init__(self, import_path: list[str]) -> None:
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", "tsclab.engine.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(import_path)},
            start_new_session=True,  # Ctrl-C is for the coordinator to handle
        )
        self._deadline = self._memory_limit = math.inf
        self._breach = ""
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def alive(self) -> bool:
        return not self._closed.is_set() and self._process.poll() is None

    def run(self, request: Request, file: bytes) -> Outcome:
        """Perform one request. After a crash or a breach, the sandbox is no longer alive."""
        limit = request.memory_limit_gb
        self._memory_limit = 0.9 * usable_memory() if limit is None else limit * GB
        try:
            return self._converse(request, file)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.close()
            return self._post_mortem(request)
        finally:
            self._deadline = self._memory_limit = math.inf

    def close(self) -> None:
        """Kill the process, and all that it started."""
        self._closed.set()
        with suppress(psutil.Error):
            for process in [*self._process.children(recursive=True), self._process]:
                with suppress(psutil.Error):
                    process.kill()
        self._process.wait()

    def _converse(self, request: Request, file: bytes) -> Outcome:
        pipe = cast(IO[bytes], self._process.stdin)
        pickle.dump((request.call, file), pipe)
        pipe.flush()
        started = time.monotonic()
        while True:
            kind, content = pickle.load(self._process.stdout)
            if kind == "working":
                started = time.monotonic()
                self._deadline = started + request.time_limit
            elif kind == "compiling":
                self._deadline = math.inf
            elif kind == "done":
                return Outcome(content, time.monotonic() - started)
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
        while not self._closed.wait(_WATCH_SECONDS):
            with suppress(psutil.Error):
                if time.monotonic() > self._deadline:
                    self._breach = "timeout"
                elif self._process.memory_info().rss > self._memory_limit:
                    self._breach = "memory"
            if self._breach:
                self.close()


class Sandboxes:
    """A sandbox for each thread that is attempting a request, reused while it stays alive."""

    def __init__(self, import_path: list[str]) -> None:
        self._import_path = import_path
        self._idle: list[Sandbox] = []
        self._busy: set[Sandbox] = set()
        self._lock = threading.Lock()
        self._closed = False

    def attempt(self, request: Request, file: bytes) -> Outcome:
        with self._lock:
            if self._closed:
                return Outcome(cause="crash", message="The run was stopped.")
            sandbox = self._take(request.fresh)
            self._busy.add(sandbox)
        outcome = sandbox.run(request, file)
        if request.fresh:
            sandbox.close()
        with self._lock:
            self._busy.remove(sandbox)
            self._idle.append(sandbox)
        return outcome

    def release_idle(self) -> None:
        """End the processes that have nothing to do."""
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def close(self) -> None:
        """End every process, busy or not, and start no more."""
        with self._lock:
            self._closed = True
            for sandbox in [*self._busy, *self._idle]:
                sandbox.close()

    def _take(self, fresh: bool) -> Sandbox:
        while self._idle:
            sandbox = self._idle.pop()
            if sandbox.alive and not fresh:
                return sandbox
            sandbox.close()
        return Sandbox(self._import_path)
