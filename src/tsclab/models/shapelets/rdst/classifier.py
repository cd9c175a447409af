"""RDST, with the features and the ridge of aeon's RDSTClassifier.

Guillaume, Vrain and Elloumi, "Random dilated shapelet transform: a new approach for time series
shapelets", International Conference on Pattern Recognition and Artificial Intelligence, 2022.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.models.base import Cost, require_count, require_flag, require_share
from tsclab.models.ridge.cost import ridge_cost
from tsclab.models.ridge.estimator import RidgeEstimator
from tsclab.models.shapelets.rdst.algorithm import RDST
from tsclab.models.shapelets.rdst.sampling import shapelet_length


class RDSTClassifier(RidgeEstimator):
    """Distances to random dilated shapelets, then a ridge classifier.

    A shapelet is 11 evenly spaced points of a training series, in all its channels. It gives three
    features of a series: the least distance to any window, that window's position, and the number
    of windows that are close.

    Parameters
    ----------
    max_shapelets : int, default=10000
        Few or short training series give fewer.
    proba_normalization : float, default=0.8
        The share of shapelets that are compared by shape alone, after z-scoring each window.
    rescale : bool, default=True
        Bring each channel to mean 0 and SD 1 over the training cases, so that units do not matter.
    random_state : int, RandomState or None, default=None
    n_jobs : int, default=1
        The number of threads. -1 uses all cores.
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "shapelet"}

    algorithm = RDST

    def __init__(
        self,
        max_shapelets: int = 10000,
        proba_normalization: float = 0.8,
        rescale: bool = True,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.max_shapelets = max_shapelets
        self.proba_normalization = proba_normalization
        self.rescale = rescale
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        require_count("max_shapelets", self.max_shapelets)
        require_share("proba_normalization", self.proba_normalization)
        require_flag("rescale", self.rescale)

    def min_length(self) -> int:
        return 2

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        n_values = n_channels * shapelet_length(n_timepoints)
        per_shapelet = n_timepoints * (1.4e-10 + 3.4e-11 * n_values)
        costs = []
        for setting in settings:
            n = min(setting.max_shapelets, round(0.7 * n_cases * n_timepoints))
            ridge = ridge_cost(n_cases, 3 * n, n_classes, n * per_shapelet)
            costs.append(ridge.plus(fit_seconds=6.4e-4 + n * (1.8e-6 + 25 * per_shapelet)))
        return Cost.in_turn(costs).plus(fit_bytes=24 * n_cases * n_channels * n_timepoints)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"max_shapelets": 20}
