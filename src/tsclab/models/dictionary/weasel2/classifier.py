"""WEASEL 2, with the words and the ridge of aeon's WEASEL_V2.

Schäfer and Leser, "WEASEL 2.0: a random dilated dictionary transform for fast, accurate and
memory constrained time series classification", Machine Learning 112, 2023.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tsclab.models.base import Cost, require_count, require_flag
from tsclab.models.clock import Clock
from tsclab.models.dictionary.weasel2.words import (
    N_WORDS,
    PADDING,
    Alphabets,
    Member,
    as_lines,
    count_words,
)
from tsclab.models.ridge.classifier import ridge_cost
from tsclab.models.ridge.features import ColumnScaling, Features
from tsclab.models.ridge.model import RidgeAlgorithm, RidgeEstimator, RidgeModel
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
        kept = choose_words(counts, y[sample], max(1, 2 * chosen.max_feature_count // len(members)))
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

    def fit(self, X: np.ndarray, rows: np.ndarray, y: np.ndarray, clock: Clock) -> list[RidgeModel]:
        fitted = super().fit(X, rows, y, clock)
        return [each._replace(transform=each.transform._replace(counted=None)) for each in fitted]


class WEASEL_V2(RidgeEstimator):
    """Counts of Fourier words in random dilated windows, then a ridge classifier.

    It draws 50 to 150 windows, by the size of the data. Each is slid along one channel and along
    its difference, and its 8 Fourier values of highest variance become the bits of a word.

    Parameters
    ----------
    min_window : int, default=4
        The shortest window to draw.
    max_feature_count : int, default=30000
        The most words to keep for the series, and again for their differences.
    rescale : bool, default=True
        Bring each channel to mean 0 and SD 1 over the training cases, so that units do not matter.
    random_state : int, RandomState or None, default=None
    n_jobs : int, default=1
        The number of threads. -1 uses all cores.
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "dictionary"}

    algorithm = Weasel2

    def __init__(
        self,
        min_window: int = 4,
        max_feature_count: int = 30000,
        rescale: bool = True,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.min_window = min_window
        self.max_feature_count = max_feature_count
        self.rescale = rescale
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        require_count("min_window", self.min_window, 3)
        require_count("max_feature_count", self.max_feature_count)
        require_flag("rescale", self.rescale)

    def min_length(self) -> int:
        return self.min_window

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        size, longest = ensemble(*shape)
        counting = n_cases * 2 * size * (n_timepoints + 2 * PADDING) * (3e-9 + 1.2e-10 * longest)
        seconds, peak = 0.0, 0.0
        for setting in settings:
            n_columns = min(2 * size * N_WORDS, 2 * setting.max_feature_count)
            time, memory = ridge_cost(n_cases, n_columns, counting)
            seconds, peak = seconds + time + 6e-4 * size, max(peak, memory)
        counts = 4 * (len(settings) + 1) * min(n_cases, SAMPLE_CASES) * size * N_WORDS
        return Cost(0.0, seconds, 0.0, peak + counts + 32 * n_cases * n_channels * n_timepoints)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"max_feature_count": 1000}
