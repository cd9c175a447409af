"""Every metric, in the order of the results' columns."""

from pkgutil import resolve_name

import numpy as np

from tsclab.evaluation.metrics.base import Metric
from tsclab.models.prediction import Prediction

_OBJECTS = [
    "labels:ACCURACY",
    "labels:BALANCED_ACCURACY",
    "labels:PRECISION",
    "labels:RECALL",
    "labels:F1",
    "ranking:ROC_AUC",
    "ranking:AVERAGE_PRECISION",
    "labels:JACCARD",
    "labels:COHEN_KAPPA",
    "labels:MCC",
    "probabilities:LOG_LOSS",
    "probabilities:BRIER",
]

METRICS: dict[str, Metric] = {
    metric.name: metric for metric in (resolve_name(f"{__package__}.{path}") for path in _OBJECTS)
}
MODULES = {f"{__package__}.{path.partition(':')[0]}" for path in _OBJECTS}


def measure(truth: np.ndarray, prediction: Prediction) -> dict[str, float]:
    """Every metric of one prediction."""
    return {name: metric(truth, prediction) for name, metric in METRICS.items()}
