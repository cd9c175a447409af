"""The ten metrics, from one confusion matrix and one sort per class.

Averages are macro, one class against the rest, over the classes for which the value is defined.
A value that is defined for no class is NaN. Higher is better for all ten.
"""

import math

import numpy as np

METRICS = (
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "f1",
    "roc_auc",
    "average_precision",
    "jaccard",
    "cohen_kappa",
    "mcc",
)


def measure(
    truth: np.ndarray, predicted: np.ndarray, scores: np.ndarray | None = None
) -> dict[str, float]:
    """Every metric, for class codes and, where there are any, (n_cases, n_classes) scores."""
    values = label_metrics(truth, predicted) | _ranking_metrics(truth, scores)
    return {name: values[name] for name in METRICS}


def label_metrics(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """The eight metrics that need no scores."""
    n, n_classes = len(truth), max(truth.max(), predicted.max()) + 1
    actual = np.bincount(truth, minlength=n_classes)
    claimed = np.bincount(predicted, minlength=n_classes)
    hits = np.bincount(truth[truth == predicted], minlength=n_classes)
    recall = _macro(hits, actual)
    expected = int(actual @ claimed)
    excess = n * int(hits.sum()) - expected
    spread = (n * n - int(actual @ actual)) * (n * n - int(claimed @ claimed))
    return {
        "accuracy": int(hits.sum()) / n,
        "balanced_accuracy": recall,
        "precision": _macro(hits, claimed),
        "recall": recall,
        "f1": _macro(2 * hits, actual + claimed),
        "jaccard": _macro(hits, actual + claimed - hits),
        "cohen_kappa": excess / (n * n - expected) if expected < n * n else math.nan,
        "mcc": excess / math.sqrt(spread) if spread else math.nan,
    }


def _macro(numerators: np.ndarray, denominators: np.ndarray) -> float:
    defined = denominators > 0
    ratios = numerators[defined] / denominators[defined]
    return float(ratios.sum()) / len(ratios)


def _ranking_metrics(truth: np.ndarray, scores: np.ndarray | None) -> dict[str, float]:
    present = np.flatnonzero(np.bincount(truth))
    if scores is None or len(present) < 2:
        return {"roc_auc": math.nan, "average_precision": math.nan}
    auc, precision = np.mean([_against_rest(truth == c, scores[:, c]) for c in present], axis=0)
    return {"roc_auc": float(auc), "average_precision": float(precision)}


def _against_rest(positive: np.ndarray, score: np.ndarray) -> tuple[float, float]:
    """AUC and average precision, from where each positive case ranks among the others."""
    own, rest = np.sort(score[positive]), np.sort(score[~positive])
    beaten, beaten_or_tied = rest.searchsorted(own, "left"), rest.searchsorted(own, "right")
    true_positives = len(own) - own.searchsorted(own, "left")
    precisions = true_positives / (true_positives + len(rest) - beaten)
    auc = (beaten + beaten_or_tied).sum() / (2 * len(own) * len(rest))
    return auc, precisions.sum() / len(own)
