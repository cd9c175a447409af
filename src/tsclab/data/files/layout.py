"""From a table to cases: is it wide or long, and who is the subject?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from tsclab.data.files.cases import Cases
from tsclab.data.files.cells import key, listing
from tsclab.data.files.columns import ROW_NUMBER, Roles, find_roles, has_usual_name, is_bookkeeping
from tsclab.data.files.long import CaseRows, find_channels, read_long
from tsclab.data.files.options import Options
from tsclab.data.files.table import Table
from tsclab.data.files.wide import (
    CHANNEL_STEM,
    Grid,
    names_time,
    numbered_columns,
    read_wide,
    suggests_time,
)
from tsclab.errors import InputError

TOTALS = ("total", "totals", "sum", "mean", "average")
FEWEST_SUBJECTS = 3


def read_table(table: Table, options: Options) -> Cases:
    """The cases of a wide or long table, with notes on every column that was left out."""
    roles = find_roles(table, options)
    _refuse_totals(table)
    grid = numbered_columns(roles.rest)
    if _is_long(table, roles, options, grid):
        roles, rows = _identify_cases(table, roles)
        used = channels = find_channels(table, roles, rows)
        X, notes = read_long(table, roles, rows, channels)
        notes.insert(0, f"A row is a time point, and the channels are {listing(channels)}.")
        spare = []
    else:
        grid = _time_columns(table, roles, options, grid)
        rows = CaseRows(*2 * [np.arange(len(table.frame))])
        X, used = read_wide(table, grid)
        channels = list(grid)
        notes = [f"A row is a case, and its series runs from {used[0]!r} to {used[-1]!r}."]
        spare = [*roles.ids, *filter(None, [roles.time])]
    signal = set(used)
    spare += [column for column in roles.rest if column not in signal]
    cases = Cases(X, _per_case(table, roles.label, rows), channels=channels, notes=notes)
    if roles.split:
        marks = _per_case(table, roles.split, rows)
        cases.is_test = np.array([key(mark) == "test" for mark in marks])
        notes.append(f"The column {roles.split!r} says which cases are for testing.")
    group = roles.group
    if options.group is None:
        group = _subject(table, roles, spare, rows, cases.y)
        if group:
            notes.append(
                f"The column {group!r} looks like a subject, so cases are grouped by it and each "
                "group stays in one fold. --group none turns that off."
            )
    if group:
        cases.groups = _per_case(table, group, rows)
    if left_out := [column for column in spare if column not in (group, *roles.ids)]:
        notes.append(f"Columns that are not part of the series: {listing(left_out)}.")
    return cases


def _is_long(table: Table, roles: Roles, options: Options, grid: Grid) -> bool:
    if not roles.ids or not table.frame.duplicated(roles.ids).any():
        if roles.time is None or options.id is not None:
            return False
        if suggests_time(grid) and (roles.ids or options.time is None):
            return False
        if roles.ids and table.frame[roles.time].nunique() == 1:  # series of one point
            return True
        raise _which_layout(table)
    if roles.time:
        return options.time is not None or not names_time(grid)
    if options.id is not None and options.time is not None:
        return True
    if suggests_time(grid):
        return False
    raise InputError(
        f"{listing(roles.ids)} repeats, but no column is named time. If a row is a time point, "
        f"name its column with --time ({listing(roles.rest)}), or keep the order of the file with "
        f"--id {','.join(roles.ids)} --time none. If a row is a whole case, pass --id none."
    )


def _which_layout(table: Table) -> InputError:
    return InputError(
        "It is not clear what a row is. If it is a time point, name the columns of the case and "
        "the time with --id and --time. If it is a whole case, pass --id none. "
        f"The columns are {listing(table.frame, 12)}."
    )


def _time_columns(table: Table, roles: Roles, options: Options, grid: Grid) -> Grid:
    """The numbered columns of a wide table or, where names do not count time, all its numbers."""
    numbered = {column for times in grid.values() for column in times.values()}
    others = [column for column in roles.rest if column not in numbered]
    numeric = [name for name in others if not is_bookkeeping(name) and table.is_numeric(name)]
    is_time = suggests_time(grid) or "" in grid
    is_doubtful = numeric or any(map(CHANNEL_STEM.fullmatch, grid))
    if is_doubtful and not (is_time or roles.ids or options.id is not None):
        raise _which_layout(table)
    if is_time or len(numbered) > len(numeric):
        return grid
    if not numeric:
        raise InputError(f"No column of numbers is left for the series: {listing(table.frame)}.")
    numbered.update(numeric)
    return {"": dict(enumerate(column for column in roles.rest if column in numbered))}


def _identify_cases(table: Table, roles: Roles) -> tuple[Roles, CaseRows]:
    """Where ids start again for each subject, the subject is part of the id."""
    named = (column for column in roles.rest if has_usual_name(column, "group"))
    subject = roles.group or next(named, None)
    rows = CaseRows.by(table, roles.ids)
    if subject is None or 4 * len(rows.changes(table.frame[subject])) < len(table.frame):
        return roles, rows  # a few changes are slips, to be refused
    roles = replace(roles, ids=[subject, *roles.ids])
    return roles, CaseRows.by(table, roles.ids)


def _per_case(table: Table, column: str, rows: CaseRows) -> np.ndarray:
    values = table.names(column)
    if len(changes := rows.changes(values)):
        row, first = changes[0], rows.first[rows.case[changes[0]]]
        raise InputError(
            f"{table.place(row)} has {column!r} = {str(values[row])!r}, but "
            f"{table.place(first).lower()} of the same case has {str(values[first])!r}. Correct "
            "it, or name all the columns that identify a case, as in --id subject,trial."
        )
    return values[rows.first]


def _subject(
    table: Table, roles: Roles, spare: list[str], rows: CaseRows, y: np.ndarray
) -> str | None:
    """The column that has a subject's name or, failing that, the values of one."""

    def n_groups(column: str) -> int:
        """The number of values, if the column sorts cases into groups other than the classes."""
        cells = table.frame[column].iloc[rows.first]
        n_values = cells.nunique()
        is_the_label = n_values == len(set(y)) == len(set(zip(cells, y, strict=True)))
        return 0 if is_the_label else n_values

    def repeats_like_a_subject(column: str) -> bool:
        cells = table.frame[column]
        if cells.isna().any() or ROW_NUMBER.fullmatch(key(column)) or len(rows.changes(cells)):
            return False
        if pd.api.types.is_float_dtype(cells) and (cells % 1 != 0).any():
            return False
        return FEWEST_SUBJECTS <= n_groups(column) <= len(y) / 2

    if roles.group and n_groups(roles.group) > 1:
        return roles.group
    named = [column for column in roles.ids if has_usual_name(column, "group")]
    candidates = [column for column in named or spare if repeats_like_a_subject(column)]
    if len(candidates) > 1:
        raise InputError(
            f"{listing(candidates)} could each be a subject, whose cases must stay in one fold. "
            "Choose with --group, or pass --group none."
        )
    return next(iter(candidates), None)


def _refuse_totals(table: Table) -> None:
    first_column = table.frame.iloc[:, 0]
    last = str(first_column.iloc[-1])
    if key(last) in TOTALS and (first_column == last).sum() == 1:
        raise InputError(f"{table.place(-1)} is a row of totals ({last!r}). Remove it.")
