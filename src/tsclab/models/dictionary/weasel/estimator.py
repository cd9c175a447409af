"""The WEASEL classifier."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.errors import InputError
from tsclab.models.base import Cost, StagedClassifier, require_count, require_flag
from tsclab.models.dictionary.weasel.gram import MANY_CASES, suits_dense
from tsclab.models.dictionary.weasel.grid import SMALLEST_WINDOW, WeaselGrid, window_sizes

ALPHABET_SIZES = (2, 4, 8, 16, 32)
"""A letter is a leaf of a binary tree, and six letters must fit in 30 bits."""


class WEASEL(StagedClassifier):
    """Counts of Fourier words, then a logistic regression.

    Windows of each size become words of four or six letters, one for each of the Fourier values
    that best separate the classes. The counts of the words and bigrams that pass a chi-squared
    test go into a one-vs-rest logistic regression. Each channel has words of its own.

    Parameters
    ----------
    window_inc : int, default=2
        The step between window sizes, which run from 6 to below 100. Series shorter than 100
        points use every size below their length.
    alphabet_size : {2, 4, 8, 16, 32}, default=4
        The number of bins of each Fourier value.
    bigrams : bool, default=True
        Whether to count pairs of words one window apart as well.
    p_threshold : float, default=0.05
        Words with a larger chi-squared p-value are dropped. 1 keeps them all.
    random_state : int, RandomState instance or None, default=None
        Has no effect: nothing in the fit is left to chance.
    n_jobs : int, default=1
        The number of threads; -1 uses every core.
    rescale : bool, default=True
        Centre a channel whose training mean exceeds its SD, and scale one of extreme size.

    References
    ----------
    Schäfer and Leser, "Fast and Accurate Time Series Classification with WEASEL", CIKM 2017.
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "dictionary"}

    algorithm = WeaselGrid

    def __init__(
        self,
        window_inc: int = 2,
        alphabet_size: int = 4,
        bigrams: bool = True,
        p_threshold: float = 0.05,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
        rescale: bool = True,
    ) -> None:
        self.window_inc = window_inc
        self.alphabet_size = alphabet_size
        self.bigrams = bigrams
        self.p_threshold = p_threshold
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.rescale = rescale
        super().__init__()

    def check_parameters(self) -> None:
        require_flag("rescale", self.rescale)
        require_count("window_inc", self.window_inc)
        if self.alphabet_size not in ALPHABET_SIZES:
            raise InputError(
                f"alphabet_size = {self.alphabet_size!r} is not valid: give one of "
                f"{', '.join(map(str, ALPHABET_SIZES))}."
            )
        require_flag("bigrams", self.bigrams)
        p = self.p_threshold
        if isinstance(p, bool) or not isinstance(p, Real) or not 0 < p <= 1:
            raise InputError(f"p_threshold = {p!r} is not valid: give a number above 0, up to 1.")

    def min_length(self) -> int:
        return SMALLEST_WINDOW + 1

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        n_problems = n_classes if n_classes > 2 else 1

        def n_words(size: int) -> int:
            return n_cases * n_channels * (n_timepoints - size + 1)

        seconds, solving, spelt, counted = 0.0, 0.0, set[int](), set[tuple[int, int]]()
        for setting in settings:
            sizes = window_sizes(n_timepoints, setting.window_inc)
            spelt.update(sizes)
            counted.update((size, setting.alphabet_size) for size in sizes)
            n_entries = sum(map(n_words, sizes)) / 2
            if suits_dense(n_cases, n_entries):
                seconds += 1.7e-10 * n_entries * n_cases + 1e-10 * n_problems * n_cases**3
                solving = max(solving, 40 * n_cases**2)
            else:
                passes = min(n_cases, MANY_CASES) ** 0.5 * math.ceil(n_problems / 4)
                seconds += (5.2e-9 * n_entries + 2.5e-6 * n_cases) * passes
                solving = max(solving, n_cases * (4500 + 150 * n_problems))
        seconds += sum(5.8e-4 * n_channels + 2.2e-8 * n_words(size) for size in spelt)
        seconds += sum(7.9e-9 * math.log2(letters) * n_words(size) for size, letters in counted)
        predict = (
            (4.9e-8 + 7.6e-10 * n_problems) * sum(n_words(size) for size, _ in counted) / n_cases
        )
        per_word = (2 if n_cases < 256 else 4) + 0.1 * n_problems  # its entry, and its weights
        bags = per_word * sum(n_words(size) for size, _ in counted)
        counting = 45 * n_cases * n_timepoints
        return Cost(0.0, seconds, 0, bags + 16 * math.prod(shape) + max(counting, solving), predict)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        as_aeon = {"bigrams": False, "p_threshold": 1.0, "rescale": False}
        return {"window_inc": 4, "alphabet_size": 2} | as_aeon
