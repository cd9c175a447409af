"""How a table is read: what a row is, and each column's role. Plain data, which can be saved."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from tsclab.data.files.options import ReadOptions
from tsclab.data.files.tables.cells import listing
from tsclab.errors import InputError


@dataclass(frozen=True)
class Schema:
    """How a source is read. ``print(schema)`` says it in words.

    Attributes
    ----------
    row : "point" or "series"
        Whether a row of the table is one time point, or holds whole series.
    channels : dict
        The columns of each channel: one, or in a wide table one per time point ("" for none).
    label, group, split : str or None
        The columns of classes, of subjects, and of the words train and test.
    id : list of str
        The columns that together tell cases, or recordings, apart.
    time : list of str
        The column of times, or a date's and a time of day's.
    stacked : str or None
        The column that names each row's channel.
    kinds : list of str
        Its values that are read, in order.
    columns : list of str
        For a file without a header, a name or number for each column.
    window, step : int, str or None
        Points, or a duration.
    rate : float or None
        Points per second. Recordings at another rate are brought to it.
    time_unit : float or None
        The seconds in one unit of the time column, where it holds numbers.
    interval : float or None
        Where the rate is unknown, the step from point to point in the time column's unit.
    na, sheet, time_axis
        As in `load`.
    """

    row: Literal["point", "series"]
    channels: dict[str, list[str]]
    label: str | None = None
    group: str | None = None
    split: str | None = None
    id: list[str] = field(default_factory=list)
    time: list[str] = field(default_factory=list)
    stacked: str | None = None
    kinds: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    window: int | str | None = None
    step: int | str | None = None
    rate: float | None = None
    time_unit: float | None = None
    interval: float | None = None
    na: list[str] = field(default_factory=list)
    sheet: str | None = None
    time_axis: int | None = None

    @property
    def channel_names(self) -> tuple[str, ...]:
        """The name of each channel that is read. Empty where they only have numbers."""
        if self.stacked and len(self.channels) > 1:
            return tuple(f"{kind} {name}" for kind in self.kinds for name in self.channels)
        names = tuple(self.kinds if self.stacked else self.channels)
        is_unnamed = self.columns and not self.stacked and all(map(str.isdecimal, names))
        return () if is_unnamed or names == ("",) else names

    @property
    def n_channels(self) -> int:
        """The number of channels that are read."""
        return len(self.channels) * max(len(self.kinds), 1)

    def to_dict(self) -> dict[str, Any]:
        """The schema as data that JSON and TOML can hold."""
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return {name: value for name, value in values.items() if value not in (None, [])}

    def save(self, path: str | Path) -> None:
        """Write the schema to a JSON file that does not exist yet."""
        try:
            with Path(path).expanduser().open("x", encoding="utf-8") as file:
                print(json.dumps(self.to_dict(), indent=2, ensure_ascii=False), file=file)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error

    @classmethod
    def of(cls, saved: "Schema | Mapping[str, Any] | str | Path") -> "Schema":
        """A schema from what `to_dict` gave, or from a JSON file of that."""
        if isinstance(saved, Schema):
            return saved
        from pydantic import TypeAdapter, ValidationError

        try:
            if isinstance(saved, str | Path):
                saved = json.loads(Path(saved).expanduser().read_bytes())
            schema = TypeAdapter(cls).validate_python(saved)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "all"
            raise InputError(f"The schema is not valid, in {place}: {first['msg']}.") from None
        except (OSError, ValueError) as error:
            raise InputError(f"The schema {saved} cannot be read: {error}.") from None
        if extra := set(dict(saved)) - {entry.name for entry in fields(cls)}:
            raise InputError(f"The schema has the unknown keys {listing(sorted(extra))}.")
        if not schema.channels or not all(map(any, schema.channels.values())):
            raise InputError("The schema needs channels, each with its columns.")
        ReadOptions.parse({name: getattr(schema, name) for name in ("window", "step", "rate")})
        return schema

    def __str__(self) -> str:
        windows = f"{_span(self.window)}, one every {_span(self.step or self.window)}"
        lines = {
            "row": "one time point" if self.row == "point" else "whole series",
            "label": self.label,
            "id": ", ".join(self.id),
            "time": ", ".join(self.time),
            "group": self.group,
            "split": self.split,
            "stacked": self.stacked and f"{self.stacked}: {listing(self.kinds, 12)}",
            "channels": self._signal(),
            "rate": self.rate and rate_text(self.rate),
            "window": self.window and windows,
            "na": ", ".join(self.na),
        }
        return "\n".join(f"{name:<9} {text}" for name, text in lines.items() if text)

    def _signal(self) -> str:
        if all(columns == [name] for name, columns in self.channels.items()):
            return listing(self.channels, 12)
        runs = [list(filter(None, columns)) for columns in self.channels.values()]
        shown = [f"{run[0]!r} to {run[-1]!r}" for run in runs[:6]]
        return ", ".join(shown) + (f", and {len(runs) - 6:,} more" if len(runs) > 6 else "")


def rate_text(rate: float) -> str:
    """A rate in words."""
    return f"{rate:,.6g} Hz" if rate >= 1 else f"a point every {1 / rate:,.6g} s"


def _span(span: int | str | None) -> str:
    return f"{span:,} points" if isinstance(span, int) else str(span)
