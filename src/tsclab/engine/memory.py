"""The peak memory of one fit, from the operating system's high-water mark."""

import ctypes
import gc
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from tsclab.models.clock import Clock
from tsclab.study.models import Model

_WARM_UP_CASES = 4


def peak_mib(model: Model, X: np.ndarray, y: np.ndarray, seed: int) -> float:
    """How far fitting the model's one setting raises this process's resident memory.

    A fit on a few cases of each class comes first, so that imports and JIT are not counted.
    """
    few = np.concatenate([np.flatnonzero(y == code)[:_WARM_UP_CASES] for code in np.unique(y)])
    with suppress(Exception):  # an estimator may refuse so few cases
        _fit(model, X[few], y[few], seed)
    before = reset_peak()
    _fit(model, X, y, seed)
    return max(read_peak() - before, 0) / 2**20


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


def _fit(model: Model, X: np.ndarray, y: np.ndarray, seed: int) -> Any:
    algorithm, clock = model.algorithm((X.shape[1], X.shape[2]), seed), Clock(1)
    algorithm.draw(clock)
    return algorithm.fit(algorithm.prepare(X, clock), np.arange(len(X)), y, clock)
