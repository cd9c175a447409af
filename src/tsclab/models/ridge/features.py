"""A table of features that is computed as it is read, and the scaling of its columns."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeVar

import numpy as np

from tsclab.models.kernels import kernel, thread_map

Result = TypeVar("Result")


class Features(NamedTuple):
    """`read(rows)` gives those rows as a C-ordered float32 table, on the calling thread.

    It is asked for `batch` rows at a time, from several threads at once.
    """

    read: Callable[[np.ndarray], np.ndarray]
    n_columns: int
    batch: int = 16
    stored: np.ndarray | None = None

    @classmethod
    def of(cls, table: np.ndarray) -> Self:
        """Features that are already computed."""
        n_columns = table.shape[1]
        return cls(table.__getitem__, n_columns, max(16, 2**19 // max(n_columns, 1)), table)

    def map(
        self, function: Callable[[slice, np.ndarray], Result], rows: np.ndarray, n_threads: int
    ) -> list[Result]:
        """Call `function` with each batch's place in `rows`, and its features."""
        batches = blocks(len(rows), self.batch)
        return thread_map(lambda part: function(part, self.read(rows[part])), batches, n_threads)

    def table(self, rows: np.ndarray, n_threads: int = 1) -> np.ndarray:
        """The features of all of `rows`, which are not to be changed."""
        if self.stored is not None and np.array_equal(rows, np.arange(len(self.stored))):
            return self.stored
        table = np.empty((len(rows), self.n_columns), np.float32)
        self.map(table.__setitem__, rows, n_threads)
        return table


def blocks(n: int, size: int) -> list[slice]:
    """`range(n)` in slices of `size`."""
    return [slice(start, min(start + size, n)) for start in range(0, n, size)]


class ColumnScaling(NamedTuple):
    """`(value - centres) * factors`, except that a zero in the first `n_sparse` columns stays 0."""

    centres: np.ndarray
    factors: np.ndarray
    n_sparse: int = 0

    @classmethod
    def standard(cls, table: np.ndarray) -> Self:
        """To mean 0 and SD 1, as scikit-learn's `StandardScaler`. A constant becomes 0."""
        means, sds = moments(table)
        return cls(means, 1 / np.where(sds > 0, sds, np.inf))

    @classmethod
    def centred(cls, table: np.ndarray) -> Self:
        """Keep each column's size: the same ridge as with no scaler."""
        return cls(moments(table)[0], np.ones(table.shape[1]))

    def __call__(self, table: np.ndarray, dtype: type, columns: slice = slice(None)) -> np.ndarray:
        """A scaled copy of some columns."""
        first, last, _ = columns.indices(len(self.centres))
        scaled: np.ndarray = np.empty((len(table), last - first), dtype)
        centres, factors = np.array([self.centres[columns], self.factors[columns]], scaled.dtype)
        _scale(table, first, centres, factors, self.n_sparse - first, scaled)
        return scaled


def moments(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and SD. Sums are about the first row, so a constant's SD is exactly 0."""
    sums = np.zeros((2, table.shape[1]))
    _add_changes(table, sums[0], sums[1])
    change, square = sums / len(table)
    return table[0] + change, np.sqrt(np.maximum(square - change**2, 0))


@kernel
def _add_changes(table: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> None:
    for i in range(table.shape[0]):
        for j in range(table.shape[1]):
            change = np.float64(table[i, j]) - table[0, j]
            sums[j] += change
            squares[j] += change * change


@kernel
def _scale(
    table: np.ndarray,
    first: int,
    centres: np.ndarray,
    factors: np.ndarray,
    n_sparse: int,
    scaled: np.ndarray,
) -> None:
    for i in range(len(table)):
        values = table[i, first:]
        for j in range(len(centres)):
            scaled[i, j] = (values[j] - centres[j]) * factors[j]
        for j in range(min(n_sparse, len(centres))):
            scaled[i, j] *= values[j] != 0
