"""How much more data: the learning curve over cases and over subjects, and where each leads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.recommendation.variants import (
    Variant,
    best_covered,
    numbered_results,
    variants,
)
from tsclab.analysis.recommendation.verdict import recommend
from tsclab.analysis.statistics.errors import Error
from tsclab.analysis.statistics.forecast import Forecast
from tsclab.analysis.statistics.intervals import ESTIMATE, estimates
from tsclab.evaluation.metrics import METRICS

TIMES = (2, 4)
FURTHEST = 30
"""A target that so many times the data would not reach is out of reach."""
TRAINING_NOISE = 0.3
"""A score varies with its training set this share as much as it would over so many test cases."""

_COUNTS = {"train_fraction": "n_train", "group_fraction": "n_train_groups"}


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One model's score by the amount of training data.

    Attributes
    ----------
    over_groups : bool
        Whether whole subjects were left out, rather than cases.
    size : int
        The cases or subjects that there are now. Of a given split, only those for training.
    points : DataFrame
        A row per size: ``times`` the present one, that ``size``, whether it is a ``forecast``,
        and the estimate.
    needed : ndarray or None
        How many times the size reaches the study's target, with its interval. Infinite is
        beyond `FURTHEST`.
    limit : ndarray
        The estimate at `FURTHEST`.
    """

    model: str
    over_groups: bool
    size: int
    points: pd.DataFrame
    needed: np.ndarray | None
    limit: np.ndarray

    def at(self, times: float) -> pd.Series:
        """The row of a size."""
        return self.points.set_index("times").loc[times]


@once
def learning_curves(analysis: Analysis) -> list[LearningCurve]:
    """Those that the study has points for, of the best model that met them."""
    if (verdict := recommend(analysis)) is None:
        return []
    analysis, found = verdict.analysis, []
    for factor in _COUNTS:
        fewer = [each for each in variants(analysis) if each.changes.keys() == {factor}]
        if model := best_covered(analysis, fewer, verdict.skilled):
            whole = next(each for each in variants(analysis) if not each.changes)
            fewer.sort(key=lambda variant: variant.factor(factor))
            found.append(_curve(analysis, model, factor, [*fewer, whole]))
    return [curve for curve in found if curve]


def _curve(
    analysis: Analysis, model: str, factor: str, some: list[Variant]
) -> LearningCurve | None:
    run, over_groups = analysis.run, factor == "group_fraction"
    rows = numbered_results(analysis, some, [model]).merge(run.sizes, on=["dataset", "model"])
    whole = rows[rows["number"] == len(some) - 1].iloc[0]
    facts = analysis.datasets.loc[whole["dataset"]]
    # Older results did not count what they trained on.
    shares = rows["number"].map(dict(enumerate(variant.factor(factor) for variant in some)))
    rows["trained"] = rows[_COUNTS[factor]].fillna(shares * (facts["n_cases"] - whole["n_test"]))
    trained = rows.groupby("number")["trained"].mean().drop_duplicates(keep="last")
    if len(trained) < 2:
        return None
    rows = rows[rows["number"].isin(trained.index)]
    measured = estimates(rows, ["number"], METRICS[analysis.metric], "condition")
    times = (trained / trained.iloc[-1]).to_numpy()
    covariance = _covariance(rows, trained.to_numpy(), over_groups)
    scores, now = measured["value"].to_numpy(), measured.iloc[-1]
    forecast = Forecast.fit(times, scores, covariance, (now["low"], now["high"]), whole["chance"])

    is_given = run.study["evaluation"].get("protocol") == "auto" and facts["n_folds"] == 1
    subjects = run.source(whole["dataset"]).subjects
    total = len(subjects.categories) if over_groups and subjects is not None else facts["n_cases"]
    size = round(trained.iloc[-1] if is_given else total)
    values = [*measured[ESTIMATE].to_numpy(), *map(forecast.at, TIMES)]
    points = pd.DataFrame(values, columns=ESTIMATE)
    points.insert(0, "times", [*times, *TIMES])
    points.insert(1, "size", (points["times"] * size).round().astype(int))
    points.insert(2, "forecast", points["times"] > 1)
    target = run.study["evaluation"].get("target")
    needed = None if target is None else forecast.size_for(target, FURTHEST)
    return LearningCurve(model, over_groups, size, points, needed, forecast.at(FURTHEST))


def _covariance(rows: pd.DataFrame, trained: np.ndarray, over_groups: bool) -> np.ndarray:
    """Of the points' errors: from their training sets, and from their test cases as far as those
    treat them otherwise than the last point."""
    errors = rows.pivot(index="replicate", columns="number", values="error").dropna()
    of_each = [_of_replicate(list(row), trained, over_groups) for row in errors.to_numpy()]
    return np.mean(of_each, axis=0) / rows["sample"].nunique()


def _of_replicate(errors: list[Error], trained: np.ndarray, over_groups: bool) -> np.ndarray:
    cases, deviations = errors[-1].cases, np.array([error.deviations for error in errors])
    apart = deviations - deviations[-1]
    rates = np.array([error.strata.weights @ error.strata.rates for error in errors])
    of_one = np.square(deviations).sum(axis=1) * cases.n_groups if over_groups else rates - rates**2
    return apart @ apart.T + np.diag(cases.one_more_case + TRAINING_NOISE * of_one / trained)
