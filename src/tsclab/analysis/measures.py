"""Metrics and costs alike: what each is called, and which way it points."""

from tsclab.errors import unknown
from tsclab.evaluation.metrics import METRICS
from tsclab.results.run import Run

COSTS = {"fit_seconds": "training time", "predict_seconds": "prediction time"}


def title(measure: str) -> str:
    """A measure's name, as it reads inside a sentence."""
    return METRICS[measure].title if measure in METRICS else COSTS[measure]


def direction(measure: str) -> int:
    """1 where higher is better, as it is taken to be for a user's own measure; else -1."""
    is_higher = METRICS[measure].higher_is_better if measure in METRICS else measure not in COSTS
    return 1 if is_higher else -1


def chosen_metric(run: Run, metric: str | None) -> str:
    """`metric`, or by default the one by which the study ranks its models."""
    metric = metric or run.study["evaluation"]["metric"]
    if metric not in METRICS:
        raise unknown("metric", metric, METRICS)
    return metric
