"""95% intervals for mean scores and for paired differences. Every verdict is read off one of them.

Martín Andrés, Álvarez Hernández and Herranz Tejedor (2011), Inferences about a linear combination
of proportions. Tsamardinos, Greasidou and Borboudakis (2018), Bootstrapping the out-of-sample
predictions for efficient and accurate cross-validation.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from tsclab.analysis.statistics.errors import Error, Strata
from tsclab.analysis.statistics.significance import ALPHA, student
from tsclab.evaluation.metrics import Metric

ESTIMATE = ["value", "low", "high"]


def estimates(
    results: pd.DataFrame, by: list[str], metric: Metric, per: str, jointly: bool = False
) -> pd.DataFrame:
    """Each model's mean ``value`` for each `by`, with ``se``, ``low`` and ``high``.

    `results` is laid out as `Analysis.results`, and each value of its column `per` gets the same
    weight. A model that lacks one of them has no row.

    A model is ``above_chance`` if its whole interval is. So that luck passes for skill in only 5%
    of studies, that end of the intervals allows for the number of models at each `by`, or with
    `jointly` at all of them.
    """
    place = _families(results, by)
    own, _ = _codes(place, pd.factorize(results["model"])[0])
    results = results[_n_distinct(own, results[per]) == _n_distinct(place, results[per])]
    errors = results["error"].to_list()
    means = _Means(results, [*by, "model"], per, [error.variance for error in errors])
    table = means.table.assign(chance=means.of("chance"), ceiling=means.of("ceiling"))
    value, sign = table["value"].to_numpy(), 1 if metric.higher_is_better else -1
    lowest, span = metric.bounds[0], np.ptp(metric.bounds)
    point, strata = means.strata(errors)

    def end(side: int, tail: np.ndarray | float) -> np.ndarray:
        t = student(tail, means.df)
        if not np.isfinite(span):
            return (value + side * t * means.se).clip(*metric.bounds)
        towards = strata if side < 0 else strata._replace(rates=1 - strata.rates)
        least = _least_plausible(towards, point, t)
        found = lowest + span * (least if side < 0 else 1 - least)
        return np.minimum(found, value) if side < 0 else np.maximum(found, value)

    def beats_chance(tail: np.ndarray) -> np.ndarray:
        return sign * (end(-sign, tail) - table["chance"].to_numpy()) > 1e-9

    learns = means.of("guesses") == 0
    family = _families(table, [] if jointly else by)
    tail, table["above_chance"] = _holm_tail(beats_chance, learns, family, sides=1)
    worst, best = end(-sign, tail), end(sign, ALPHA / 2)
    return table.assign(low=np.minimum(worst, best), high=np.maximum(worst, best))


def differences(
    pairs: pd.DataFrame, by: list[str], metric: Metric, within: list[str]
) -> pd.DataFrame:
    """For each `by`: how far a model is ahead of another, as ``value``, ``low`` and ``high``.

    `pairs` is laid out as `Analysis.results`, with the ``other_value`` and ``other_error`` of a
    result on the same cases. Two models differ if their interval leaves out 0. The intervals
    allow for the number of comparisons that agree in the columns `within`.
    """
    lead = (pairs["value"] - pairs["other_value"]) * (1 if metric.higher_is_better else -1)
    variances = list(map(Error.against, pairs["error"], pairs["other_error"]))
    means = _Means(pairs.assign(value=lead), by, "condition", variances)
    table, value = means.table, means.table["value"].to_numpy()

    def differs(tail: np.ndarray) -> np.ndarray:
        return abs(value) > student(tail, means.df) * means.se

    every = np.ones(len(table), bool)
    tail, _ = _holm_tail(differs, every, _families(table, within), sides=2)
    margin, most = student(tail, means.df) * means.se, np.ptp(metric.bounds)
    return table.assign(low=(value - margin).clip(-most), high=(value + margin).clip(max=most))


def luck_of_the_best(values: np.ndarray, errors: Sequence[Sequence[Error]]) -> float:
    """How much the highest of several models' `values` owes to being the highest.

    `errors` has a row per replicate and a column per model. This is the bootstrap of Tsamardinos
    et al. in its normal form: noise like that of the scores is added to choose a winner, and
    taken away to score it, which makes the two independent.
    """
    deviations = [np.array([error.deviations for error in row]) for row in errors]
    covariance = np.mean([each @ each.T for each in deviations], axis=0)
    covariance *= 1 if errors[0][0].cases.is_single_split else 1.25
    rng = np.random.default_rng(0)
    noise = rng.multivariate_normal(0 * values, covariance, 4000, "ignore", method="eigh")
    noise = np.concatenate([noise, -noise])
    winners = (values + noise).argmax(axis=1)
    honest = (values - noise)[np.arange(len(noise)), winners].mean()
    return max(float(values.max() - honest), 0)


class _Means:
    """The weighted mean ``value`` of some rows at each point, with its standard error.

    Datasets of one sample hold the same cases, so their errors do not cancel. Samples are
    independent. Where several are replicates, and scatter by more than their cases explain, the
    excess is added, with the few degrees of freedom that it has.
    """

    def __init__(self, rows: pd.DataFrame, by: list[str], per: str, variances: list[float]) -> None:
        self.rows = rows
        self.point = point = _families(rows, by)
        unit, _ = _codes(point, rows[per])
        self.weight = 1 / np.bincount(unit)[unit]
        self.weight /= np.bincount(point, self.weight)[point]

        sample, first = _codes(point, rows["sample"])
        share, at = np.bincount(sample, self.weight), point[first]
        self.within_sample = self.weight / share[sample]

        def of_samples(values: Sequence[float] | pd.Series) -> np.ndarray:
            return np.bincount(sample, self.within_sample * np.asarray(values, float))

        variance = share**2 * of_samples(variances)
        of_cases = np.bincount(at, variance)
        condition = rows["condition"].to_numpy()[first]
        excess, excess_df = _excess(at, condition, share, of_samples(rows["value"]), variance)
        self.explained = 1 - excess / (of_cases + excess + 1e-18)
        self.se = np.sqrt(of_cases + excess)

        # Satterthwaite's degrees of freedom, in reciprocals since they may be infinite.
        inverse_df = of_samples([1 / error.df for error in rows["error"]])
        inverse_df = np.bincount(at, share**4 * inverse_df) / np.bincount(at, share**2) ** 2
        inverse_df = self.explained**2 * inverse_df + (1 - self.explained) / excess_df
        self.df = 1 / inverse_df.clip(1e-9)
        keys = rows[by].iloc[np.unique(point, return_index=True)[1]].reset_index(drop=True)
        self.table = keys.assign(value=self.of("value"), se=self.se)

    def of(self, column: str) -> np.ndarray:
        return np.bincount(self.point, self.weight * self.rows[column].to_numpy(float))

    def strata(self, errors: list[Error]) -> tuple[np.ndarray, Strata]:
        """Every stratum of every row after its point, at a size that gives the mean its `se`."""
        row = np.repeat(np.arange(len(errors)), [len(error.strata.rates) for error in errors])
        weights, rates, sizes = np.hstack([np.empty((3, 0)), *(error.strata for error in errors)])
        kept = (self.within_sample * self.explained.clip(1e-6)[self.point])[row]
        return self.point[row], Strata(weights * self.weight[row], rates, sizes * kept)


def _excess(
    point: np.ndarray,
    condition: np.ndarray,
    share: np.ndarray,
    mean: np.ndarray,
    variance: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """From a row per sample: by how much the scatter of replicates exceeds the `variance` that
    their cases explain at each point, and its degrees of freedom."""
    cell, first = _codes(point, condition)
    n = np.bincount(cell)[cell]
    deviation = share * (mean - np.bincount(cell, mean)[cell] / n)
    unexplained = np.where(n > 1, deviation**2 * n / (n - 1).clip(1) - variance, 0)
    df = np.bincount(point[first], n[first] - 1)
    return np.bincount(point, unexplained).clip(0), df.clip(1)


def _least_plausible(strata: Strata, point: np.ndarray, t: np.ndarray) -> np.ndarray:
    """The lower end of the score interval for each point's strata; of one, it is Wilson's.

    The likeliest rates with a given lower sum follow from one Lagrange multiplier, and the score
    statistic grows with it. Bisection finds where that reaches `t`.
    """
    weights, rates, sizes = strata
    log_multiplier, stride = np.full(len(t), 8.0), 8.0
    for _ in range(30):
        multiplier = np.exp(log_multiplier)
        pull = multiplier[point] * weights / sizes
        likeliest = 2 * rates / (1 + pull + np.sqrt((1 - pull) ** 2 + 4 * pull * (1 - rates)))
        statistic = multiplier * np.bincount(point, weights * (rates - likeliest))
        log_multiplier += np.where(statistic < t**2, stride, -stride)
        stride /= 2
    return np.bincount(point, weights * likeliest)


def _holm_tail(
    holds: Callable[[np.ndarray], np.ndarray], counts: np.ndarray, family: np.ndarray, sides: int
) -> tuple[np.ndarray, np.ndarray]:
    """Holm's step-down for intervals: the tail at which it stops, and the claims that hold there.

    The 5% are shared among the claims of a family that do not hold yet, so where all are clear
    the intervals are plain 95% ones.
    """
    held = np.zeros(len(family), bool)
    while True:
        n_open = np.bincount(family, counts & ~held)[family]
        tail = ALPHA / (sides * n_open).clip(2)
        before, held = held, held | (counts & holds(tail))
        if (held == before).all():
            return tail, held


def _families(table: pd.DataFrame, by: list[str]) -> np.ndarray:
    """A number for each row's values of `by`, in their sorted order."""
    return table.groupby(by, observed=True).ngroup().to_numpy() if by else np.zeros(len(table), int)


def _codes(outer: np.ndarray, inner: np.ndarray | pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A number for each row's pair of codes, and the first row with each number."""
    inner = np.asarray(inner)
    pairs = outer * (inner.max(initial=0) + 1) + inner
    _, first, codes = np.unique(pairs, return_index=True, return_inverse=True)
    return codes, first


def _n_distinct(outer: np.ndarray, inner: pd.Series) -> np.ndarray:
    """For each row, how many `inner` codes go with its `outer` one."""
    return np.bincount(outer[_codes(outer, inner)[1]])[outer]
