"""All cases end to end, so that series of any length are handled alike."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tsclab.data.dataset import Series

BATCH = 100_000
"""Values worked on at a time: few enough to stay in the processor's cache."""


class Pairs(NamedTuple):
    """Pairs of cases, where `second` is supposed to start `lag` points after `first`."""

    first: np.ndarray
    second: np.ndarray
    lag: np.ndarray

    def take(self, rows: np.ndarray) -> "Pairs":
        return Pairs(self.first[rows], self.second[rows], self.lag[rows])


class Points:
    """`values` has a row per channel. A case lies from its `start`, for its `length`."""

    def __init__(self, X: Series, length: np.ndarray) -> None:
        self.length = length
        self.start = np.cumsum(length) - length
        margin = np.full((len(X[0]), length.max()), np.nan)  # lets any stretch be read at any width
        self.values = np.concatenate([*X, margin], axis=1)

    def shared(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each pair's supposed overlap starts in one case and in the other; its length."""
        into_first, into_second = np.maximum(pairs.lag, 0), np.maximum(-pairs.lag, 0)
        length = np.minimum(
            self.length[pairs.first] - into_first, self.length[pairs.second] - into_second
        )
        return self.start[pairs.first] + into_first, self.start[pairs.second] + into_second, length

    def stretches(self, start: np.ndarray, length: np.ndarray) -> np.ndarray:
        """(channel, stretch, point), with gaps after the end of all but the longest."""
        width = int(length.max())
        stretches = sliding_window_view(self.values, width, axis=1)[:, start]
        stretches[:, np.arange(width) >= length[:, None]] = np.nan
        return stretches

    def batches(self, length: np.ndarray) -> list[np.ndarray]:
        """The rows of `length`, in batches of like length and about `BATCH` values."""
        order = np.argsort(length, kind="stable")
        batch = np.cumsum(length[order]) * len(self.values) // BATCH
        octave = np.log2(length[order]).astype(int)
        return np.split(order, np.flatnonzero(np.diff(batch + octave)) + 1) if len(order) else []
