"""The built-in classifiers, which `catalog` lists. Each is an aeon and scikit-learn estimator."""

from collections.abc import Callable
from typing import Any

from tsclab.lazy import exporter
from tsclab.models.catalog import BUILT_IN

_HOMES = {entry.class_name: entry.module for entry in BUILT_IN.values()}

__all__ = sorted(_HOMES)
__getattr__: Callable[[str], Any] = exporter(__name__, _HOMES)
__dir__ = __all__.copy
