"""Fit one model for use."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from tsclab.api.inputs import as_dataset
from tsclab.data.dataset import Dataset
from tsclab.errors import InputError, unknown
from tsclab.evaluation.decision import resolve_metric
from tsclab.evaluation.metrics import METRICS
from tsclab.evaluation.splits import link_cases
from tsclab.machine import usable_cpus
from tsclab.models.base import require_count
from tsclab.shipping.model import FittedModel
from tsclab.shipping.training import train
from tsclab.study.models import ModelGrid, build_model

DEFAULT_MODEL = "auto"
RULES = ("auto", "accuracy", "balanced_accuracy")


def fit(
    X: Any,
    y: Any = None,
    *,
    model: Any = DEFAULT_MODEL,
    groups: Any = None,
    metric: str = "auto",
    use_test: bool = False,
    seed: int = 123,
    jobs: int | None = None,
    **reading: Any,
) -> FittedModel:
    """Fit one model on your data, and calibrate its probabilities.

    Parameters
    ----------
    X, y, groups, **reading
        The data, as in `compare`.
    model : str or estimator, default "auto"
        A built-in name, or an estimator object such as ``RocketClassifier(n_kernels=1000)``.
    metric : {"auto", "accuracy", "balanced_accuracy"}
        As in a study. Under balanced accuracy, a built-in model predicts as if all classes were
        equally frequent.
    use_test : bool, default False
        Where the data comes with test cases, whether to train on them too.
    seed : int, default 123
    jobs : int, optional
        Threads. By default, all cores.

    Returns
    -------
    FittedModel
    """
    if isinstance(y, str):
        raise InputError(f"y takes the labels. Did you mean model={y!r}, or label={y!r}?")
    if metric not in RULES:
        raise unknown("metric", metric, RULES)
    if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
        raise InputError(f"seed = {seed!r} is not valid: give a whole number from 0 to 2**32 - 1.")
    require_count("jobs", jobs := usable_cpus() if jobs is None else jobs)
    grid = one_setting(model)
    data = as_dataset(X, y, groups, {k: v for k, v in reading.items() if v is not None})
    balanced = METRICS[resolve_metric(metric, data.class_counts.values())].balanced
    if data.is_test is None and use_test:
        raise InputError("use_test does not apply: the data comes with no test cases.")
    if data.is_test is not None and not use_test:
        data = subset(data, np.flatnonzero(~data.is_test))
    if len(data.class_counts) < 2:
        raise InputError("The training cases must be of at least two classes.")
    return train(grid, link_cases(data), balanced, int(seed), n_threads=jobs)


def one_setting(model: Any) -> ModelGrid:
    """A name or an estimator object, as a grid."""
    grid = build_model(model, {}) if isinstance(model, str) else build_model("model", model)
    if len(grid.settings) > 1:
        raise InputError("fit takes one setting. To choose among several, use compare.")
    return grid


def subset(data: Dataset, rows: np.ndarray) -> Dataset:
    """Some of the cases, without their split."""
    X = data.X[rows] if isinstance(data.X, np.ndarray) else [data.X[row] for row in rows]
    per_case = {name: getattr(data, name) for name in ("y", "groups", "ids", "places", "links")}
    kept = {name: values[rows] for name, values in per_case.items() if values is not None}
    return replace(data, X=X, is_test=None, **kept)
