"""Which column of a table is the label, the id, the time, the group and the split."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsclab.data.files.cells import key, listing, tidy
from tsclab.data.files.options import NONE, Options
from tsclab.data.files.table import Table
from tsclab.errors import InputError

NUMBERED = "(id|no|nr|num|number|code|name)?"
# The usual names of each role, as patterns over `key(name)`, the surest first.
USUAL = {
    "label": ["label|class|target", "labels|classlabel|classname|classval|classvalue"],
    "id": [
        "id",
        "(case|series|instance)(id|no|nr|number)?",
        "(recording|record|trace|sequence|segment|window|trial|run)(id|no|nr|number)?|sampleid",
    ],
    "time": [
        "time|timestamp",
        "t|datetime|timepoint|timestep|timeindex|step|(t|time|timestamp)(s|sec|ms|us|ns)",
        "date",
    ],
    "group": [
        f"(subject|subj|participant|patient|person|user|speaker|volunteer|animal){NUMBERED}",
        f"groups?{NUMBERED}",
        f"(machine|device|specimen){NUMBERED}",
        f"(session|batch){NUMBERED}",
    ],
}
ROW_NUMBER = re.compile(r"unnamed\d+|index|idx|level0|row(id|no|num|number)?|no|nr|")
ANY_USUAL = re.compile("|".join(p for role in ("label", "id", "group") for p in USUAL[role]))
ENDS = {"first": 0, "last": -1}


@dataclass(frozen=True)
class Roles:
    """The columns that describe cases, and the `rest`, among which the series are."""

    label: str
    ids: list[str]
    time: str | None
    group: str | None
    split: str | None
    rest: list[str]


def find_roles(table: Table, options: Options) -> Roles:
    """Give each role the column that the options name, or else the one with its usual name."""
    columns = list(table.frame.columns)
    named = {
        role: _named(columns, role, value)
        for role in USUAL
        if (value := getattr(options, role)) is not None
    }
    found = dict(named)
    for role in USUAL:
        if role not in named:
            taken = {column for chosen in found.values() for column in chosen}
            found[role] = _usual([column for column in columns if column not in taken], role)
    if not found["label"]:
        raise InputError(
            "No column is named label, class or target. "
            f"Name the one with the classes with --label: {listing(columns)}."
        )
    split = next((column for column in columns if _is_split(table, column)), None)
    taken = {column for chosen in found.values() for column in chosen}
    time, group = (next(iter(found[role]), None) for role in ("time", "group"))
    rest = [column for column in columns if column not in taken and column != split]
    return Roles(found["label"][0], found["id"], time, group, split, rest)


def names_the_label(row: list[str], options: Options) -> bool:
    """Whether a row of cells holds the name of the label column, and so is the header."""
    if options.label is not None:
        return key(options.label) in map(key, filter(str.strip, row))
    return any(has_usual_name(cell, "label") for cell in row)


def holds_names(column: str, options: Options) -> bool:
    """Whether a column may hold labels, ids or groups, which are kept as written: 01 is not 1."""
    given = f"{options.label},{options.group},{options.id}".split(",")
    return bool(ANY_USUAL.fullmatch(key(column))) or key(column) in map(key, given)


def has_usual_name(column: str, role: str) -> bool:
    """Whether a column is named as those of a role usually are."""
    return re.fullmatch("|".join(USUAL[role]), key(column)) is not None


def is_bookkeeping(column: str) -> bool:
    """Whether a column's name says that it identifies or describes rows, and is never signal."""
    return bool(
        ROW_NUMBER.fullmatch(key(column))
        or re.search(r"(?i:[\W_]id)$|[a-z]I[Dd]$", column)
        or any(has_usual_name(column, role) for role in USUAL)
    )


def counts_rows(values: np.ndarray) -> bool:
    """Whether the first of some columns numbers the rows, while the next does not."""
    counts = (np.diff(np.sort(values[:, :2], axis=0), axis=0) == 1).all(axis=0)
    return len(values) >= 6 and counts.tolist() == [True, False]


def _named(columns: list[str], role: str, value: str) -> list[str]:
    for same in (tidy, lambda name: tidy(name).casefold(), key):
        matches = [column for column in columns if same(column) == same(value)]
        if len(matches) == 1:
            return matches
    if role == "label" and value in ENDS:
        return [columns[ENDS[value]]]
    if role != "label" and value.lower() == NONE:
        return []
    if role == "id" and "," in value:
        return [column for part in value.split(",") for column in _named(columns, role, part)]
    raise InputError(f"--{role} {value!r} is not one of the columns: {listing(columns, 20)}.")


def _usual(columns: list[str], role: str) -> list[str]:
    keys = pd.Series([key(column) for column in columns], index=columns, dtype=object)
    for pattern in USUAL[role]:
        matches = list(keys.index[keys.str.fullmatch(pattern).astype(bool)])
        if len(matches) > 1:
            raise InputError(f"{listing(matches)} could each be the {role}. Choose with --{role}.")
        if matches:
            return matches
    return []


def _is_split(table: Table, column: str) -> bool:
    if key(column) not in ("split", "set", "partition"):
        return False
    return {key(value) for value in table.frame[column].unique()} == {"train", "test"}
