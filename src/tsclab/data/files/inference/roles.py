"""The columns that an option or a usual name makes the label, id, time, group and split."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from tsclab.data.files.inference.evidence import rises
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.questions import Choice, Question
from tsclab.data.files.tables.cells import key, listing
from tsclab.data.files.tables.grid import Grid, numbered_columns
from tsclab.data.files.tables.names import ENDS, SPLIT, USUAL
from tsclab.data.files.tables.table import Table
from tsclab.data.files.tables.times import CLOCK
from tsclab.errors import InputError

TOTALS = ("total", "totals", "sum", "mean", "average")


@dataclass
class Roles:
    """The columns that describe cases, and the `rest`, of which the user may name the `signal`."""

    rest: list[str]
    label: str | None = None
    ids: list[str] = field(default_factory=list)
    time: list[str] = field(default_factory=list)
    group: str | None = None
    stacked: str | None = None
    split: str | None = None
    signal: list[str] = field(default_factory=list)
    joined: list[str] = field(default_factory=list)

    def take(self, role: str, column: str | None) -> None:
        """Give a role to one of the rest."""
        if column is not None:
            setattr(self, role, [column] if role == "time" else column)
            if column in self.rest:
                self.rest.remove(column)
            self.__dict__.pop("grid", None)

    @cached_property
    def grid(self) -> Grid:
        """The numbered columns among those that may be signal."""
        return numbered_columns(
            self.signal or [name for name in self.rest if name not in self.joined]
        )


def find_roles(table: Table, options: ReadOptions) -> Roles:
    """Give each role the column that the options name, or else the one with its usual name."""
    _refuse_totals(table)
    found = {
        role: named_columns(table, role, value)
        for role in USUAL
        if (value := getattr(options, role)) is not None
    }
    signal = find_columns(table, options.channels or ())
    _refuse_misfits(table, found, signal)
    for role in ("label", "id", "time", "group"):
        if role not in found:
            # A label or a subject may be part of an id that the user names.
            others = (found[other] for other in found if other != "id" or role == "time")
            taken = {*signal, *(column for chosen in others for column in chosen)}
            found[role] = _usual(table, [name for name in table.notable if name not in taken], role)
    time = found["time"]
    date = next((name for name in table.notable if key(name) == "date"), None)
    if date and len(time) == 1 and CLOCK.fullmatch(str(table.cells(time[0])[0])):
        found["time"] = [date, *time] if date not in time else time
    split = next((name for name in table.notable if _is_split(table, name)), None)
    taken = {column for chosen in found.values() for column in chosen}
    label, group, stacked = (
        next(iter(found.get(r, ())), None) for r in ("label", "group", "stacked")
    )
    rest = [name for name in table.names if name not in taken and name != split]
    return Roles(
        rest, label, found["id"], found["time"], group, stacked, split, signal, table.joined
    )


def named_columns(table: Table, role: str, value: str) -> list[str]:
    """The columns that an option's value means."""
    if column := table.find(value):
        return [column]
    if value.lower() in ENDS:
        return [table.own_columns[ENDS[value.lower()]]]
    if value.lower() == "none":
        return []
    if role in ("id", "time") and "," in value:
        return [c for part in value.split(",") for c in named_columns(table, role, part.strip())]
    how = "" if table.has_header else " Without a header, they go by their numbers."
    raise InputError(
        f"The {role} {value!r} is not one of the columns: {listing(table.names, 20)}.{how}"
    )


def find_columns(table: Table, names: tuple[str, ...]) -> list[str]:
    """The columns that some names or ranges such as 3-8 mean. None, unless all are columns."""
    columns: list[str | None] = []
    for name in names:
        span = None if table.has_header else re.fullmatch(r"(\d+)-(\d+)", name)
        if span and 0 < int(span[1]) <= int(span[2]) <= len(table.own_columns):
            columns += table.own_columns[int(span[1]) - 1 : int(span[2])]
        else:
            columns.append(table.find(name))
    if len(set(columns)) < len(columns) and None not in columns:
        raise InputError(f"The channels {listing(names)} name a column twice.")
    return [str(name) for name in columns] if all(name in table.columns for name in columns) else []


def _refuse_misfits(table: Table, found: dict[str, list[str]], signal: list[str]) -> None:
    for role, columns in found.items():
        if role != "time" and (nested := list(filter(table.holds_series, columns))):
            raise InputError(f"{listing(nested)} holds series, and cannot be the {role}.")
        if both := set(columns) & set(signal):
            raise InputError(f"{listing(both)} cannot be both a channel and the {role}.")


def _usual(table: Table, columns: list[str], role: str) -> list[str]:
    keys = {column: key(column) for column in columns}
    for pattern in USUAL[role]:
        matches = [column for column in columns if re.fullmatch(pattern, keys[column])]
        if role == "time":  # T is often a temperature
            matches = [
                name
                for name in matches
                if name[0] != "T" or keys[name] != "t" or rises(table, name)
            ]
        if role != "time":
            matches = [name for name in matches if not table.holds_series(name)]
        if len(matches) > 1:
            choices = (Choice(f"If it is {name!r}", {role: name}) for name in matches[:4])
            raise Question(f"{listing(matches)} could each be the {role}.", *choices)
        if matches:
            return matches
    return []


def _is_split(table: Table, column: str) -> bool:
    if key(column) not in SPLIT or table.holds_series(column):
        return False
    return {key(name).removesuffix("ing") for name in table.coded(column)[1]} == {"train", "test"}


def _refuse_totals(table: Table) -> None:
    column = table.own_columns[0]
    if not table.holds_series(column) and key(last := table.columns[column][-1].as_py()) in TOTALS:
        codes = table.coded(column)[0]
        if (codes == codes[-1]).sum() <= len(table.files):
            raise InputError(
                f"{table.place(len(table) - 1)} is a row of totals ({last!r}). Remove it."
            )
