"""Fit one of a study's settings on all of its data, for use."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from tsclab.data.conform import LengthPolicy, conform, fill_gaps
from tsclab.data.dataset import Dataset, Series
from tsclab.data.descriptors import describe
from tsclab.data.files import as_series
from tsclab.engine.plan import planned
from tsclab.errors import InputError
from tsclab.evaluation.decision import BalancedClassifier
from tsclab.evaluation.metrics import METRICS
from tsclab.models.adapter import lay_out, seeded_clone
from tsclab.models.base import StagedClassifier
from tsclab.results.run import Run
from tsclab.study.dataset_spec import DatasetSpec
from tsclab.study.spec import Study


def refit(run: Run, study: Study, model_name: str) -> Pipeline:
    """A pipeline that brings series to the training shape, and then classifies them with the
    setting that was most often selected on the clean data."""
    clean = run.datasets[run.datasets["clean"]]
    scores = run.scores[run.scores["dataset"].isin(clean["dataset"]) & run.scores["selected"]]
    label = scores.loc[scores["model"] == model_name, "setting"].value_counts(sort=False).idxmax()
    scored = run.models.set_index("model").at[model_name, "implementation"].split()[-1]
    with planned(study) as plan:
        matches = [
            (model, setting)
            for model in plan.models
            for setting in model.settings
            if (model.name, model.kind.__name__, setting.label) == (model_name, scored, label)
        ]
        dataset = plan.datasets[0]
        data = plan.data(dataset)
        if not matches or data is None or not _was_scored(run, clean.iloc[0], dataset, data):
            raise InputError(
                f"The data or the model of the study {study.name!r} is not what these results "
                "were made with. Pass that study, or compare again."
            )
        model, setting = matches[0]
        layout = {
            "shape": data.shape[1:],
            "policy": run.study["evaluation"]["unequal_lengths"],
            "flatten": model.flatten,
            "estimator": setting.estimator,
        }
        estimator = seeded_clone(setting.estimator, run.study["seed"])
        if model.built_in and METRICS[run.study["evaluation"]["metric"]].balanced:
            estimator = BalancedClassifier(estimator)
        steps = [
            ("shape", FunctionTransformer(_shape_series, kw_args=layout)),
            ("model", estimator),
        ]
        return Pipeline(steps).fit(data.X, data.y)


def _was_scored(run: Run, row: pd.Series, dataset: DatasetSpec, data: Dataset) -> bool:
    """Results of format 1 have no key for their cases, but their entropies tell nearly as well."""
    if key := run.source_keys[row["dataset"]]:
        return key == dataset.source.key
    facts = describe(data) | {"n_cases": len(data.y)}
    return np.allclose(row.reindex(list(facts)).astype(float), list(facts.values()), equal_nan=True)


def _shape_series(
    X: Any, shape: tuple[int, int], policy: LengthPolicy, flatten: bool, estimator: Any
) -> Series:
    series = as_series(X)
    if len(series[0]) != shape[0]:
        raise InputError(f"The model takes {shape[0]} channels, and X has {len(series[0])}.")
    if isinstance(estimator, StagedClassifier) and estimator.algorithm.takes_unequal_lengths:
        return fill_gaps(series)
    return lay_out(conform(series, shape[1], policy), estimator, flatten)
