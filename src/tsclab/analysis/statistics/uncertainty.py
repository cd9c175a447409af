"""Standard errors and 95% intervals for one condition's score, and for a mean of several.

A generated condition with replicates has a Monte Carlo error over its draws. Any other has the
error of its test cases alone, which leaves out how the training set might have differed.
"""

from itertools import groupby
from operator import attrgetter

import numpy as np
import pandas as pd

from tsclab.analysis.levels import among
from tsclab.analysis.measures import SIGNED
from tsclab.analysis.statistics.significance import ALPHA, student
from tsclab.evaluation.metrics import METRICS
from tsclab.models.prediction import Prediction
from tsclab.results.run import FoldPrediction, Run

RESULT = ["dataset", "model"]
BLOCKS = 20


def case_errors(run: Run, datasets: pd.Index, metric: str) -> pd.DataFrame:
    """For each result on `datasets`: ``se``, its degrees of freedom ``df``, and ``n`` cases."""
    tested = run.predictions[among(run.predictions["dataset"], datasets)]
    if metric in ("accuracy", "balanced_accuracy", "recall") or tested.empty:
        return _from_cases(tested, by_class=metric != "accuracy")
    groups = tested.drop_duplicates(["dataset", "case"]).set_index("case")
    group_of = dict(list(groups.groupby("dataset", observed=True)["group"]))
    rows = [
        (*result, *_jackknife(list(folds), group_of[result[0]], metric))
        for result, folds in groupby(run.fold_predictions(), attrgetter(*RESULT))
        if result[0] in group_of
    ]
    return pd.DataFrame(rows, columns=[*RESULT, "se", "df", "n"]).set_index(RESULT)


def _jackknife(
    folds: list[FoldPrediction], group_of: pd.Series, metric: str
) -> tuple[float, int, int]:
    """The error of a metric that is no sum over cases, by leaving out each block of groups."""
    cases, truth, predicted = (
        np.concatenate([getattr(fold, part) for fold in folds])
        for part in ("cases", "truth", "predicted")
    )
    given = [fold.scores for fold in folds if fold.scores is not None]
    needs_scores = metric in ("roc_auc", "average_precision") and len(given) == len(folds)
    scores = np.concatenate(given) if needs_scores else None
    group, distinct = pd.factorize(group_of.loc[cases].to_numpy())
    n = min(BLOCKS, len(distinct))
    if n < 2:
        return np.nan, 0, n
    block = np.random.default_rng(0).permutation(len(distinct))[group] % n
    values = [
        METRICS[metric](
            truth[kept],
            Prediction(predicted[kept])
            if scores is None
            else Prediction(predicted[kept], scores[kept], "probabilities"),
        )
        for kept in (block != left_out for left_out in range(n))
    ]
    return float(np.std(values) * np.sqrt(n - 1)), n - 1, len(distinct)


def _from_cases(tested: pd.DataFrame, by_class: bool) -> pd.DataFrame:
    """The error of a mean of hits, in which each group of cases counts as one observation."""
    hit = tested["truth"] == tested["predicted"]
    result = [tested[key] for key in RESULT]
    strata = hit.groupby([*result, tested["truth"]] if by_class else result, observed=True)
    weight = 1 / strata.transform("size")
    weight /= weight.groupby(result, observed=True).transform("sum")
    influence = weight * (hit - strata.transform("mean"))
    of_groups = influence.groupby([*result, tested["group"]], observed=True).sum()
    squares = (of_groups**2).groupby(level=RESULT, observed=True)
    n = squares.size()
    return pd.DataFrame({"se": np.sqrt(squares.sum() * n / (n - 1)), "df": n - 1, "n": n})


def estimate(results: pd.DataFrame, by: list[str], metric: str, per: str) -> pd.DataFrame:
    """The mean ``value`` of `results` for each `by`, with ``se``, ``low`` and ``high``.

    `results` is laid out as `Analysis.results`. Each value of the column `per` gets the same
    weight. Conditions are independent, but for those of one file, whose errors add up in full.
    """
    share = 1 / results.groupby([*by, per], observed=True)["value"].transform("size")
    total = share.groupby([results[key] for key in by], observed=True).transform("sum")
    cells = _conditions(results.assign(weight=share / total), by)
    weighted = ["value", "chance", "ceiling", "se"]
    cells[weighted] = cells[weighted].mul(cells["weight"], axis=0)
    blocks = cells.groupby([*by, "block"], observed=True).agg(
        se=("se", "sum"), df=("df", "min"), n=("n", "max")
    )
    variance = blocks["se"] ** 2
    blocks = blocks.assign(variance=variance, spread=variance**2 / blocks["df"])
    sums = blocks.groupby(level=by, observed=True).sum()
    points = cells.groupby(by, observed=True)
    table = points[weighted].sum()
    table["se"] = np.sqrt(sums["variance"])
    table = table.where(points[weighted].count().eq(points.size(), axis=0))
    table["df"] = (sums["variance"] ** 2 / sums["spread"]).fillna(sums["df"])  # Satterthwaite
    table["conditions"] = points.size()
    bounds = _interval(table, sums["n"], points["replicated"].all(), -1 if metric in SIGNED else 0)
    return table.assign(low=bounds[0], high=bounds[1]).reset_index()


def _conditions(results: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """A row per condition: its mean over replicates, with the error that applies to it."""
    grouped = results.groupby([*by, "block", "condition"], observed=True)
    cells = grouped[["value", "chance", "ceiling", "se", "df", "n"]].mean()
    cells["weight"], draws = grouped["weight"].sum(), grouped.size()
    cells["replicated"] = replicated = grouped["generated"].all() & (draws > 1)
    cells["se"] = cells["se"].mask(replicated, grouped["value"].sem())
    cells["df"] = cells["df"].mask(replicated, draws - 1)
    return cells.reset_index()


def _interval(
    table: pd.DataFrame, n_cases: pd.Series, replicated: pd.Series, floor: int
) -> tuple[pd.Series, pd.Series]:
    """Student's interval over draws. Over cases, Wilson's, which holds near a perfect score."""
    t = student(ALPHA / 2, table["df"])
    p, se = (table["value"] - floor) / (1 - floor), table["se"] / (1 - floor)
    p = p.clip(0, 1)
    n = (p * (1 - p) / se**2).mask(se < 1e-9, n_cases)
    pull = (t**2 / n).mask(replicated, 0)
    centre = (p + pull / 2) / (1 + pull)
    margin = (np.sqrt(pull * p * (1 - p) + pull**2 / 4) / (1 + pull)).mask(replicated, t * se)
    low, high = ((centre + side * margin).clip(0, 1) * (1 - floor) + floor for side in (-1, 1))
    return low, high
