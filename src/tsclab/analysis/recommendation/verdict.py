"""Which classifier for one file, how much noise does it bear, and would more cases help?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsclab.analysis.design.curves import Curves, Outcome, breaking_points
from tsclab.analysis.levels import Scope
from tsclab.analysis.measures import COSTS
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.statistics.hits import above_chance_p, best_guess, case_hits, difference
from tsclab.analysis.statistics.significance import ALPHA, DECIMALS, holm
from tsclab.data.corruptions import Corruptions

METRICS = ("accuracy", "balanced_accuracy")
STRESSES = [
    "added_noise",
    "train_fraction",
    "length_fraction",
    "label_noise",
    "outliers",
    "missing",
]
ESTIMATE = ["value", "low", "high"]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Estimates by model, each with ``value``, ``low`` and ``high``.

    `models` has the clean scores, best first. `learners` look at the series, and some are
    `above_chance`. `gain` is what all training cases add to a `fraction` of them.
    """

    metric: str
    chance: float
    cases: pd.DataFrame
    models: pd.DataFrame
    learners: list[str]
    above_chance: list[str]
    behind: pd.DataFrame
    noise: pd.DataFrame
    test_noise: pd.DataFrame
    fraction: float
    gain: pd.DataFrame

    @property
    def recommended(self) -> str | None:
        """The best model that beats chance."""
        return self.above_chance[0] if self.above_chance else None

    @property
    def tied(self) -> list[str]:
        """The other models above chance whose shortfall may be none."""
        return [model for model in self.above_chance[1:] if not self.behind.at[model, "low"] > 0]

    @property
    def cheapest(self) -> str | None:
        """The fastest of the recommended model and those tied with it."""
        contenders = [*self.above_chance[:1], *self.tied]
        return min(contenders, key=lambda model: self.models.at[model, "seconds"], default=None)


@once
def recommend(analysis: Analysis) -> Evidence | None:
    """The verdict on a study of one file; None for any other, or before the clean data has run.

    Models are ranked by the study's metric if that is accuracy, and else by balanced accuracy.
    """
    run = analysis.run
    is_one_file = run.datasets["source"].nunique() == 1 and not run.datasets["generated"].any()
    if not is_one_file or not set(run.factors) <= Corruptions.defaults().keys():
        return None
    metric = run.study["evaluation"]["metric"]
    metric = metric if metric in METRICS else "balanced_accuracy"
    test = StressTest(analysis if analysis.metric == metric else Analysis(run, metric))
    return None if test.clean.empty else _evidence(test)


class StressTest:
    """The datasets of one file: the clean ones, and those that differ from them in one way."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        defaults = Corruptions.defaults()
        recipes = {name: defaults | analysis.run.recipes[name] for name in analysis.design.index}
        self.levels = pd.DataFrame(recipes.values(), list(recipes), list(defaults))
        self.changed = self.levels[STRESSES].ne([defaults[name] for name in STRESSES])
        self.clean = self.levels.index[~self.changed.any(axis=1)]

    def sweep(self, stress: str) -> pd.DataFrame:
        """The levels of the datasets that have this stress and no other."""
        return self.levels[self.changed[stress] & (self.changed.sum(axis=1) == 1)]

    def hits(self, datasets: pd.Index) -> dict[str, pd.DataFrame]:
        """Each model's `case_hits` on some replicates of one condition."""
        predictions = self.analysis.run.predictions
        by_model = predictions[predictions["dataset"].isin(datasets)].groupby(
            "model", observed=True
        )
        return {str(model): case_hits(rows, self.analysis.metric) for model, rows in by_model}


def _evidence(test: StressTest) -> Evidence:
    analysis, hits = test.analysis, test.hits(test.clean)
    chance = max(map(best_guess, hits.values()))
    models = _clean_scores(test)
    chance = max(chance, models["chance"].max())
    learners = [model for model in models.index if model not in analysis.guessers]
    is_crossed = analysis.run.datasets["n_folds"].max() > 1
    p = holm(np.array([above_chance_p(hits[model], chance, is_crossed) for model in learners]))
    above_chance = [model for model, adjusted in zip(learners, p, strict=True) if adjusted < ALPHA]
    # The best is known only afterwards, so any pair of models might have been compared.
    n_pairs = max(len(learners) * (len(learners) - 1) // 2, 1)
    behind = {
        model: difference(hits[above_chance[0]], hits[model], ALPHA / n_pairs)
        for model in (models.index if above_chance else [])
        if model != above_chance[0]
    }
    fraction, gain = _gain(test, {model: hits[model] for model in above_chance})
    return Evidence(
        metric=analysis.metric,
        chance=chance,
        cases=next(iter(hits.values())),
        models=models,
        learners=learners,
        above_chance=above_chance,
        behind=_by_model(behind),
        noise=_tolerance(test, "both", above_chance),
        test_noise=_tolerance(test, "test", above_chance),
        fraction=fraction,
        gain=gain,
    )


def _clean_scores(test: StressTest) -> pd.DataFrame:
    """Each model's estimate and ``seconds`` per fold. The best is first; of equals, the fastest."""
    summary = test.analysis.scored
    clean = summary[summary["dataset"].isin(test.clean)]
    seconds = clean.groupby("model", observed=True)[list(COSTS)].mean().sum(axis=1)
    models = test.analysis.at(pd.DataFrame({"level": 0}, test.clean)).set_index("model")
    models = models.assign(seconds=seconds, rank=-models["value"].round(DECIMALS))
    return models.sort_values(["rank", "seconds"])


def _tolerance(test: StressTest, noise_on: str, models: list[str]) -> pd.DataFrame:
    """The noise at which each model has lost half of its lead, and the most that was tried.

    The value is interpolated. The curve's shape between levels is unknown, so the interval
    reaches out to levels that were tried.
    """
    noisy = test.sweep("added_noise")
    datasets = test.clean.union(noisy.index[noisy["noise_on"] == noise_on])
    levels = test.levels.loc[datasets, "added_noise"].astype(float)
    points = test.analysis.at(pd.DataFrame({"panel": "", "level": levels}))
    along = Curves("added_noise", sorted(set(levels)), points, Scope())
    breaks = breaking_points(along, models).set_index("model").rename(columns={"level": "value"})
    breaks = breaks[(breaks["outcome"] != Outcome.NO_LEAD) & (breaks["to"] > breaks["from"])]
    tried = points.set_index("model")["level"]
    return breaks.assign(
        low=[tried[m][tried[m] <= low].max() for m, low in breaks["low"].items()],
        high=[tried[m][tried[m] >= high].min() for m, high in breaks["high"].items()],
    )


def _gain(test: StressTest, hits: dict[str, pd.DataFrame]) -> tuple[float, pd.DataFrame]:
    """The training fraction nearest to a half, and what each model gains from there to all."""
    fractions = test.sweep("train_fraction")["train_fraction"]
    fraction = min(fractions, key=lambda level: abs(np.log(2 * level)), default=np.nan)
    fewer = test.hits(fractions.index[fractions == fraction])
    gains = {name: difference(hits[name], fewer[name], ALPHA) for name in hits if name in fewer}
    return fraction, _by_model(gains)


def _by_model(estimates: dict[str, tuple[float, float, float]]) -> pd.DataFrame:
    return pd.DataFrame(list(estimates.values()), list(estimates), ESTIMATE, dtype=float)
