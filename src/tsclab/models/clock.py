"""What each setting of a grid would have cost alone."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import perf_counter

import numpy as np
from numba.core.event import install_timer


class Clock:
    """Seconds per setting. Shared work is charged in full to every setting that needs it."""

    def __init__(self, n_settings: int) -> None:
        self.seconds = np.zeros(n_settings)

    @contextmanager
    def charge(self, settings: Iterable[int] | None = None) -> Iterator[None]:
        """Charge a block, less its JIT compilation, to `settings` (by default, to all)."""
        compiling: list[float] = []
        with install_timer("numba:compiler_lock", compiling.append):
            start = perf_counter()
            yield
            elapsed = perf_counter() - start
        payers = slice(None) if settings is None else list(settings)
        self.seconds[payers] += elapsed - sum(compiling)
