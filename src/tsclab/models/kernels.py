"""How kernels are compiled and spread over threads."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from numba import njit

Item = TypeVar("Item")
Result = TypeVar("Result")

kernel = njit(cache=True, nogil=True, error_model="numpy")
"""Compile a function: cached on disk, free of the GIL, with no checks for division by zero."""

inlined = njit(forceinline=True, error_model="numpy", _nrt=False, no_cpython_wrapper=True)
"""Compile a part of a kernel into its caller, so that its values stay in registers."""


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> list[Result]:
    """Apply `function` to each item, in order, on `n_threads` threads."""
    if n_threads == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))
