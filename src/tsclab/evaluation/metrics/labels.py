"""Metrics of the predicted labels.

Averages are macro, one class against the rest, over the classes for which the value is defined.
"""

import math

import numpy as np

from tsclab.evaluation.metrics.base import Metric


def _counts(truth: np.ndarray, predicted: np.ndarray) -> list[np.ndarray]:
    """For each class, the cases that are rightly given to it, belong to it, and are given to it."""
    n_classes = max(truth.max(), predicted.max()) + 1
    kinds = truth[truth == predicted], truth, predicted
    return [np.bincount(codes, minlength=n_classes) for codes in kinds]


def _macro(numerators: np.ndarray, denominators: np.ndarray) -> float:
    defined = denominators > 0
    ratios = numerators[defined] / denominators[defined]
    return ratios.sum() / len(ratios)


def _accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    return np.count_nonzero(truth == predicted) / len(truth)


def _precision(truth: np.ndarray, predicted: np.ndarray) -> float:
    correct, _, claimed = _counts(truth, predicted)
    return _macro(correct, claimed)


def _recall(truth: np.ndarray, predicted: np.ndarray) -> float:
    correct, actual, _ = _counts(truth, predicted)
    return _macro(correct, actual)


def _f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    correct, actual, claimed = _counts(truth, predicted)
    return _macro(2 * correct, actual + claimed)


def _jaccard(truth: np.ndarray, predicted: np.ndarray) -> float:
    correct, actual, claimed = _counts(truth, predicted)
    return _macro(correct, actual + claimed - correct)


def _kappa(truth: np.ndarray, predicted: np.ndarray) -> float:
    correct, actual, claimed = _counts(truth, predicted)
    n, expected = len(truth), int(actual @ claimed)
    return (n * int(correct.sum()) - expected) / (n * n - expected or math.nan)


def _mcc(truth: np.ndarray, predicted: np.ndarray) -> float:
    correct, actual, claimed = _counts(truth, predicted)
    n = len(truth)
    spread = (n * n - int(actual @ actual)) * (n * n - int(claimed @ claimed))
    return (n * int(correct.sum()) - int(actual @ claimed)) / math.sqrt(spread or math.nan)


ACCURACY = Metric(
    "accuracy",
    "accuracy",
    "The share of cases that are right",
    _accuracy,
    chance=lambda _, largest_share: largest_share,
    balanced=False,
)
BALANCED_ACCURACY = Metric(
    "balanced_accuracy", "balanced accuracy", "The mean of the classes' accuracies", _recall
)
PRECISION = Metric("precision", "precision", "How often a predicted class is right", _precision)
RECALL = Metric("recall", "recall", "How often a class is found", _recall)
F1 = Metric("f1", "F1", "The harmonic mean of precision and recall", _f1)
JACCARD = Metric(
    "jaccard",
    "Jaccard index",
    "The overlap of a class with what is predicted as it",
    _jaccard,
    chance=lambda n_classes, _: 1 / (2 * n_classes - 1),
)
_SIGNED: dict = {
    "chance": lambda n_classes, _: 0.0 * n_classes,
    "bounds": (-1, 1),
    "balanced": False,
}
COHEN_KAPPA = Metric("cohen_kappa", "Cohen's kappa", "Agreement beyond chance", _kappa, **_SIGNED)
MCC = Metric("mcc", "Matthews correlation", "How labels and truth correlate", _mcc, **_SIGNED)
