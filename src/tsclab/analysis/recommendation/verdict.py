"""Which classifier for one source, what to expect of it, and what would do for less."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from tsclab.analysis.design.curves import Outcome, breaking_points
from tsclab.analysis.measures import COSTS
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.recommendation.stress import stress_curve
from tsclab.analysis.recommendation.variants import clean_datasets, has_one_source, variants
from tsclab.analysis.statistics.errors import RESULT, TestCases
from tsclab.analysis.statistics.intervals import ESTIMATE, luck_of_the_best
from tsclab.analysis.statistics.significance import DECIMALS

NEGLIGIBLE = 0.02
"""A difference in accuracy that is too small to matter."""


class Standing(StrEnum):
    """What the cases show about a model."""

    RECOMMENDED = "recommended"
    AS_GOOD = "as good"
    UNDECIDED = "undecided"
    WORSE = "worse"
    NEAR_CHANCE = "near chance"
    GUESSES = "guesses"


@dataclass(frozen=True, eq=False)
class Recommendation:
    """Estimates by model, each with ``value``, ``low`` and ``high``.

    `models` has the clean scores, best first, with their ``standing``, their ``seconds`` per fold,
    their ``case_seconds`` to predict one case of many, and their ``model_bytes``. `expected` is
    the recommended model's score without the luck of being the best. `analysis` goes by the
    metric that ranks the models here.
    """

    analysis: Analysis
    chance: float
    cases: TestCases
    models: pd.DataFrame
    expected: pd.DataFrame
    behind: pd.DataFrame

    def that_are(self, *standings: Standing) -> list[str]:
        """The models with any of these standings, the best first."""
        return list(self.models.index[self.models["standing"].isin(standings)])

    @property
    def metric(self) -> str:
        return self.analysis.metric

    @property
    def skilled(self) -> list[str]:
        """The models that beat chance, the best first."""
        return list(self.models.index[self.models["above_chance"]])

    @property
    def recommended(self) -> str | None:
        """The best model that beats chance."""
        return next(iter(self.that_are(Standing.RECOMMENDED)), None)

    @property
    def cheapest(self) -> str | None:
        """The fastest of the recommended model and those that are shown to be as good."""
        good = self.that_are(Standing.RECOMMENDED, Standing.AS_GOOD)
        return min(good, key=self.models["seconds"].__getitem__, default=None)

    @property
    def alternative(self) -> str | None:
        """A model that takes at most half the time to predict, or half the room, of the
        recommended one. It is the quickest that is shown to be as good; or else the quickest that
        scored nearly as well; or else the best."""
        if self.recommended is None:
            return None
        models, best = self.models.loc[self.skilled], self.models.loc[self.recommended]
        costs = ["case_seconds", "model_bytes"]
        cheaper = models[(models[costs] <= best[costs].astype(float) / 2).any(axis=1)]
        is_near = cheaper["value"] >= best["value"] - NEGLIGIBLE - 1e-9
        for good in (cheaper["standing"] == Standing.AS_GOOD, is_near):
            if good.any():
                return str(cheaper.loc[good, "case_seconds"].idxmin())
        return next(iter(cheaper.index), None)


@once
def recommend(analysis: Analysis) -> Recommendation | None:
    """The verdict on a study of one source; None for any other, or before the clean data has run.

    Models are ranked by the study's metric if that is accuracy, and else by balanced accuracy.
    """
    run = analysis.run
    if not has_one_source(run):
        return None
    metric = "accuracy" if run.study["evaluation"]["metric"] == "accuracy" else "balanced_accuracy"
    analysis = analysis if analysis.metric == metric else Analysis(run, metric)
    clean = pd.DataFrame({"level": 0}, clean_datasets(analysis))
    if clean.empty:
        return None
    models, results = _clean_scores(analysis, clean), analysis.located(clean)
    skilled = list(models.index[models["above_chance"]])
    leads = analysis.leads(clean, list(models.index), within=[])
    behind = leads[leads["model"].isin(skilled[:1])].set_index("other")
    standing = [_standing(model, analysis, skilled, behind) for model in models.index]
    return Recommendation(
        analysis=analysis,
        chance=models["chance"].max(),
        cases=results["error"].iloc[0].cases,
        models=models.assign(standing=standing),
        expected=_expected(models.drop(analysis.guessers, errors="ignore"), results, skilled),
        behind=behind,
    )


def _clean_scores(analysis: Analysis, clean: pd.DataFrame) -> pd.DataFrame:
    """Each model's estimate and costs. The best is first. Of equals, that is the one with the
    best mean score ``under_faults`` of the test cases, and then the fastest."""
    summary = analysis.scored[analysis.scored["dataset"].isin(clean.index)]
    summary = summary[[*RESULT, *COSTS]].merge(analysis.run.sizes, on=RESULT)
    means = summary.groupby("model", observed=True).mean(numeric_only=True)
    models = analysis.at(clean).set_index("model")
    models = models.assign(
        seconds=means[list(COSTS)].sum(axis=1),
        case_seconds=means["predict_seconds"] / means["n_test"],
        model_bytes=means["model_bytes"],
        rank=-models["value"].round(DECIMALS),
    )
    is_faulty = analysis.datasets["test_only"] & ~analysis.datasets["partial"]
    faulty = analysis.scored[analysis.scored["dataset"].map(is_faulty)]
    under_faults = faulty.groupby("model", observed=True)[analysis.metric].mean().round(DECIMALS)
    models = models.assign(under_faults=under_faults)
    return models.sort_values(["rank", "under_faults", "seconds"], ascending=[True, False, True])


def _standing(model: str, analysis: Analysis, skilled: list[str], behind: pd.DataFrame) -> Standing:
    if model not in skilled:
        return Standing.GUESSES if model in analysis.guessers else Standing.NEAR_CHANCE
    if model == skilled[0]:
        return Standing.RECOMMENDED
    low, high = behind.reindex([model]).iloc[0][["low", "high"]]
    if low > 0:
        return Standing.WORSE
    return Standing.AS_GOOD if high <= NEGLIGIBLE else Standing.UNDECIDED


def _expected(learners: pd.DataFrame, results: pd.DataFrame, skilled: list[str]) -> pd.DataFrame:
    best = learners.loc[skilled[:1], ESTIMATE]
    errors = results.pivot(index="dataset", columns="model", values="error")
    errors = errors[learners.index].dropna()
    if best.empty or errors.empty:
        return best
    luck = luck_of_the_best(learners["value"].to_numpy(), errors.to_numpy().tolist())
    return best.assign(value=np.maximum(best["value"] - luck, best["low"]))


def noise_tolerated(found: Recommendation, test_only: bool) -> pd.DataFrame:
    """The noise at which each model has lost half of its lead, and the most that was tried.

    The value is interpolated. The curve's shape between levels is unknown, so the interval
    reaches out to levels that were tried.
    """
    if (curves := stress_curve(found.analysis, "added_noise", test_only)) is None:
        return pd.DataFrame(columns=ESTIMATE)
    breaks = breaking_points(curves, found.skilled, 1).set_index("model")
    breaks = breaks[(breaks["outcome"] != Outcome.NO_LEAD) & (breaks["to"] > breaks["from"])]
    tried = curves.points.set_index("model")["level"]
    return breaks.assign(
        value=breaks["level"],
        low=[tried[m][tried[m] <= low].max() for m, low in breaks["low"].items()],
        high=[tried[m][tried[m] >= high].min() for m, high in breaks["high"].items()],
    )


def last_gain(found: Recommendation) -> pd.DataFrame:
    """What each model gains from the training fraction nearest to a half, to all."""
    analysis, models = found.analysis, found.skilled
    clean = analysis.located(pd.DataFrame({"level": 0}, clean_datasets(analysis)))
    fewer = [each for each in variants(analysis) if each.changes.keys() == {"train_fraction"}]
    if not fewer or not models:
        return pd.DataFrame(columns=ESTIMATE)
    half = min(fewer, key=lambda variant: abs(np.log(2 * variant.factor("train_fraction"))))
    before = analysis.located(pd.DataFrame({"level": 0}, half.datasets))
    return analysis.gains(clean[clean["model"].isin(models)], before).set_index("model")
