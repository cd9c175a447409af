"""One nearest neighbour under dynamic time warping, as aeon's KNeighborsTimeSeriesClassifier.

Sakoe and Chiba, "Dynamic programming algorithm optimization for spoken word recognition", IEEE
Transactions on Acoustics, Speech, and Signal Processing 26, 1978.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.models.base import Cost, StagedClassifier, require_flag, require_share
from tsclab.models.distances.dtw.algorithm import MOST_REMEMBERED, NearestNeighbour


class DTWClassifier(StagedClassifier):
    """The nearest training series under dynamic time warping.

    The cost is the squared difference, and all channels follow one warping path. Series of
    unequal lengths are warped as they are. It gives labels alone: `predict_proba` is 1 for the
    predicted class and 0 for the others.

    Parameters
    ----------
    window : float or None, default=None
        How far apart two matched points may be, as a share of the shorter series, beyond any
        difference in length. None sets no limit, and 0 gives the Euclidean distance.
    rescale : bool, default=True
        Give each channel the same SD in training, so that none prevails through its units.
    random_state : int, RandomState or None, default=None
        Nothing is random.
    n_jobs : int, default=1
        The number of threads that search. -1 uses all cores.
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "distance"}

    algorithm = NearestNeighbour

    def __init__(
        self,
        window: float | None = None,
        rescale: bool = True,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.window = window
        self.rescale = rescale
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        require_flag("rescale", self.rescale)
        if self.window is not None:
            require_share("window", self.window)

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        size, search = n_cases * n_channels * n_timepoints, 0.0
        n_warped = min(n_cases, 16) + n_cases / 2  # in effect: many are given up early
        for setting in settings:
            band = 1 if setting.window is None else min(1, 3 * setting.window)
            per_pair = (1 + n_channels) * n_timepoints * (3.4e-10 + 3.8e-11 * band * n_timepoints)
            search += 1e-5 + 2.7e-8 * n_cases + n_warped * per_pair
        memories = len(settings) * 4 * n_cases**2 * (n_cases <= MOST_REMEMBERED)
        peak = (24 + 4 * len(settings)) * size + n_cases * (1000 + 600 * n_channels)
        packing = 4.1e-9 * size + 1.6e-6 * n_cases
        fit = len(settings) * (2e-4 + 3e-8 * size + packing)
        return Cost(packing, fit, 16 * size + memories, peak, search)
