"""The convolutional network of Zhao et al., as aeon's TimeCNNClassifier builds it.

Zhao, Lu, Chen, Liu and Wu, "Convolutional neural networks for time series classification",
Journal of Systems Engineering and Electronics 28(1), 2017.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit, softmax

from tsclab.errors import InputError
from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.kernels import thread_map
from tsclab.models.networks.cnn.network import Layout
from tsclab.models.networks.cnn.training import Training, infer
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
