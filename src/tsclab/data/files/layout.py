"""From a table to cases: is it wide or long, and who is the subject?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from tsclab.data.files.cases import Cases
from tsclab.data.files.cells import key, listing
from tsclab.data.files.columns import ROW_NUMBER, Roles, find_roles, has_usual_name, is_bookkeeping
from tsclab.data.files.long import CaseRows, find_channels, read_long
from tsclab.data.files.options import NONE, Options
from tsclab.data.files.table import Table
from tsclab.data.files.wide import Grid, is_plainly_time, numbered_columns, read_wide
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
    if roles.ids and not table.frame.duplicated(roles.ids).any():
        return False
    if roles.ids and options.time is not None and (roles.time or options.id is not None):
        return True
    if key(options.id) == NONE and options.id is not None:
        return False
    if roles.ids and roles.time:
        return not any(
            len(times) > 2 and is_plainly_time({name: times}) for name, times in grid.items()
        ) or _has_a_clock(table, roles)
    if is_plainly_time(grid) and options.time is None:
        return False
    if roles.ids:
        raise InputError(
            f"{listing(roles.ids)} repeats, but no column is named time. If a row is a time "
            f"point, name its column with --time ({listing(roles.rest)}), or keep the order of "
            f"the file with --id {','.join(roles.ids)} --time none. If a row is a case, pass --id none."
        )
    if roles.time:
        raise _which_layout(table)
    return False


def _has_a_clock(table: Table, roles: Roles) -> bool:
    """Whether the rows of each id share a label and differ in time, as in a long table."""
    rows = CaseRows.by(table, roles.ids)
    same_label = not len(rows.changes(table.names(roles.label)))
    return same_label and not table.frame.duplicated([*roles.ids, roles.time]).any()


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
    is_certain = bool(roles.ids) or options.id is not None or is_plainly_time(grid)
    if numeric and not is_certain:
        raise _which_layout(table)
    if numbered and (len(numbered) > len(numeric) or is_plainly_time(grid)):
        return grid
    if not numeric:
        raise InputError(f"No column of numbers is left for the series: {listing(table.frame)}.")
    numbered.update(numeric)
    return {"": dict(enumerate(column for column in roles.rest if column in numbered))}


def _identify_cases(table: Table, roles: Roles) -> tuple[Roles, CaseRows]:
    """Where ids start again for each subject, the subject is part of the id."""
    rows = CaseRows.by(table, roles.ids)
    named = (column for column in roles.rest if has_usual_name(column, "group"))
    subject = roles.group or next(named, None)
    if (
        subject
        and roles.time
        and table.frame[subject].notna().all()
        and len(rows.changes(table.names(subject)))
    ):
        if table.frame.duplicated([*roles.ids, roles.time]).any() or len(
            rows.changes(table.names(roles.label))
        ):
            roles = replace(roles, ids=[subject, *roles.ids])
            rows = CaseRows.by(table, roles.ids)
    return roles, rows


def _per_case(table: Table, column: str, rows: CaseRows) -> np.ndarray:
    values = table.names(column)
    if len(changes := rows.changes(values)):
        row, first = changes[0], rows.first[rows.case[changes[0]]]
        raise InputError(
            f"{table.place(row)} has {column!r} = {str(values[row])!r}, but {table.place(first).lower()} "
            f"of the same case has {str(values[first])!r}. Correct it, or name all the columns "
            "that identify a case, as in --id subject,trial."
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
    last = first_column.iloc[-1]
    if key(last) in TOTALS and (first_column == last).sum() == 1:
        raise InputError(f"{table.place(-1)} is a row of totals ({last!r}). Remove it.")
