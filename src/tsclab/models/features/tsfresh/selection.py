"""What is learnt from a training table before the forest: stand-ins for gaps, relevant columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

FALSE_DISCOVERY_RATE = 0.05
_EXACT_UP_TO = 8
"""SciPy's Mann-Whitney test is exact when a group is this small and no values tie."""


@dataclass(frozen=True)
class Imputer:
    """Per column, the finite minimum, median and maximum, which replace -inf, NaN and inf."""

    low: np.ndarray
    middle: np.ndarray
    high: np.ndarray

    @classmethod
    def fit(cls, table: np.ndarray) -> Self:
        """Learn from `table`; a column with no finite value gets zeros."""
        finite = np.isfinite(table)
        ordered = np.where(finite, table, np.inf)
        ordered.sort(axis=0)
        last = finite.sum(axis=0) - 1
        ranks = np.array([0 * last, last // 2, (last + 1) // 2, last])
        low, below, above, high = np.where(last < 0, 0, np.take_along_axis(ordered, ranks, axis=0))
        return cls(low, below / 2 + above / 2, high)

    def __call__(self, table: np.ndarray) -> np.ndarray:
        return np.select(
            [np.isnan(table), table == np.inf, table == -np.inf],
            [self.middle, self.high, self.low],
            default=table,
        )


def relevant_columns(table: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The columns that tell some class from the rest, as `tsfresh.select_features` orders them.

    Two-valued columns get Fisher's exact test and the others Mann-Whitney's. Each class's p-values
    are corrected by Benjamini-Yekutieli. The order is by p-value for the first case's class.
    """
    n_values = 1 + (np.diff(np.sort(table, axis=0), axis=0) != 0).sum(axis=0)
    real, binary = np.flatnonzero(n_values > 2), np.flatnonzero(n_values == 2)
    tested = np.concatenate([real, binary])
    members = y == np.arange(y.max() + 1)[:, None]
    p = np.hstack(
        [
            _mann_whitney(table[:, real], members, untied=n_values[real] == len(y)),
            _fisher(table[:, binary] == table[:, binary].max(axis=0), members),
        ]
    )
    adjusted = stats.false_discovery_control(p, axis=1, method="by")
    relevant = (adjusted <= FALSE_DISCOVERY_RATE).any(axis=0)
    order = p[y[0]].argsort()
    return tested[order[relevant[order]]]


def _mann_whitney(table: np.ndarray, members: np.ndarray, untied: np.ndarray) -> np.ndarray:
    """Two-sided p-values, (n_classes, n_columns), from one ranking that serves every class."""
    n = len(table)
    ranks = stats.rankdata(table, axis=0) - (n + 1) / 2
    sizes = members.sum(axis=1, keepdims=True)
    sd = np.sqrt(sizes * (n - sizes) / (n - 1) * (ranks**2).mean(axis=0))
    p = np.minimum(2 * stats.norm.sf((np.abs(members @ ranks) - 0.5) / sd), 1)
    for label, inside in enumerate(members):
        if untied.any() and min(inside.sum(), n - inside.sum()) <= _EXACT_UP_TO:
            groups = table[inside][:, untied], table[~inside][:, untied]
            p[label, untied] = stats.mannwhitneyu(*groups, method="exact").pvalue
    return p


def _fisher(flags: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Two-sided p-values, (n_classes, n_columns), with one test for each distinct table."""
    counts = [
        np.matmul(group, value, dtype=np.int64)
        for group in (members, ~members)
        for value in (flags, ~flags)
    ]
    tables, inverse = np.unique(np.reshape(counts, (4, -1)).T, axis=0, return_inverse=True)
    p = np.array([stats.fisher_exact(table.reshape(2, 2)).pvalue for table in tables])
    return p[inverse].reshape(len(members), -1)
