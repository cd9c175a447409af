"""WEASEL 2's two stages: a fold draws windows, chooses letters and words, and fits the ridge."""

from typing import NamedTuple

import numpy as np

from tsclab.models.clock import Clock
from tsclab.models.dictionary.weasel2.words import (
    N_WORDS,
    Alphabets,
    Member,
    as_lines,
    count_words,
)
from tsclab.models.ridge.features import ColumnScaling, Features
from tsclab.models.ridge.model import RidgeAlgorithm
from tsclab.models.scaling import Scaling

SAMPLE_CASES = 2048
"""Letters and words are chosen from at most this many training cases."""
BATCH_VALUES = 2**14


class Vocabulary(NamedTuple):
    """What a fold learns before its ridge."""

    scaling: Scaling
    alphabets: Alphabets
    kept: np.ndarray  # columns of `count_words`
    counted: dict[int, np.ndarray] | None  # while fitting, the rows that are counted already


def ensemble(n_cases: int, n_channels: int, n_timepoints: int) -> tuple[int, int]:
    """How many windows to draw, equally many for each channel, and the longest."""
    size, longest = (50, 24) if n_cases < 250 else (100, 44) if n_timepoints < 100 else (150, 84)
    return -(-size // n_channels) * n_channels, min(longest, n_timepoints)


def draw_members(
    shape: tuple[int, int, int], min_window: int, rng: np.random.Generator
) -> list[Member]:
    """Each random window and dilation, for one channel and for its difference."""
    (size, longest), (_, n_channels, n_timepoints) = ensemble(*shape), shape
    windows = rng.integers(min_window, max(longest, min_window) + 1, size)
    dilations = (((n_timepoints - 1) / (windows - 1)) ** rng.random(size)).astype(int)
    by_median = rng.random(size) < 0.5
    return [
        Member(2 * (i % n_channels) + differenced, windows[i], dilations[i], by_median[i])
        for i in range(size)
        for differenced in (0, 1)
    ]


def choose_words(counts: np.ndarray, y: np.ndarray, n_kept: int) -> np.ndarray:
    """The columns of the words that occur: of each member, the `n_kept` of highest chi-squared."""
    totals = counts.sum(axis=0, dtype=np.float64)
    if n_kept >= N_WORDS:
        return np.flatnonzero(totals)
    # Chi-squared is the sum of observed**2 / expected, less the total.
    squares = np.zeros(len(totals))
    for label in np.unique(y):
        squares += np.square(counts[y == label].sum(axis=0, dtype=np.float64)) / np.mean(y == label)
    statistics = np.where(totals > 0, squares / np.maximum(totals, 1) - totals, -np.inf)
    best = np.argsort(-statistics.reshape(-1, N_WORDS), kind="stable")[:, :n_kept]
    columns = np.sort(best + np.arange(0, len(totals), N_WORDS)[:, None], axis=None)
    return columns[totals[columns] > 0]


class Weasel2(RidgeAlgorithm[np.ndarray, Vocabulary]):
    """Folds share nothing: Fourier values take longer to store and read than to compute."""

    penalties = np.logspace(-1, 5, 10)

    @property
    def is_calibrated(self) -> bool:  # type: ignore[override]
        """Words that were chosen by a case's label flatter its leave-one-out score."""
        return all(setting.max_feature_count is None for setting in self.settings)

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        return X

    def learn(self, setting: int, X: np.ndarray, rows: np.ndarray, y: np.ndarray) -> Vocabulary:
        chosen, rng = self.settings[setting], np.random.default_rng(self.seed)
        scaling = Scaling.learn(X[rows]) if chosen.rescale else Scaling.none()
        shape = len(rows), self.n_channels, self.n_timepoints
        members = draw_members(shape, chosen.min_window, rng)
        sample = np.sort(rng.permutation(len(rows))[:SAMPLE_CASES])
        lines = as_lines(scaling(X[rows[sample]]))
        alphabets = Alphabets.learn(members, lines, rng, self.n_threads)
        counts = count_words(alphabets, lines, self.n_threads)
        most = chosen.max_feature_count
        n_kept = N_WORDS if most is None else max(1, 2 * most // len(members))
        kept = choose_words(counts, y[sample], n_kept)
        return Vocabulary(scaling, alphabets, kept, dict(zip(rows[sample], counts, strict=True)))

    def features(self, vocabulary: Vocabulary, X: np.ndarray) -> Features:
        (scaling, alphabets, kept, _), counted = vocabulary, vocabulary.counted or {}

        def read(rows: np.ndarray) -> np.ndarray:
            new = [row for row in rows if row not in counted]
            fresh = iter(count_words(alphabets, as_lines(scaling(X[new]))))
            table = np.empty((len(rows), len(kept)), np.float32)
            for i, row in enumerate(rows):
                table[i] = (counted[row] if row in counted else next(fresh)).take(kept)
            return table

        return Features(read, len(kept), min(max(BATCH_VALUES // self.n_timepoints, 1), 16))

    def scale(self, vocabulary: Vocabulary, table: np.ndarray) -> ColumnScaling:
        return ColumnScaling.centred(table)

    def for_new_cases(self, vocabulary: Vocabulary) -> Vocabulary:
        return vocabulary._replace(counted=None)
