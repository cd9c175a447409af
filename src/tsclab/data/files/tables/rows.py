"""Rows that belong together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsclab.data.files.tables.cells import natural
from tsclab.data.files.tables.columns import narrowed
from tsclab.data.files.tables.table import Table


@dataclass(frozen=True)
class RowSets:
    """The set of each row, such as its case, and the first row of each set."""

    of_row: np.ndarray
    first: np.ndarray

    def __len__(self) -> int:
        return len(self.first)

    @classmethod
    def by(cls, table: Table, columns: Sequence[str]) -> "RowSets":
        """Rows that agree in some columns, numbered in the order of their values."""
        all_codes = [table.codes(column) for column in columns]
        starts = run_starts(len(table), *all_codes)  # most tables have long runs
        sets = np.zeros(len(starts), dtype=np.int64)
        for column, codes in zip(columns, all_codes, strict=True):
            ranks = _ranks(table.coded(column)[1])
            sets = pd.factorize(sets * len(ranks) + ranks[codes[starts]], sort=True)[0]
        first = starts[np.unique(sets, return_index=True)[1]]
        return cls(np.repeat(narrowed(sets), np.diff(starts, append=len(table))), first)

    @classmethod
    def singly(cls, n_rows: int) -> "RowSets":
        """Each row on its own."""
        return cls(np.arange(n_rows), np.arange(n_rows))

    @classmethod
    def runs(cls, n_rows: int, *codes: np.ndarray) -> "RowSets":
        """Neighbouring rows that agree in some codes."""
        first = run_starts(n_rows, *codes)
        sets = narrowed(np.arange(len(first)))
        return cls(np.repeat(sets, np.diff(first, append=n_rows)), first)

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each set."""
        return np.bincount(self.of_row)

    def changes(self, codes: np.ndarray) -> np.ndarray:
        """The rows whose code is not that of their set's first row."""
        return np.flatnonzero(codes != codes[self.first][self.of_row])


def run_starts(n_rows: int, *codes: np.ndarray) -> np.ndarray:
    """The first row, and each at which some code changes."""
    is_start = np.zeros(n_rows, dtype=bool)
    is_start[0] = True
    for column in codes:
        is_start[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(is_start)


def running_count(codes: np.ndarray) -> np.ndarray:
    """For each row, how many before it have its code."""
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()


def _ranks(names: np.ndarray) -> np.ndarray:
    numbers = pd.to_numeric(names, errors="coerce")
    if np.isnan(numbers).any():
        return np.argsort(sorted(range(len(names)), key=lambda i: natural(names[i])))
    return np.argsort(np.lexsort((names, numbers)))
