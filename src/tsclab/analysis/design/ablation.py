"""A model's parameters as factors: each setting against the reference, on the same data."""

from typing import NamedTuple

import pandas as pd

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.levels import among
from tsclab.analysis.measures import direction
from tsclab.analysis.overview import Analysis, once, paired
from tsclab.analysis.statistics.intervals import differences
from tsclab.analysis.statistics.significance import ALPHA, holm, signed_rank_p, signed_rank_sum
from tsclab.evaluation.metrics import METRICS


class Ablation(NamedTuple):
    """The settings of one model, by name, the `reference` first.

    `parameters` has their levels. `effects` has each one's mean score and ``fit_seconds``, its
    ``difference`` from the reference with the 95% interval ``low`` to ``high``, and the
    ``verdict``. With several independent datasets, it also has ``wins``, ``ties``, ``losses`` and
    ``p_holm``.
    """

    reference: str
    parameters: pd.DataFrame
    effects: pd.DataFrame
    n_samples: int

    @property
    def can_separate(self) -> bool:
        """Whether a setting that is better throughout could be shown to be."""
        n_tests = len(self.effects) - 1
        return self.n_samples == 1 or 2 * n_tests * 0.5**self.n_samples < ALPHA

    def table(self) -> pd.DataFrame:
        """Both, for a reader. A parameter that is named like a column gets a prefix."""
        taken = {"model", "metric", *self.effects}
        named = self.parameters.rename(columns=lambda n: f"parameter_{n}" if n in taken else n)
        return named.join(self.effects).rename_axis("model").reset_index()


@once
def ablations(analysis: Analysis) -> list[Ablation]:
    """Each ablation whose reference, and some other setting, have results on the ranked data."""
    variants, found = analysis.run.ablations, []
    scored = analysis.scored[~among(analysis.scored["dataset"], analysis.stressed)]
    samples = analysis.datasets["sample"]
    for reference in dict.fromkeys(variant["reference"] for variant in variants):
        levels = {v["model"]: v["parameters"] for v in variants if v["reference"] == reference}
        rows = scored[scored["model"].isin(levels)]
        if reference not in set(rows["model"]):
            continue
        comparison = Comparison.of(rows, analysis.metric, ["dataset"], samples)
        models = [model for model in levels if model in comparison.models]
        if models[0] != reference or len(models) < 2:
            continue
        rows = rows[among(rows["dataset"], comparison.datasets)]
        by_sample = rows.groupby(["model", rows["dataset"].map(samples)])
        means = by_sample[[analysis.metric, "fit_seconds"]].mean().groupby("model").mean()
        tests = (_over_samples if comparison.testable else _over_cases)(
            analysis, comparison, models
        )
        effects = means.loc[models].join(tests).fillna({"difference": 0, "verdict": "reference"})
        parameters = pd.DataFrame([levels[model] for model in models], models, dtype=object)
        found.append(Ablation(reference, parameters, effects, len(comparison.scores)))
    return found


def _over_samples(analysis: Analysis, comparison: Comparison, models: list[str]) -> pd.DataFrame:
    """Wilcoxon's tests, with Holm's correction for the comparisons with the reference alone."""
    reference, *others = models
    table = pd.DataFrame([comparison.versus(model, reference) for model in others], others)
    leads = pd.Series({model: comparison.leads(model, reference) for model in others})
    table["p_holm"] = holm(leads.map(signed_rank_p).to_numpy(float))
    table["verdict"] = _verdicts(leads.map(signed_rank_sum), table["p_holm"] < ALPHA)
    return table.astype(dict.fromkeys(["wins", "ties", "losses"], "Int64"))


def _over_cases(analysis: Analysis, comparison: Comparison, models: list[str]) -> pd.DataFrame:
    """One sample gives no test over datasets, but its cases give an interval."""
    results = analysis.results[among(analysis.results["dataset"], comparison.datasets)]
    reference = results[results["model"] == models[0]]
    pairs = paired(results[results["model"].isin(models[1:])], reference, on=["dataset"])
    leads = differences(pairs, ["model"], METRICS[analysis.metric], within=[]).set_index("model")
    signed = direction(analysis.metric) * leads[["value", "low", "high"]]
    ends = signed[["low", "high"]]
    return pd.DataFrame(
        {"difference": signed["value"], "low": ends.min(axis=1), "high": ends.max(axis=1)}
        | {"verdict": _verdicts(leads["value"], leads["low"] * leads["high"] > 0)}
    )


def _verdicts(lead: pd.Series, differs: pd.Series) -> pd.Series:
    return (lead > 0).map({True: "better", False: "worse"}).where(differs, "undecided")
