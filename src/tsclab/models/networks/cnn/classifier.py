"""The convolutional network of Zhao et al., as aeon's TimeCNNClassifier builds it.

Zhao, Lu, Chen, Liu and Wu, "Convolutional neural networks for time series classification",
Journal of Systems Engineering and Electronics 28(1), 2017.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import log_expit, softmax

from tsclab.errors import InputError
from tsclab.models.algorithm import Algorithm
from tsclab.models.base import Cost, StagedClassifier, require_count, require_flag
from tsclab.models.clock import Clock
from tsclab.models.kernels import thread_map
from tsclab.models.networks.cnn.network import POOL, Layout
from tsclab.models.networks.cnn.training import POINTS_PER_CALL, Training, infer
from tsclab.models.prediction import Prediction
from tsclab.models.scaling import Scaling

LARGEST_VALUE = 1e32
"""Sums of larger inputs could overflow float32."""


class Trained(NamedTuple):
    """What the series go through first, then each layer's weights and biases."""

    scaling: Scaling
    weights: list[np.ndarray]


class CNN(Algorithm[np.ndarray, list[Trained]]):
    """Settings that differ only in their epochs share a run: fewer are a snapshot of more."""

    @property
    def layout(self) -> Layout:
        return Layout(self.n_channels, self.n_timepoints)

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        return X

    def fit(
        self, prepared: np.ndarray, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> list[Trained]:
        n_classes = int(y.max()) + 1
        trained = {}
        runs = [(int(setting.batch_size), setting.rescale) for setting in self.settings]
        for batch_size, rescale in set(runs):
            waiting = [i for i, run in enumerate(runs) if run == (batch_size, rescale)]
            waiting.sort(key=lambda i: self.settings[i].n_epochs)
            with clock.charge(waiting):
                rng = np.random.default_rng(self.seed)
                network = self.layout.network(n_classes)
                self.layout.initialise(network, rng)
                scaling = Scaling.learn(prepared[rows]) if rescale else Scaling.none()
                inputs = self._inputs(scaling(prepared[rows]))
                training = Training(network, inputs, np.arange(len(rows)), y, batch_size, rng)
            for done, i in enumerate(waiting):
                with clock.charge(waiting[done:]):
                    training.run_until(self.settings[i].n_epochs)
                best = self.layout.network(n_classes)
                best.parameters[:] = training.best
                trained[i] = Trained(scaling, [array.copy() for array in self.layout.weights(best)])
        return [trained[i] for i in sorted(trained)]

    def predict(
        self, fitted: list[Trained], prepared: np.ndarray, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        parts = np.array_split(rows, min(self.n_threads, len(rows)))
        predictions = []
        for i, trained in enumerate(fitted):
            with clock.charge([i]):
                logits = thread_map(partial(self._logits, trained, prepared), parts, self.n_threads)
                # Sigmoids divided by their sum, even where all of them would underflow.
                scores = softmax(log_expit(np.concatenate(logits)), axis=1)
                predictions.append(Prediction.from_probabilities(scores))
        return predictions

    def _logits(self, trained: Trained, prepared: np.ndarray, rows: np.ndarray) -> np.ndarray:
        n_classes = len(trained.weights[-1])
        network = self.layout.network(n_classes)
        for view, array in zip(self.layout.weights(network), trained.weights, strict=True):
            view[...] = array
        logits = np.empty((len(rows), n_classes))
        infer(network, self._inputs(trained.scaling(prepared[rows])), np.arange(len(rows)), logits)
        return logits

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        largest = max(X.max(), -X.min())
        if largest > LARGEST_VALUE:
            raise InputError(
                f"The CNN takes values up to {LARGEST_VALUE:g} in size, and these series "
                f"reach {largest:g}. Rescale them."
            )
        return self.layout.fold(X)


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
        per_series = 2e-7 + n_columns * 1e-9 * (48 + 7 * n_channels + n_classes)
        per_update = 1e-6 + n_columns * n_classes * 3e-9
        by_epochs = sorted(settings, key=lambda s: s.n_epochs)
        longest = {(s.batch_size, s.rescale): s.n_epochs for s in by_epochs}
        fit = sum(
            n * n_cases * (per_series + per_update / size) for (size, _), n in longest.items()
        )
        n_values = n_cases * n_channels * n_timepoints
        orders = 40 * n_cases * min(by_epochs[-1].n_epochs, 1 + POINTS_PER_CALL / n_values)
        peak = 20 * n_values + orders + n_timepoints * (300 + 40 * n_classes)
        return Cost(0.0, fit + 1e-8 * n_values, 0, peak)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_epochs": 10, "batch_size": 4}
