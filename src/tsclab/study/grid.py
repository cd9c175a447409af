"""Lists in a table are swept. A list inside a list is one value."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from tsclab.errors import InputError


def levels(key: str, value: Any) -> Sequence[Any]:
    """The values that one key of a table takes."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if not isinstance(value, list | range):
        return [value]
    if len(value) == 0:
        raise InputError(f"{key} = [] is not valid: give at least one value.")
    if isinstance(value, range):
        return value
    names_waves = key == "classes" and all(isinstance(level, str) for level in value)
    if names_waves:
        return [value]
    return [level.item() if isinstance(level, np.generic) else level for level in value]


def grid_size(table: Mapping[str, Any]) -> int:
    """The number of combinations, without making them."""
    return math.prod(len(levels(key, value)) for key, value in table.items())


def combinations(table: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Every combination of the table's levels. The last key changes fastest."""
    for values in product(*(levels(key, value) for key, value in table.items())):
        yield dict(zip(table, values, strict=True))


def label(values: Mapping[str, Any]) -> str:
    """A combination as text, such as ``classes=4 noise=20``."""
    return " ".join(f"{key}={cell(value)}" for key, value in values.items())


def cell(value: Any) -> Any:
    """A level as one cell of a table: lists become text, and whole numbers lose their point."""
    if isinstance(value, list | tuple):
        return "+".join(str(cell(item)) for item in value)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise InputError(f"{value} is too large: a whole number in a study must be below 2^63.")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value if isinstance(value, str | int | float | None) else repr(value)
