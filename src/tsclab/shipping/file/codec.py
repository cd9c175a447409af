"""Fitted state as JSON and a list of arrays, and back.

Numbers, text, booleans, None and lists are themselves. Anything else is an object with one key,
which says what it is: ``{"array": 3}``, ``{"tuple": [1, 2]}``, or a name from the catalog.
"""

import math
from dataclasses import fields, is_dataclass
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any

import numpy as np

from tsclab.errors import InputError
from tsclab.models.algorithm import Algorithm
from tsclab.shipping.file.catalog import STORED

_NAMES = {f"tsclab.{path}": name for name, path in STORED.items()}


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """`value` as JSON. Its arrays are appended to `arrays`."""

    def each(values: Any) -> list[Any]:
        return [encode(item, arrays) for item in values]

    def by_name(values: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(values, each(values.values()), strict=True))

    if isinstance(value, np.str_ | np.bool_ | np.int64 | np.float64):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, np.ndarray | np.generic | float):
        arrays.append(np.asarray(value))
        return {"array" if isinstance(value, np.ndarray) else "number": len(arrays) - 1}
    if name := _NAMES.get(f"{type(value).__module__}:{type(value).__qualname__}"):
        return {name: by_name(_fields(value))}
    if type(value) is list:
        return each(value)
    if type(value) is tuple:
        return {"tuple": each(value)}
    if isinstance(value, range):
        return {"range": [value.start, value.stop, value.step]}
    if isinstance(value, dict):
        return {"dict": [each(pair) for pair in value.items()]}
    if isinstance(value, SimpleNamespace):
        return {"setting": by_name(vars(value))}
    raise InputError(f"A model file cannot hold a {type(value).__qualname__}.")


def decode(value: Any, arrays: list[np.ndarray]) -> Any:
    """What `encode` was given. Only the catalog's classes are imported, and only to hold data."""
    if isinstance(value, list):
        return [decode(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    [(name, content)] = value.items()
    match name:
        case "array":
            return arrays[content]
        case "number":
            return arrays[content][()]
        case "tuple":
            return tuple(decode(content, arrays))
        case "range":
            return range(*content)
        case "dict":
            return dict(decode(content, arrays))
    values = {field: decode(item, arrays) for field, item in content.items()}
    if name == "setting":
        return SimpleNamespace(**values)
    if name not in STORED:
        raise InputError(f"It holds a {name!r}, which this tsclab does not know. Upgrade tsclab.")
    kind = resolve_name(f"tsclab.{STORED[name]}")
    if not issubclass(kind, Algorithm):
        return kind(**values)
    algorithm = object.__new__(kind)  # with what it drew from the seed, which is not drawn again
    vars(algorithm).update(values, n_threads=1)
    return algorithm


def _fields(record: Any) -> dict[str, Any]:
    if isinstance(record, Algorithm):
        state = {name: value for name, value in vars(record).items() if name != "n_threads"}
        return state | {"settings": [_parameters(setting) for setting in record.settings]}
    if is_dataclass(record):
        return {field.name: getattr(record, field.name) for field in fields(record)}
    return record._asdict()


def _parameters(setting: Any) -> SimpleNamespace:
    """An estimator's parameters, which are all that an algorithm needs of it to predict."""
    if isinstance(setting, SimpleNamespace):
        return setting
    return SimpleNamespace(**setting.get_params(deep=False))
