"""Fit one of a study's settings on all of its data, for use."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tsclab.data.dataset import Dataset
from tsclab.data.descriptors import describe
from tsclab.engine.plan import planned
from tsclab.errors import InputError, unknown
from tsclab.evaluation.metrics import METRICS
from tsclab.machine import usable_cpus
from tsclab.results.run import Run
from tsclab.shipping.model import FittedModel
from tsclab.shipping.training import train
from tsclab.study.dataset_spec import DatasetSpec
from tsclab.study.spec import Study


def refit(run: Run, study: Study, model_name: str) -> FittedModel:
    """The model, in the setting that was most often selected on the clean data."""
    clean = run.datasets[run.datasets["clean"]]
    scores = run.scores[run.scores["dataset"].isin(clean["dataset"]) & run.scores["selected"]]
    if model_name not in set(scores["model"]):
        raise unknown("model", model_name, scores["model"].unique())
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
        evaluation = run.study["evaluation"]
        return train(
            replace(model, settings=(setting,)),
            data,
            METRICS[evaluation["metric"]].balanced,
            run.study["seed"],
            evaluation["unequal_lengths"],
            usable_cpus(),
        )


def _was_scored(run: Run, row: pd.Series, dataset: DatasetSpec, data: Dataset) -> bool:
    """Results of format 1 have no key for their cases, but their entropies tell nearly as well."""
    if key := run.source_keys[row["dataset"]]:
        return key == dataset.source.key
    facts = describe(data) | {"n_cases": len(data.y)}
    return np.allclose(row.reindex(list(facts)).astype(float), list(facts.values()), equal_nan=True)
