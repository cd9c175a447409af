"""The reading options, declared once for `load`, every command and a study's [[data]] block."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import PurePath
from typing import Any

from tsclab.errors import InputError, unknown

NONE = "none"
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
SPELLINGS = {
    "ns": "nanos|nanoseconds?",
    "us": "[µμ]s|micros|microseconds?",
    "ms": "msec|millis|milliseconds?",
    "s": "secs?|seconds?",
    "min": "mins|minutes?",
    "h": "hrs?|hours?",
    "d": "days?",
}


def seconds_in(unit: str) -> float | None:
    """The length of a unit of time, however it is spelled. None if it is no such unit."""
    matches = (name for name, others in SPELLINGS.items() if re.fullmatch(f"{name}|{others}", unit))
    return next((SECONDS[name] for name in matches), None)


def duration(span: str) -> float | None:
    """The seconds in a text such as "2.5s". None if it is no duration."""
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *(\D+)", span.strip().lower())
    unit = seconds_in(match[2]) if match else None
    return float(match[1]) * unit if match and unit else None


def _span(value: Any) -> int | str:
    text = str(value).strip().removesuffix(".0")
    if text.isdecimal() and int(text) > 0:
        return int(text)
    if duration(text):
        return text
    raise ValueError("a whole number of points, or a duration such as 5s, 200ms or 10min")


def _rate(value: Any) -> float:
    text = str(value).lower().removesuffix("hz").strip()
    if re.fullmatch(r"(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", text) and 0 < float(text) < math.inf:
        return float(text)
    raise ValueError("a number of samples per second, above 0")


def _axis(value: Any) -> int:
    if str(value) in ("1", "2"):
        return int(value)
    raise ValueError("1 or 2")


def _list(value: Any) -> tuple[str, ...]:
    is_one = isinstance(value, str) or not hasattr(value, "__iter__")
    items = tuple(str(item).strip() for item in (str(value).split(",") if is_one else value))
    if not items:
        raise ValueError("at least one")
    return items


def _names(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _option(placeholder: str, summary: str, parse: Any = _names) -> Any:
    return field(default=None, metadata={"value": placeholder, "help": summary, "parse": parse})


def _as_given(value: Any) -> Any:
    return value


# ruff: noqa: RUF009 (_option gives a field)
@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a source. None leaves it to inference; "none" rules a role out."""

    test: Any = _option("SOURCE", "Test on these cases, or none.", _as_given)
    label: str | None = _option("COL", "The column of classes.")
    labels: Any = _option("FILE", "A second file with the labels, by id or by row.", _as_given)
    group: str | None = _option("COL|FILE", "The column or the file of subjects, or none.")
    id: str | None = _option("COL", "The columns that tell cases or recordings apart, or none.")
    time: str | None = _option("COL", "The column of times, or none.")
    stacked: str | None = _option("COL", "The column that names each row's channel, or none.")
    channels: tuple[str, ...] | None = _option("A,B", "The columns that are signal.", _list)
    columns: tuple[str, ...] | None = _option("A,B", "Names for a file without a header.", _list)
    window: int | str | None = _option("N|5s", "Cut recordings into cases of this length.", _span)
    step: int | str | None = _option("N|5s", "From one window to the next. Default: window.", _span)
    rate: float | None = _option("HZ", "Samples per second.", _rate)
    time_axis: int | None = _option("1|2", "Where time runs in a 3-D array.", _axis)
    na: tuple[str, ...] | None = _option("A,B", "Further values that mean a gap, or none.", _list)
    sheet: str | None = _option("NAME", "A workbook's sheet, or a pattern for several.")
    schema: Any = _option("FILE", "Read by this saved schema, and infer nothing.", _as_given)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """Check options as a user wrote them, in Python, a study or a command."""
        parsers = {option.name: option.metadata["parse"] for option in fields(cls)}
        parsed = {}
        for name, value in given.items():
            if name not in parsers:
                raise unknown("reading option", name, parsers)
            try:
                parsed[name] = None if value is None else parsers[name](value)
            except ValueError as error:
                raise InputError(f"{name} = {value!r} is not valid: give {error}.") from None
        return cls(**parsed)

    def as_written(self) -> dict[str, Any]:
        """The options that are set, as a study's file holds them."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        given |= {name: str(value) for name, value in given.items() if isinstance(value, PurePath)}
        if hasattr(self.schema, "to_dict"):
            given["schema"] = self.schema.to_dict()
        return given

    def rules_out(self, role: str) -> bool:
        """Whether the user says that no column has this role."""
        return str(getattr(self, role)).lower() == NONE and getattr(self, role) is not None


READ_OPTIONS = tuple(option.name for option in fields(ReadOptions))
"""The keywords of `load`, which every command and a study's [[data]] block take too."""
PATH_OPTIONS = ("test", "labels", "schema")
"""Those that name a file. So may `group`."""
LIST_OPTIONS = ("channels", "columns", "na")
"""Those whose one value is a list."""
