"""The CNN classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from tsclab.models.base import Cost, StagedClassifier, require_count, require_flag
from tsclab.models.networks.cnn.algorithm import CNN
from tsclab.models.networks.cnn.network import POOL, Layout
from tsclab.models.networks.cnn.training import POINTS_PER_CALL


class CNNClassifier(StagedClassifier):
    """A two-layer convolutional network on the series themselves.

    Two rounds of convolution (6 and then 12 filters of width 7), sigmoid and average pooling by 3
    lead to a sigmoid unit per class. Adam minimises the squared error, and the weights kept are
    those that ended the epoch with the lowest training loss.

    Parameters
    ----------
    n_epochs : int, default=2000
        Passes over the training series, reshuffled for each.
    batch_size : int, default=16
        Series per update.
    random_state : int, RandomState or None, default=None
        Seeds the first weights and the shuffling.
    n_jobs : int, default=1
        Threads for prediction. Training is a chain of updates too short to divide.
    rescale : bool, default=True
        Give each channel mean 0 and SD 1 over the training cases. aeon's network does not.
    """

    algorithm = CNN

    def __init__(
        self,
        n_epochs: int = 2000,
        batch_size: int = 16,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
        rescale: bool = True,
    ) -> None:
        self.n_epochs = n_epochs
        self.batch_size = batch_size
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.rescale = rescale
        super().__init__()

    def check_parameters(self) -> None:
        require_flag("rescale", self.rescale)
        require_count("n_epochs", self.n_epochs)
        require_count("batch_size", self.batch_size)

    def min_length(self) -> int:
        return POOL**2

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        n_columns = Layout(n_channels, n_timepoints).n_columns
        per_series = 5.1e-7 + n_columns * (2.5e-7 + 3.9e-8 * n_channels + 1.6e-9 * n_classes)
        per_update = 2.3e-6 + n_columns * n_classes * 6.4e-9
        by_epochs = sorted(settings, key=lambda s: s.n_epochs)
        longest = {(s.batch_size, s.rescale): s.n_epochs for s in by_epochs}
        fit = sum(
            n * n_cases * (per_series + per_update / size) for (size, _), n in longest.items()
        )
        n_values = n_cases * n_channels * n_timepoints
        orders = 40 * n_cases * min(by_epochs[-1].n_epochs, 1 + POINTS_PER_CALL / n_values)
        peak = 20 * n_values + orders + n_timepoints * (300 + 40 * n_classes)
        scaling = 1.6e-8 * n_channels * n_timepoints
        predict = len(settings) * (scaling + per_series / 3)
        return Cost(0.0, fit + n_cases * scaling, 0, peak, predict)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_epochs": 10, "batch_size": 4}
