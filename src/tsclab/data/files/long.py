"""Tables with a row per time point and a column per channel."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsclab.data.dataset import Series
from tsclab.data.files.cells import key, listing
from tsclab.data.files.columns import Roles, counts_rows, is_bookkeeping
from tsclab.data.files.table import Table
from tsclab.data.files.timeline import CLOCK, parse_times, positions
from tsclab.errors import InputError


@dataclass(frozen=True)
class CaseRows:
    """The case of each row, and the first row of each case."""

    case: np.ndarray
    first: np.ndarray

    @classmethod
    def by(cls, table: Table, ids: list[str]) -> "CaseRows":
        """Number the cases in the order of their ids, so that the order of rows does not matter."""
        case = np.zeros(len(table.frame), dtype=np.int64)
        for column in ids:
            codes, names = pd.factorize(table.names(column), sort=True)
            numbers = pd.to_numeric(names, errors="coerce")
            rank = np.argsort(np.argsort(numbers, kind="stable"))
            case = pd.factorize(case * len(names) + rank[codes], sort=True)[0]
        return cls(case, np.unique(case, return_index=True)[1])

    def changes(self, values: np.ndarray | pd.Series) -> np.ndarray:
        """The rows whose value is not that of their case's first row."""
        codes = pd.factorize(values)[0]
        return np.flatnonzero(codes != codes[self.first][self.case])


def find_channels(table: Table, roles: Roles, rows: CaseRows) -> list[str]:
    """The numeric columns, but for row numbers and codes that only tell cases apart."""
    numeric = [name for name in roles.rest if not is_bookkeeping(name) and table.is_numeric(name)]
    if not numeric:
        raise InputError(f"No column of numbers is left for the series: {listing(table.frame)}.")
    if numeric[0] == table.frame.columns[0] and counts_rows(table.numbers(numeric[:2])):
        numeric = numeric[1:]
    return [name for name in numeric if not _is_code(table.frame[name], rows)] or numeric


def read_long(
    table: Table, roles: Roles, rows: CaseRows, channels: list[str]
) -> tuple[Series, list[str]]:
    """The series in time order, and notes on their spacing."""
    time = _times(table, roles, rows)
    order = np.lexsort((time, rows.case))
    case, time = rows.case[order], time[order]
    repeats = np.flatnonzero((np.diff(case) == 0) & (np.diff(time) == 0))
    if len(repeats):
        earlier, later = order[repeats[0] : repeats[0] + 2]
        raise InputError(
            f"{table.place(later)} has the same {listing(roles.ids)} and {roles.time!r} as "
            f"{table.place(earlier).lower()}. Keep one row per case and time, with a column per "
            "channel, or name all the columns that identify a case, as in --id subject,trial."
        )
    position, notes = positions(case, time)
    lengths = position[np.r_[case[1:] != case[:-1], True]] + 1
    ends = np.cumsum(lengths)
    joined = np.full((len(channels), ends[-1]), np.nan)
    joined[:, (ends - lengths)[case] + position] = table.numbers(channels)[order].T
    return np.split(joined, ends[:-1], axis=1), notes


def _times(table: Table, roles: Roles, rows: CaseRows) -> np.ndarray:
    """The time of each row. A time of day takes its day from a column named date."""
    if roles.time is None:
        return pd.Series(rows.case).groupby(rows.case).cumcount().to_numpy(float)
    stamps = table.frame[roles.time]
    date = next((column for column in roles.rest if key(column) == "date"), None)
    if date and CLOCK.fullmatch(str(stamps.iloc[0])):
        stamps = table.frame[date].astype(str) + " " + stamps.astype(str)
    return parse_times(stamps, table.unit, table.decimal)


def _is_code(cells: pd.Series, rows: CaseRows) -> bool:
    """Whether a column holds whole numbers that differ between cases but never within one."""
    if cells.dtype.kind not in "biuf" or len(rows.changes(cells)):
        return False
    per_case = cells.iloc[rows.first].astype(float)
    return per_case.nunique() > 1 and bool((per_case % 1 == 0).all())
