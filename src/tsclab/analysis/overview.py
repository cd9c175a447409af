"""A run seen through one metric: what the ranking, the curves and the findings start from."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.levels import among, combination
from tsclab.analysis.measures import COSTS, chance_level, chosen_metric
from tsclab.analysis.statistics.leaks import leaks
from tsclab.analysis.statistics.uncertainty import RESULT, case_errors, estimate
from tsclab.data.corruptions import Corruptions
from tsclab.evaluation.metrics import METRICS
from tsclab.results.run import Run

P, T = ParamSpec("P"), TypeVar("T")


class Analysis:
    """The tables that several analyses share, each computed once.

    A *condition* is one combination of the factors, and a *dataset* one replicate of it.
    `metric` is by default the one by which the study ranks its models.
    """

    def __init__(self, run: Run, metric: str | None = None) -> None:
        self.run = run
        self.metric = chosen_metric(run, metric)
        self.computed: dict[tuple, Any] = {}
        self.shared_noise = bool(run.datasets["shared_noise"].any())
        self.guessers = list(run.models.loc[run.models["guesses"].astype(bool), "model"])

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The rows of the summary in which the metric is defined."""
        return self.run.summary.dropna(subset=self.metric)

    @cached_property
    def models(self) -> list[str]:
        """The models that have a score, in the study's order."""
        found = set(self.scored["model"].unique())
        return [model for model in self.run.models["model"] if model in found]

    @property
    def learners(self) -> list[str]:
        """Those of `models` that look at the series."""
        return [model for model in self.models if model not in self.guessers]

    @cached_property
    def design(self) -> pd.DataFrame:
        """The factors of the datasets that have a score, indexed by dataset."""
        design = self._datasets[self.run.factors].infer_objects()
        return design[among(design.index, self.scored["dataset"])]

    @cached_property
    def factors(self) -> list[str]:
        """The factors that have two levels or more among the results."""
        return [factor for factor in self.run.factors if self.design[factor].nunique() > 1]

    @cached_property
    def replicated(self) -> pd.Series:
        """For each dataset with a score: whether its condition has two finished draws or more."""
        n_scores = self.scored["dataset"].value_counts()
        roles = self._roles.loc[self.design.index]
        draws = roles["generated"] & n_scores[roles.index].eq(len(self.models))
        return draws.groupby(roles["condition"]).transform("sum") > 1

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row per dataset and model: its ``value``, its case error and its `_roles`."""
        values = self.scored[RESULT].assign(value=self.scored[self.metric])
        errors = case_errors(self.run, self.replicated.index[~self.replicated], self.metric)
        return values.join(self._roles, on="dataset").merge(errors.reset_index(), "left", RESULT)

    @cached_property
    def comparison(self) -> Comparison:
        """The models compared by the metric."""
        return self.compare(self.metric)

    @cached_property
    def leaks(self) -> pd.DataFrame:
        """The results that no honest evaluation gives."""
        return leaks(self.run)

    def compare(self, measure: str) -> Comparison:
        """The models compared by any metric or cost."""
        summary = self.run.summary
        rows = summary[~among(summary["dataset"], self.stressed)]
        return Comparison.of(rows, measure, ["dataset"], self._roles["unit"])

    @cached_property
    def stressed(self) -> pd.Index:
        """The corrupted copies of files that also have a score intact. They are not ranked."""
        files = self._datasets.loc[self.design.index, ["source", "generated"]]
        sources = files.loc[~files["generated"].astype(bool), "source"]
        intact = Corruptions.defaults().items()
        recipes = self.run.recipes
        corrupted = pd.Series(
            [
                any(recipes[name].get(key, v) != v for key, v in intact if key != "noise_on")
                for name in sources.index
            ],
            sources.index,
            bool,
        )
        return sources.index[corrupted & sources.isin(sources[~corrupted])]

    def rows_of(self, comparison: Comparison) -> pd.DataFrame:
        """The rows of the summary behind a comparison."""
        rows = self.run.summary
        return rows[
            among(rows["dataset"], comparison.datasets) & rows["model"].isin(comparison.models)
        ]

    @cached_property
    def means(self) -> pd.DataFrame:
        """Every metric and cost of each compared model, weighted as in `comparison`."""
        rows = self.rows_of(self.comparison)
        keys = [rows["model"], rows["dataset"].map(self._roles["unit"])]
        units = rows[[*METRICS, *COSTS]].groupby(keys, observed=True).mean()
        return units.groupby(level="model", observed=True).mean().loc[self.comparison.models]

    def at(self, points: pd.DataFrame) -> pd.DataFrame:
        """Each model's estimate at each point, given the point of each dataset to use.

        A model that lacks one of a point's conditions has no row there.
        """
        by = list(points.columns)
        rows = self.results.join(points, on="dataset", how="inner")
        needed = rows.groupby(by, observed=True)["condition"].nunique().rename("needed")
        table = estimate(rows, [*by, "model"], self.metric, per="condition").join(needed, on=by)
        return table[table["conditions"] == table["needed"]].drop(columns="needed")

    @cached_property
    def _datasets(self) -> pd.DataFrame:
        return self.run.datasets.set_index("dataset")

    @cached_property
    def _roles(self) -> pd.DataFrame:
        """Each dataset's reference scores, and the datasets that it is not independent of.

        All datasets made from one file hold the same cases. They are one ``unit`` of a test,
        and one ``block`` of errors.
        """
        datasets = self._datasets
        generated = datasets["generated"].astype(bool)
        condition = combination(datasets, self.run.factors)
        file = -1 - combination(datasets, ["source"])
        return pd.DataFrame(
            {
                "generated": generated,
                "condition": condition,
                "unit": np.where(generated, np.arange(len(datasets)), file),
                "block": condition.where(generated, file),
                "chance": chance_level(datasets, self.metric),
                "ceiling": datasets["ceiling"].astype(float)
                if self.metric == "accuracy"
                else np.nan,
            }
        )


def once(
    compute: Callable[Concatenate[Analysis, P], T],
) -> Callable[Concatenate[Analysis, P], T]:
    """Keep a function's result with its analysis. Callers share it, so they must not change it."""

    @wraps(compute)
    def kept(analysis: Analysis, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if (key := (compute, *args, *kwargs.items())) not in analysis.computed:
            analysis.computed[key] = compute(analysis, *args, **kwargs)
        return analysis.computed[key]

    return kept
