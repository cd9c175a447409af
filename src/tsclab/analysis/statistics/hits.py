"""Tests on one file's cases: does a model beat chance, and how far is it from another?

Groups are the independent units. Their spread sets an effective number of cases, which goes into
score and exact methods for proportions. Those stay honest with few cases or no errors, where
resampling the groups gives an interval of no width.

Tango (1998), Equivalence test and confidence interval for the difference in proportions for the
paired-sample design, Statistics in Medicine 17.
"""

import numpy as np
import pandas as pd
from scipy import special

from tsclab.analysis.statistics.significance import student

TINY = 1e-12
DIFFERENCES = np.arange(-10_000, 10_001) / 10_000


def case_hits(tested: pd.DataFrame, metric: str) -> pd.DataFrame:
    """One model's predictions by ``case``: its ``group``, ``truth``, ``weight`` and ``hit``.

    ``hit`` is the share of the case's tests that were right, and its weighted sum is the score:
    the mean over folds or, where a fold lacks a class, that of the pooled folds.
    """
    folds = ["dataset", "fold"]
    n_classes = tested.groupby(folds, observed=True)["truth"].nunique()
    batch = folds if (n_classes == tested["truth"].nunique()).all() else ["dataset"]
    strata = batch if metric == "accuracy" else [*batch, "truth"]
    weight = 1 / tested.groupby(strata, observed=True)["case"].transform("size")
    weight /= weight.sum()
    is_right = tested["truth"].to_numpy() == tested["predicted"].to_numpy()
    by_case = tested.assign(weight=weight, hit=weight * is_right).groupby("case")
    cases = by_case.agg({"group": "first", "truth": "first", "weight": "sum", "hit": "sum"})
    return cases.assign(hit=(cases["hit"] / cases["weight"]).clip(upper=1))


def best_guess(cases: pd.DataFrame) -> float:
    """The score of always naming one class, the best for these cases."""
    return float(cases.groupby("truth", observed=True)["weight"].sum().max())


def above_chance_p(cases: pd.DataFrame, chance: float, cross_validated: bool) -> float:
    """The one-sided binomial p of a score this high from a model that scores `chance`.

    A guess may be the same for a whole group, so cases count for less as far as their groups
    share a label, and as far as they share their hits. In cross-validation each fold also trains
    the others, which up to doubles the variance of scores near chance. The allowance for that
    fades towards a perfect score.
    """
    classes = pd.get_dummies(cases["truth"], dtype=float)
    n = min(_effective_cases(cases, classes), _effective_cases(cases, cases[["hit"]]))
    score = min(float(cases["weight"] @ cases["hit"]), 1)
    if cross_validated and score > chance:
        n /= 1 + (1 - score) / (1 - chance)
    return float(special.betainc(n * score, n * (1 - score) + 1, chance)) if score else 1.0


def difference(one: pd.DataFrame, other: pd.DataFrame, alpha: float) -> tuple[float, float, float]:
    """The lead of `one` over `other` on the cases of both, with Tango's 1 - `alpha` interval."""
    cases = one.assign(hit=one["hit"] - other["hit"]).dropna(subset="hit")
    if cases.empty:
        return np.nan, np.nan, np.nan
    cases["weight"] /= cases["weight"].sum()
    won, lost = (float(cases["weight"] @ (side * cases["hit"]).clip(lower=0)) for side in (1, -1))
    lead, n_groups = won - lost, cases["group"].nunique()
    n = n_groups if cases["hit"].std(ddof=0) < TINY else _effective_cases(cases, cases[["hit"]])
    t = student(alpha / 2, max(n_groups - 1, 1))
    is_plausible = n * (lead - DIFFERENCES) ** 2 <= t**2 * _variance(won, lost, DIFFERENCES)
    plausible = np.append(DIFFERENCES[is_plausible], lead)
    return lead, float(plausible.min()), float(plausible.max())


def _effective_cases(cases: pd.DataFrame, values: pd.DataFrame) -> float:
    """How many independent cases would give the mean of `values` its variance over groups."""
    weight = cases["weight"]
    deviations = values - weight @ values
    of_groups = deviations.mul(weight, axis=0).groupby(cases["group"].to_numpy()).sum().to_numpy()
    of_mean = np.square(of_groups).sum() * len(of_groups) / max(len(of_groups) - 1, 1)
    of_one_case = (weight @ deviations**2).sum()
    at_most = 1 / (weight @ weight)
    return float(at_most if of_mean < TINY**2 else min(at_most, of_one_case / of_mean))


def _variance(won: float, lost: float, lead: np.ndarray) -> np.ndarray:
    """The variance of one case's difference, at the likeliest shares that give each `lead`."""
    b = (2 - won + lost) * lead - won - lost
    likeliest_lost = (np.sqrt(np.maximum(b**2 + 8 * lost * lead * (1 - lead), 0)) - b) / 4
    return 2 * likeliest_lost + lead * (1 - lead)
