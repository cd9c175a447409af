"""Honest probabilities from any model's scores, learnt from cases that it was fitted without."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from tsclab.models.prediction import Prediction
from tsclab.models.ridge.calibration import Calibration

FLOORS = (1e-30, 1e-6, 1e-3, 1e-2, 1e-1, 1.0)


class Recalibration(NamedTuple):
    """Platt's method on the logarithm of `floor` plus each probability.

    With a tiny floor that is temperature scaling. A larger one suits a forest's votes, among which
    0 does not mean impossible. The most probable class stays the same.
    """

    floor: float
    calibration: Calibration

    @classmethod
    def learn(cls, probabilities: np.ndarray, y: np.ndarray) -> Self:
        """With the floor under which the true classes `y` are likeliest."""
        trials = [cls(f, Calibration.learn(np.log(probabilities + f), y)) for f in FLOORS]
        of_truth = [trial(probabilities)[np.arange(len(y)), y] for trial in trials]
        return trials[np.log(np.maximum(of_truth, FLOORS[0])).sum(axis=1).argmax()]

    def __call__(self, probabilities: np.ndarray) -> np.ndarray:
        return self.calibration(np.log(probabilities + self.floor))


def as_probabilities(prediction: Prediction, n_classes: int) -> np.ndarray:
    """Scores of any kind as shares that add up to 1, though not yet calibrated."""
    if prediction.scores is None:
        return np.eye(n_classes)[prediction.labels]
    scores = prediction.scores.astype(float)
    return scores if prediction.kind == "probabilities" else softmax(scores, axis=1)
