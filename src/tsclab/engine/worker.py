"""The program of a sandbox's process: it performs the tasks that arrive on standard input.

It answers with pickled pairs. ("working", ...) starts the task's time limit and ("compiling", ...)
suspends it; ("done", results), ("error", text) and ("memory", text) end the task.
"""

import gc
import os
import pickle
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module, invalidate_caches
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

from numba.core.event import Event, Listener, install_listener


class _Replies(Listener):
    """Writes to the supervisor, also whenever Numba starts or stops compiling."""

    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe, self._depth = pipe, 0

    def send(self, kind: str, content: Any = None) -> None:
        try:
            self._pipe.write(pickle.dumps((kind, content)))
            self._pipe.flush()
        except OSError:  # the supervisor is gone
            os._exit(0)

    def on_start(self, event: Event) -> None:
        self._depth += 1
        if self._depth == 1:
            self.send("compiling")

    def on_end(self, event: Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.send("working")


def _listen(pipe: BinaryIO, requests: SimpleQueue) -> None:
    """Queue requests. The pipe closes when the supervisor dies, and then so does this process."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _explain(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"({Path(frame.filename).name}, line {frame.lineno})"
    return " ".join([f"{type(error).__name__}: {error}", place, *getattr(error, "__notes__", [])])


def main() -> None:
    requests: SimpleQueue[tuple[bytes, bytes, list[str]]] = SimpleQueue()
    inbox, replies = os.fdopen(os.dup(0), "rb"), _Replies(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what an estimator prints must not reach the pipe
    threading.Thread(target=_listen, args=(inbox, requests), daemon=True).start()
    if sys.platform == "linux":
        with suppress(OSError):  # when memory runs out, lose a fit rather than the coordinator
            Path("/proc/self/oom_score_adj").write_text("1000")
    gc.disable()  # what imports make is not garbage, now or later
    import_module("tsclab.engine.work")  # before the first request, which may still be on its way
    gc.freeze()
    gc.enable()
    while True:
        call, file, import_path = requests.get()
        if sys.path != import_path:
            sys.path[:], os.environ["PYTHONPATH"] = import_path, os.pathsep.join(import_path)
            invalidate_caches()
        try:
            function, arguments = pickle.loads(call)
            replies.send("working")
            with install_listener("numba:compiler_lock", replies):
                results = function(*arguments, file)
            replies.send("done", results)
        except BaseException as error:
            replies.send("memory" if isinstance(error, MemoryError) else "error", _explain(error))


if __name__ == "__main__":
    main()
