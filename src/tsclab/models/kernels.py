"""How kernels are compiled and spread over threads."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from numba import config, njit
from numba.core.caching import InTreeCacheLocator, UserProvidedCacheLocator, UserWideCacheLocator

from tsclab.code import dependencies, module_key
from tsclab.hashing import digest

Item = TypeVar("Item")
Result = TypeVar("Result")

_IMPORTED_AT = time.time()


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first call: cached on disk, free of the GIL, with no check for division by 0."""
    has_source = function.__module__ in dependencies(function.__module__).files
    usual = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.{CodeLocator.__name__}"
    try:
        return njit(function, cache=has_source, nogil=True, error_model="numpy", **options)
    finally:
        config.CACHE_LOCATOR_CLASSES = usual


inlined = njit(forceinline=True, error_model="numpy", _nrt=False, no_cpython_wrapper=True)
"""Compile a part of a kernel into its caller, so that its values stay in registers."""


class CodeLocator:
    """Files a compiled kernel under the code of its module and of all that the module imports.

    Numba alone goes by the date of the kernel's own file, and so misses edits to what it calls.
    """

    @staticmethod
    def from_function(function: Callable[..., Any], path: str) -> Any:
        # A file that was edited while this process ran may differ from what it has imported.
        dates = [file.stat().st_mtime for file in dependencies(function.__module__).files.values()]
        key = digest(module_key(function.__module__), [d for d in dates if d > _IMPORTED_AT])
        for place in (UserProvidedCacheLocator, InTreeCacheLocator, UserWideCacheLocator):
            if locator := place.from_function(function, path):
                locator.get_source_stamp = locator.get_disambiguator = lambda: key
                return locator
        return None


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> list[Result]:
    """Apply `function` to each item, in order, on `n_threads` threads."""
    if n_threads == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))
