"""Metrics of the probabilities themselves. Lower is better.

Chance is the loss of always giving the classes' shares, taking all but the largest as equal.
"""

import math

import numpy as np

from tsclab.evaluation.metrics.base import Metric

_FLOOR = np.finfo(float).eps  # as in scikit-learn, so that one sure mistake is not infinite


def _log_loss(truth: np.ndarray, probabilities: np.ndarray) -> float:
    return -np.log(np.maximum(probabilities[np.arange(len(truth)), truth], _FLOOR)).mean()


def _brier(truth: np.ndarray, probabilities: np.ndarray) -> float:
    is_true = truth[:, None] == np.arange(probabilities.shape[1])
    return ((probabilities - is_true) ** 2).sum(axis=1).mean()


LOG_LOSS = Metric(
    "log_loss",
    "log loss",
    "Minus the log of the probability given to the true class",
    _log_loss,
    chance=lambda k, p: -p * np.log(p) - (1 - p) * np.log(np.maximum(1 - p, _FLOOR) / (k - 1)),
    needs="probabilities",
    higher_is_better=False,
    bounds=(0, math.inf),
    balanced=False,
)
BRIER = Metric(
    "brier",
    "Brier score",
    "The squared error of the probabilities, summed over the classes",
    _brier,
    chance=lambda k, p: 1 - p**2 - (1 - p) ** 2 / (k - 1),
    needs="probabilities",
    higher_is_better=False,
    bounds=(0, 2),
    balanced=False,
)
