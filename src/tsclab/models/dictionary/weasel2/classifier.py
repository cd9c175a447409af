"""WEASEL 2, with the words and the ridge of aeon's WEASEL_V2.

Schäfer and Leser, "WEASEL 2.0: a random dilated dictionary transform for fast, accurate and
memory constrained time series classification", Machine Learning 112, 2023.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.models.base import Cost, require_count, require_flag
from tsclab.models.dictionary.weasel2.algorithm import SAMPLE_CASES, Weasel2, ensemble
from tsclab.models.dictionary.weasel2.words import (
    N_WORDS,
    PADDING,
)
from tsclab.models.ridge.cost import ridge_cost
from tsclab.models.ridge.estimator import RidgeEstimator


class WEASEL_V2(RidgeEstimator):
    """Counts of Fourier words in random dilated windows, then a ridge classifier.

    It draws 50 to 150 windows, by the size of the data. Each is slid along one channel and along
    its difference, and its 8 Fourier values of highest variance become the bits of a word.

    Parameters
    ----------
    min_window : int, default=4
        The shortest window to draw.
    max_feature_count : int or None, default=None
        The most words to keep for the series, and again for their differences: aeon keeps 30,000.
        They are chosen by the labels, which makes the probabilities too confident in noise.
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
        max_feature_count: int | None = None,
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
        if self.max_feature_count is not None:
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
        counting = size * (2.5e-7 + (n_timepoints + 2 * PADDING) * (1.1e-8 + 2.9e-10 * longest))
        n_words = round(0.8 * size * N_WORDS)  # short windows have fewer, and some never occur
        costs = []
        for setting in settings:
            n_columns = 2 * min(n_words, setting.max_feature_count or n_words)
            ridge = ridge_cost(n_cases, n_columns, n_classes, counting)
            costs.append(ridge.plus(fit_seconds=size * (2.8e-4 + 1.1e-5 * longest)))
        counts = 4 * (len(settings) + 1) * min(n_cases, SAMPLE_CASES) * size * N_WORDS
        return Cost.in_turn(costs).plus(fit_bytes=counts + 32 * n_cases * n_channels * n_timepoints)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"max_feature_count": 1000}
