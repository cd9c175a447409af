"""Fit one of a study's settings on all of its data, for use."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from tsclab.data.conform import LengthPolicy, conform
from tsclab.data.files.arrays import as_series
from tsclab.data.files.cases import strip_padding
from tsclab.engine.plan import planned
from tsclab.errors import InputError
from tsclab.models.adapter import lay_out, seeded_clone
from tsclab.study.spec import Study


def refit(study: Study, model_name: str, setting_label: str) -> Pipeline:
    """A pipeline that brings series to the training shape, and then classifies them."""
    with planned(study) as plan:
        matches = [
            (model, setting)
            for model in plan.models
            for setting in model.settings
            if (model.name, setting.label) == (model_name, setting_label)
        ]
        if not matches or len(plan.files) != 1:
            raise InputError(f"The study {study.name!r} is not the one that made these results.")
        (model, setting), (data,) = matches[0], plan.files.values()
        layout = {
            "shape": data.shape[1:],
            "policy": study.evaluation.unequal_lengths,
            "flatten": model.flatten,
            "estimator": setting.estimator,
        }
        steps = [
            ("shape", FunctionTransformer(_shape_series, kw_args=layout)),
            ("model", seeded_clone(setting.estimator, study.seed)),
        ]
        return Pipeline(steps).fit(data.X, data.y)


def _shape_series(
    X: Any, shape: tuple[int, int], policy: LengthPolicy, flatten: bool, estimator: Any
) -> np.ndarray:
    series = strip_padding(as_series(X))
    if len(series[0]) != shape[0]:
        raise InputError(f"The model takes {shape[0]} channels, and X has {len(series[0])}.")
    return lay_out(conform(series, shape[1], policy), estimator, flatten)
