"""The sandboxes of a run, and the spare ones that save the next run the seconds of starting."""

import atexit
import math
import os
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from tsclab.engine.sandbox import Outcome, Request, Sandbox

_SPARE_SECONDS = 30


class _Spare(NamedTuple):
    """An idle sandbox, where it was started, and the key of the code that it has imported."""

    sandbox: Sandbox
    surroundings: object
    code_key: str | None


_spares: list[_Spare] = []
_spares_lock = threading.Lock()


def import_path() -> list[str]:
    """Where this process finds its modules."""
    return [entry or "." for entry in sys.path]


def start_early() -> None:
    """Start a worker, so that it does its imports while this process does its own."""
    _keep(Sandbox(import_path()), None)


def _keep(sandbox: Sandbox, code_key: str | None) -> None:
    sandbox.expire(_SPARE_SECONDS)
    with _spares_lock:
        _spares.append(_Spare(sandbox, _surroundings(), code_key))


@atexit.register
def _take_spare(code_key: str | None = None) -> Sandbox | None:
    """A spare that a new process would not differ from. The others on the way are ended."""
    with _spares_lock:
        while _spares:
            sandbox, surroundings, imported = _spares.pop()
            suits = code_key and imported in (None, code_key) and surroundings == _surroundings()
            if suits and sandbox.expire(math.inf):
                return sandbox
            sandbox.close()
    return None


def _surroundings() -> object:
    """Libraries set variables as they are imported, which they do again in the worker."""
    return Path.cwd(), {k: v for k, v in os.environ.items() if not k.startswith("KMP_")}


class Sandboxes:
    """A sandbox for each thread that is attempting a request, reused while it stays alive."""

    def __init__(self, import_path: list[str], code_key: str) -> None:
        self._import_path, self._code_key = import_path, code_key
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
        outcome = sandbox.run(request, file, self._import_path)
        if request.fresh:
            sandbox.close()
        with self._lock:
            self._busy.remove(sandbox)
            self._idle.append(sandbox)
        return outcome

    def keep_idle(self) -> None:
        """Make spares of the processes that have nothing to do."""
        with self._lock:
            while self._idle:
                _keep(self._idle.pop(), self._code_key)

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
        return (None if fresh else _take_spare(self._code_key)) or Sandbox(self._import_path)
