"""A labelled collection of series."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

Series: TypeAlias = np.ndarray | list[np.ndarray]
"""float64, (n_cases, n_channels, n_timepoints); where lengths differ, a list of
(n_channels, n_timepoints) arrays. NaN is a gap."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Series with their labels.

    Attributes
    ----------
    X : ndarray or list of ndarray
        Shaped (n_cases, n_channels, n_timepoints), or one (n_channels, n_timepoints) array per
        case where lengths differ. NaN marks a gap.
    y : ndarray
        One label per case, as it was written.
    groups : ndarray or None
        The subject of each case. Cases of one subject are never split between training and test.
    is_test : ndarray of bool or None
        The test cases, where the data comes with a split of its own.
    name : str
        What tables and figures call the data.
    notes : tuple of str
        What the reader decided or found odd.
    """

    X: Series
    y: np.ndarray
    groups: np.ndarray | None = None
    is_test: np.ndarray | None = None
    name: str = "data"
    notes: tuple[str, ...] = ()

    @property
    def lengths(self) -> np.ndarray:
        """The number of time points of each case."""
        if isinstance(self.X, np.ndarray):
            return np.full(len(self.X), self.X.shape[2])
        return np.array([case.shape[1] for case in self.X])

    @property
    def shape(self) -> tuple[int, int, int]:
        """Cases, channels, and the time points of the longest case."""
        return len(self.X), len(self.X[0]), int(self.lengths.max())

    @property
    def class_counts(self) -> dict[str, int]:
        """The number of cases of each label, in sorted order."""
        labels, counts = np.unique(self.y, return_counts=True)
        return {str(label): int(n) for label, n in zip(labels, counts, strict=True)}
