"""What each measure is called, which way it points, and what guessing scores on it."""

import pandas as pd

from tsclab.errors import unknown
from tsclab.evaluation.metrics import METRICS
from tsclab.results.run import Run

COSTS = ("fit_seconds", "predict_seconds")
SIGNED = ("cohen_kappa", "mcc")  # from -1 to 1; the other metrics start at 0

_TITLES = {
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "jaccard": "Jaccard index",
    "cohen_kappa": "Cohen's kappa",
    "mcc": "Matthews correlation",
    "fit_seconds": "training time",
    "predict_seconds": "prediction time",
}


def title(measure: str) -> str:
    """A measure's name, as it reads inside a sentence."""
    return _TITLES.get(measure, measure.replace("_", " "))


def higher_is_better(measure: str) -> bool:
    """True of the metrics, and not of the costs."""
    return measure not in COSTS


def chosen_metric(run: Run, metric: str | None) -> str:
    """`metric`, or by default the one by which the study ranks its models."""
    metric = metric or run.study["evaluation"]["metric"]
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    return metric


def chance_level(datasets: pd.DataFrame, metric: str) -> pd.Series:
    """What a model that ignores the series scores on each dataset.

    For accuracy it always names the largest class. For the other metrics it guesses in the
    classes' proportions, and for the Jaccard index those are taken as equal.
    """
    k = datasets["n_classes"].astype(float)
    special = {
        "accuracy": datasets["chance"],
        "roc_auc": 0.5,
        "jaccard": 1 / (2 * k - 1),
    } | dict.fromkeys(SIGNED, 0.0)
    return pd.Series(special.get(metric, 1 / k), index=datasets.index, dtype=float)
