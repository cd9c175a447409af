"""Metrics of how scores order the cases: a mean over the classes present, each against the rest."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from tsclab.evaluation.metrics.base import Metric


def _against_rest(
    of_class: Callable[[np.ndarray, np.ndarray], float], truth: np.ndarray, scores: np.ndarray
) -> float:
    """`of_class` takes the sorted scores of a class's own cases, and those of the rest."""
    present = np.flatnonzero(np.bincount(truth))
    if len(present) < 2:
        return math.nan
    sides = ((scores[truth == c, c], scores[truth != c, c]) for c in present)
    return sum(of_class(np.sort(own), np.sort(rest)) for own, rest in sides) / len(present)


def _auc(own: np.ndarray, rest: np.ndarray) -> float:
    beaten, beaten_or_tied = rest.searchsorted(own, "left"), rest.searchsorted(own, "right")
    return (beaten + beaten_or_tied).sum() / (2 * len(own) * len(rest))


def _average_precision(own: np.ndarray, rest: np.ndarray) -> float:
    true_positives = len(own) - own.searchsorted(own, "left")
    false_positives = len(rest) - rest.searchsorted(own, "left")
    return (true_positives / (true_positives + false_positives)).sum() / len(own)


ROC_AUC = Metric(
    "roc_auc",
    "ROC AUC",
    "How often a case of a class scores above one of the rest",
    partial(_against_rest, _auc),
    chance=lambda n_classes, _: 0.5 + 0 * n_classes,
    needs="scores",
)
AVERAGE_PRECISION = Metric(
    "average_precision",
    "average precision",
    "The area under the precision-recall curve",
    partial(_against_rest, _average_precision),
    needs="scores",
)
