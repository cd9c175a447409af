"""A run seen through one metric: what the ranking, the curves and the findings start from."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.levels import among, combination
from tsclab.analysis.measures import COSTS, chosen_metric
from tsclab.analysis.statistics.errors import RESULT, case_errors, chance_level
from tsclab.analysis.statistics.intervals import differences, estimates
from tsclab.analysis.statistics.leaks import leaks
from tsclab.evaluation.metrics import METRICS
from tsclab.results.run import Run

P = ParamSpec("P")
T = TypeVar("T")


class Analysis:
    """The tables that several analyses share, each computed once.

    A *condition* is one combination of the factors, and a *dataset* one replicate of it. Datasets
    made from the same cases are one *sample*. `metric` is by default the study's own.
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
    def datasets(self) -> pd.DataFrame:
        """The datasets that have a score, by name."""
        datasets = self.run.datasets.set_index("dataset")
        return datasets[among(datasets.index, self.scored["dataset"])]

    @cached_property
    def design(self) -> pd.DataFrame:
        """Their factors."""
        return self.datasets[self.run.factors].infer_objects()

    @cached_property
    def factors(self) -> list[str]:
        """The factors that have two levels or more among the results."""
        return [factor for factor in self.run.factors if self.design[factor].nunique() > 1]

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row per dataset and model, from which every interval is made.

        It has the score's ``value`` and ``error``, the ``chance`` and ``ceiling`` to set it
        against, whether the model ``guesses``, the ``replicate``, and a number each for the
        ``condition`` and the ``sample``.
        """
        datasets, metric = self.datasets, METRICS[self.metric]
        described = datasets[["replicate"]].assign(
            condition=combination(datasets, self.run.factors),
            sample=combination(datasets, ["sample"]),
            ceiling=datasets["ceiling"].astype(float) if self.metric == "accuracy" else np.nan,
        )
        found, rows = case_errors(self.run, metric), self.scored[RESULT]
        errors = [found[result] for result in rows.itertuples(index=False, name=None)]
        return rows.join(described, on="dataset").assign(
            value=self.scored[self.metric],
            error=pd.Series(errors, rows.index, object),
            chance=[chance_level(error.cases, metric) for error in errors],
            guesses=rows["model"].isin(self.guessers),
        )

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
        return Comparison.of(rows, measure, ["dataset"], self._samples)

    @cached_property
    def stressed(self) -> pd.Index:
        """The corrupted copies of samples that also have a clean score, and the copies that only
        some models met. They are not ranked."""
        clean, partial, sample = (self.datasets[name] for name in ("clean", "partial", "sample"))
        corrupted = ~clean & among(sample, sample[clean])
        return self.datasets.index[corrupted | (partial & among(sample, sample[clean & ~partial]))]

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
        keys = [rows["model"], rows["dataset"].map(self._samples)]
        units = rows[[*METRICS, *COSTS]].groupby(keys, observed=True).mean()
        return units.groupby(level="model", observed=True).mean().loc[self.comparison.models]

    def located(self, points: pd.DataFrame) -> pd.DataFrame:
        """The `results` on some datasets, with the columns that `points` has for each."""
        return self.results.join(points, on="dataset", how="inner")

    def at(self, points: pd.DataFrame, jointly: bool = False) -> pd.DataFrame:
        """Each model's `estimates` at each point, given the point of each dataset to use."""
        metric = METRICS[self.metric]
        return estimates(self.located(points), list(points), metric, "condition", jointly)

    def leads(self, points: pd.DataFrame, models: list[str], within: list[str]) -> pd.DataFrame:
        """At each point, the `differences` between each ``model`` and each ``other``."""
        rows = self.located(points)
        pairs = paired(rows[rows["model"].isin(models)], rows, on=["dataset"])
        pairs = pairs[pairs["other"].isin(models) & (pairs["model"] < pairs["other"])]
        one_way = differences(pairs, [*points, "model", "other"], METRICS[self.metric], within)
        swapped = {"model": "other", "other": "model", "low": "high", "high": "low"}
        other_way = one_way.rename(columns=swapped)
        other_way[["value", "low", "high"]] *= -1
        return pd.concat([one_way, other_way], ignore_index=True)

    def gains(self, results: pd.DataFrame, before: pd.DataFrame) -> pd.DataFrame:
        """Each model's `differences` between two conditions of one sample."""
        pairs = paired(results, before, on=["model", "replicate"])
        return differences(pairs, ["model"], METRICS[self.metric], within=["model"])

    @cached_property
    def _samples(self) -> pd.Series:
        return self.run.datasets.set_index("dataset")["sample"]


def paired(results: pd.DataFrame, others: pd.DataFrame, on: list[str]) -> pd.DataFrame:
    """`results`, with the ``other`` model, value and error that match `on` some columns."""
    renamed = others[on].assign(
        other=others["model"], other_value=others["value"], other_error=others["error"]
    )
    return results.merge(renamed, on=on)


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
