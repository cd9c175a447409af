"""The peak memory of one fit, from the operating system's high-water mark."""

import ctypes
import gc
import re
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from tsclab.data.conform import LengthPolicy
from tsclab.data.dataset import Series
from tsclab.engine.training_set import take
from tsclab.machine import children_bytes
from tsclab.models.clock import Clock
from tsclab.study.models import ModelGrid

_WARM_UP_CASES = 4
_POLL_SECONDS = 0.02


def peak_mib(
    model: ModelGrid, X: Series, y: np.ndarray, length: int, policy: LengthPolicy, seed: int
) -> float:
    """How far fitting the model's one setting raises this process's resident memory, plus the
    most that processes which it starts are seen to hold.

    A fit on a few cases of each class comes first, so that imports and JIT are not counted.
    """

    shape = len(X[0]), length
    X = model.algorithm(shape, seed).conform(X, policy)

    def fit(X: Any, y: np.ndarray) -> None:
        algorithm, clock = model.algorithm(shape, seed), Clock(1)
        algorithm.draw(clock)
        algorithm.fit(algorithm.prepare(X, clock), np.arange(len(X)), y, clock)

    few = np.concatenate([np.flatnonzero(y == code)[:_WARM_UP_CASES] for code in np.unique(y)])
    with suppress(Exception):  # an estimator may refuse so few cases
        fit(take(X, few), y[few])
    process, done = psutil.Process(), threading.Event()
    children = [children_bytes(process)]

    def poll() -> None:
        while not model.built_in and not done.wait(_POLL_SECONDS):
            children.append(children_bytes(process))

    threading.Thread(target=poll, daemon=True).start()
    before = reset_peak() + children[0]
    try:
        fit(X, y)
    finally:
        done.set()
    return max(read_peak() + max(children) - before, 0) / 2**20


def reset_peak() -> int:
    """Return freed memory and, on Linux, restart the mark. Gives the resident bytes."""
    gc.collect()
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
    return psutil.Process().memory_info().rss


def read_peak() -> int:
    """The most resident bytes that this process has had."""
    if sys.platform == "linux":
        (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        return int(kibibytes) * 1024
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
