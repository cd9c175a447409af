"""What a column's values say about it. The first rows are enough for most of it."""

import re

import numpy as np
import pandas as pd

from tsclab.data.files.tables.rows import RowSets
from tsclab.data.files.tables.table import SAMPLE, Table

FEWEST_ROWS = 6
LONG_RUN = 50


def is_whole(table: Table, column: str) -> bool:
    """Whether a column holds text or whole numbers, as labels and ids do and readings rarely."""
    if table.holds_series(column) or column in table.absent:
        return False
    if not table.is_numeric(column):
        return True
    values = table.sample([column])[0]
    return bool((values[np.isfinite(values)] % 1 == 0).all())


def n_distinct(table: Table, column: str) -> int:
    """The number of different values in a column."""
    return len(table.coded(column)[1])


def n_pairs(one: np.ndarray, other: np.ndarray) -> int:
    """The number of different pairs of two columns of codes."""
    return len(pd.unique(one.astype(np.int64) * (len(one) + 1) + other))


def mean_run(table: Table, column: str) -> float:
    """For how many rows a column keeps its value, on average."""
    return len(table) / (1 + np.count_nonzero(np.diff(table.coded(column)[0])))


def has_long_runs(table: Table, column: str) -> bool:
    """Whether each value of a column fills one long run of rows, as a log's subjects do."""
    first = table.cells(column)[:SAMPLE]
    if len(first.unique()) > len(first) / LONG_RUN + 1:
        return False
    run = mean_run(table, column)
    return run >= LONG_RUN and round(len(table) / run) == n_distinct(table, column)


def is_constant(table: Table, column: str, rows: RowSets) -> bool:
    """Whether a column never changes within a set of rows."""
    if table.is_numeric(column):  # most columns of numbers show it at once
        values = table.sample([column])[0]
        is_inner = np.diff(rows.of_row[: len(values)]) == 0
        if (np.abs(np.diff(values)[is_inner]) > 0).any():
            return False
    return not len(rows.changes(table.coded(column)[0]))


def rises(table: Table, column: str) -> bool:
    """Whether a column rises from nearly every row to the next."""
    if not table.is_numeric(column):
        return True
    steps = np.diff(table.sample([column])[0])
    return len(steps) > 0 and (steps > 0).mean() > 0.75


def is_clock(table: Table, column: str, rows: RowSets) -> bool:
    """Whether a column rises by about the same step within each set of rows."""
    if not table.is_numeric(column):
        return False
    values = table.sample([column])[0]
    sets = rows.of_row[: len(values)]
    order = np.argsort(sets, kind="stable")
    steps = np.diff(values[order])[np.diff(sets[order]) == 0]
    if len(steps) < FEWEST_ROWS or not (usual := np.median(steps)) > 0:
        return False
    return bool((np.abs(steps / usual - 1) < 0.5).mean() > 0.9)


def holds_stamps(table: Table, column: str) -> bool:
    """Whether a column's cells start like a time of day or a date, and most differ."""
    cells = list(map(str, table.columns[column][:FEWEST_ROWS].to_pylist()))
    are_stamps = all(re.match(r"\d\d?:\d\d|\d+([-/.])\d\d?\1\d\d", cell) for cell in cells)
    return are_stamps and 2 * len(set(cells)) > len(cells)


def counts_rows(table: Table, columns: list[str]) -> bool:
    """Whether the first of some columns numbers the rows, while the next does not."""
    if len(table) < FEWEST_ROWS or len(columns) < 2 or not all(map(table.is_numeric, columns[:2])):
        return False
    if not is_whole(table, columns[0]):
        return False
    one, two = table.sample(columns[:2], len(table) if len(table) < 10**6 else SAMPLE)
    restarts = np.isin(np.arange(1, len(one)), table.starts)
    counts = [
        (np.diff(np.sort(v)) == 1).all() or ((np.diff(v) == 1) | restarts).all() for v in (one, two)
    ]
    return counts == [True, False] and not restarts.all()


def smoothness(table: Table, columns: list[str]) -> tuple[float, float]:
    """The correlation of neighbouring cells: down the rows, and along them."""
    values = table.sample(columns[:256], 2000)
    values = np.nan_to_num(values, nan=0, posinf=0, neginf=0)
    values -= values.mean(axis=1, keepdims=True)
    spread = np.abs(values).max(axis=1)
    values = values[spread > 0] / spread[spread > 0, np.newaxis]
    if not len(values):
        return 0.0, 0.0
    values /= values.std(axis=1, keepdims=True)
    down = np.median((values[:, 1:] * values[:, :-1]).mean(axis=1))
    along = np.median((values[1:] * values[:-1]).mean(axis=1)) if len(values) > 1 else 0.0
    return float(down), float(along)
