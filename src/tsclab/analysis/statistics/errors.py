"""How much one model's score on one dataset owes to the cases that happened to be drawn.

Groups are the independent units, and a case that was tested several times counts once. The
allowances for training were set by simulation, and `benchmarks/calibration.py` checks them.

Bates, Hastie and Tibshirani (2023), Cross-validation: what does it estimate and how well does it
do it? Nadeau and Bengio (2003), Inference for the generalization error.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tsclab.evaluation.metrics import Metric
from tsclab.models.prediction import Prediction
from tsclab.results.run import Run

RESULT = ["dataset", "model"]
HIT_RATES = ("accuracy", "balanced_accuracy", "recall")  # weighted shares of right answers
JACKKNIFE_BLOCKS = 20


class Strata(NamedTuple):
    """A score, scaled to lie from 0 to 1, as a weighted sum of independent proportions."""

    weights: np.ndarray
    rates: np.ndarray
    sizes: np.ndarray

    @property
    def variance(self) -> float:
        return float(self.weights**2 @ (self.rates * (1 - self.rates) / self.sizes))


class TestCases:
    """The tests on one dataset, which are the same for every model. Arrays have a row per test.

    A weighted sum of right answers is the score as the summary has it: the mean over folds or,
    where a fold lacks a class, that of the pooled folds.
    """

    def __init__(self, tests: dict[str, np.ndarray], facts: dict, balanced: bool) -> None:
        self.labels, self.truth = np.unique(tests["truth"], return_inverse=True)
        self.group = np.unique(tests["group"], return_inverse=True)[1]
        _, first, self.case = np.unique(tests["case"], return_index=True, return_inverse=True)
        self.counts = np.bincount(self.truth[first])
        self.n_cases, self.n_groups = len(first), int(self.group.max()) + 1
        self.is_single_split = facts["n_folds"] == 1
        self.n_untested = facts["n_cases"] - self.n_cases

        in_fold = _cross_table(tests["fold"], self.truth)
        sizes = in_fold if balanced else in_fold.sum(axis=1, keepdims=True) + 0 * in_fold
        if len(self.labels) < facts["n_classes"] or not in_fold.all():
            sizes = sizes.sum(axis=0) + 0 * sizes
        self.weight = 1 / sizes[tests["fold"], self.truth]
        self.weight /= self.weight.sum()

        # Where the classes' shares are fixed, by the metric or by a generator, they add no error.
        self.by_class = balanced or facts["generated"]
        is_whole = ((in_fold == 0) | (in_fold == self.counts)).all(axis=0)
        self.is_unlearnable = is_whole & (self.n_untested == 0)
        self.label_clustering, self.df = self._grouping()
        case_weight = np.bincount(self.case, self.weight)
        self.step = case_weight[~self.is_unlearnable[self.truth[first]]].max(initial=0)

        # A model of a rare class rests on few cases, however many of the others test it.
        learnt = self.counts[~self.is_unlearnable]
        rarity = learnt.mean() * (1 / learnt).mean() - 1 if len(learnt) and not balanced else 0
        self.rarity_allowance = rarity / 10

    @property
    def one_more_case(self) -> float:
        """The variance that one more case could add."""
        return float(self.step**2 * self.label_clustering)

    def _grouping(self) -> tuple[float, float]:
        """How many cases count as one if a guess holds for a whole group; degrees of freedom."""
        if self.n_groups == self.n_cases:
            return 1, np.inf

        def scatter(table: np.ndarray) -> float:
            return np.square(table - np.outer(table.sum(axis=1), table.sum(axis=0))).sum()

        of_groups = _cross_table(self.group, self.truth, self.weight)
        of_cases = _cross_table(self.case, self.truth, self.weight)
        is_nested = self.by_class and np.count_nonzero(of_groups) == self.n_groups
        df = min(
            self.n_groups - (len(self.labels) if is_nested else 1),
            1 / np.square(of_groups.sum(axis=1)).sum() - 1,  # fewer, where some groups dominate
        )
        return max(scatter(of_groups) / (scatter(of_cases) or 1), 1), max(df, 1)


@dataclass(frozen=True, eq=False)
class Error:
    """The sampling error of one result.

    `deviations` has what each independent unit adds to the score's error. The units are the same
    for every model, so the error of a difference follows. `variance` and `strata` already hold
    the allowance for cross-validation.
    """

    cases: TestCases
    deviations: np.ndarray
    df: float
    variance: float
    strata: Strata

    def against(self, other: "Error") -> float:
        """The variance of the difference between two methods.

        As in Bonett and Price's interval, each is granted one more case that only it gets right.
        A single split shows one training set and one seed. Others would give another difference,
        which varies about a third as much as it would over that many test cases.
        Results on other units, such as other windows of one recording, count as independent.
        """
        if self.deviations.shape != other.deviations.shape:
            return self.variance + other.variance
        cases, apart = self.cases, self.deviations - other.deviations
        allowance = 1 + cases.n_cases / cases.n_untested / 3 if cases.is_single_split else 1.5
        return (allowance + cases.rarity_allowance) * (apart @ apart + 2 * cases.one_more_case)


def case_errors(run: Run, metric: Metric) -> dict[tuple[str, str], Error]:
    """The error of each dataset's and model's score."""
    table = run.predictions
    columns = {name: table[name].to_numpy() for name in ("fold", "case", "group")}
    columns |= {name: table[name].cat.codes.to_numpy() for name in ("truth", "predicted")}
    rows_of = table.groupby(RESULT, observed=True).indices
    facts = run.datasets.set_index("dataset").to_dict("index")
    values = run.summary.set_index(RESULT)[metric.name].dropna().to_dict()
    if metric.needs == "labels":
        answers: Iterator[tuple[tuple[str, str], np.ndarray, Prediction]] = (
            (result, columns["truth"][rows], Prediction(columns["predicted"][rows]))
            for result, rows in rows_of.items()
        )
    else:
        answers = _scored_answers(run)

    tested: dict[str, TestCases] = {}
    errors = {}
    for result, truth, prediction in (each for each in answers if each[0] in values):
        dataset = result[0]
        if dataset not in tested:
            tests = {name: column[rows_of[result]] for name, column in columns.items()}
            tested[dataset] = TestCases(tests, facts[dataset], metric.balanced)
        if metric.name in HIT_RATES:
            error = _of_hits(tested[dataset], truth == prediction.labels)
        else:
            error = _by_jackknife(tested[dataset], metric, truth, prediction, values[result])
        errors[result] = _with_training(error, metric, values[result])
    return errors


def chance_level(cases: TestCases, metric: Metric) -> float:
    """What a model that ignores the series scores on these cases."""
    return float(metric.chance(len(cases.counts), cases.counts.max() / cases.n_cases))


def _scored_answers(run: Run) -> Iterator[tuple[tuple[str, str], np.ndarray, Prediction]]:
    for result, alike in groupby(run.fold_predictions(), attrgetter(*RESULT)):
        if folds := [fold for fold in alike if fold.scores is not None]:
            parts = zip(*map(attrgetter("truth", "predicted", "scores"), folds), strict=True)
            truth, predicted, scores = map(np.concatenate, parts)
            yield result, truth, Prediction(predicted, scores, folds[0].kind)


def _of_hits(cases: TestCases, is_right: np.ndarray) -> Error:
    """Each stratum is a binomial, of as many independent cases as its groups are worth."""
    stratum = cases.truth if cases.by_class else np.zeros_like(cases.truth)
    weights = np.bincount(stratum, cases.weight)
    rates = (np.bincount(stratum, cases.weight * is_right) / weights).clip(0, 1)
    of_case = np.bincount(cases.case, cases.weight)[cases.case]
    sizes = weights**2 / np.bincount(stratum, cases.weight * of_case)
    if cases.by_class:
        sizes[cases.is_unlearnable & (rates == 0)] = np.inf  # its score is certain
    deviations = np.bincount(cases.group, cases.weight * (is_right - rates[stratum]))
    if cases.n_groups == cases.n_cases:
        design_effect = (cases.n_cases - 1) / max(cases.n_cases - len(weights), 1)
        deviations *= np.sqrt(design_effect)
    else:
        # Without mistakes to show how they cluster, they are taken to follow the labels.
        deviations *= np.sqrt(1 + 1 / cases.df)
        independent = Strata(weights, rates, sizes).variance + cases.step**2
        design_effect = float(deviations @ deviations + cases.one_more_case) / (independent or 1)
    strata = Strata(weights, rates, sizes / max(design_effect, 1))
    return Error(cases, deviations, cases.df, strata.variance, strata)


def _by_jackknife(
    cases: TestCases, metric: Metric, truth: np.ndarray, prediction: Prediction, value: float
) -> Error:
    """Any other metric is measured again without each block of groups, in turn."""
    label_of_group = np.zeros(cases.n_groups)
    label_of_group[cases.group] = cases.truth
    n = min(JACKKNIFE_BLOCKS, cases.n_groups)
    block = (np.argsort(np.argsort(label_of_group, kind="stable")) % n)[cases.group]

    def without(left_out: int) -> float:
        kept = (block != left_out) | (n == 1)
        scores = None if prediction.scores is None else prediction.scores[kept]
        return metric(truth[kept], Prediction(prediction.labels[kept], scores, prediction.kind))

    pooled = metric(truth, prediction)
    shifts = np.nan_to_num(pooled - np.array([without(left_out) for left_out in range(n)]))
    few_groups = 1 + 1 / cases.df  # Wilson's interval shrinks where cases are worth few
    deviations = (shifts - shifts.mean()) * np.sqrt((1 - 1 / n) * few_groups)
    variance = max(deviations @ deviations, cases.one_more_case / 2)
    # On folds with a few cases of a class, a metric of labels is biased; pooled, far less.
    centre = pooled if metric.needs == "labels" else value
    lowest, span = metric.bounds[0], np.ptp(metric.bounds)
    rate, size = np.nan, np.nan
    if np.isfinite(span):
        rate = np.clip((centre - lowest) / span, 0, 1)
        inside = np.clip(rate, cases.step / 2, 1 - cases.step / 2)
        size = inside * (1 - inside) * span**2 / variance if variance else np.inf
    strata = Strata(np.ones(1), np.array([rate]), np.array([size]))
    return Error(cases, deviations, min(max(n - 1, 1), cases.df), variance, strata)


def _with_training(error: Error, metric: Metric, value: float) -> Error:
    """Allow for cross-validation, in which each case also trains the models that test the others.

    That doubles the variance of a score at chance. The effect fades towards a perfect score, but
    slowly, since neighbours that mislead each other make their mistakes in pairs.
    """
    if error.cases.is_single_split:
        return error
    perfect = metric.bounds[metric.higher_is_better]
    shortfall = (perfect - value) / (perfect - chance_level(error.cases, metric) or 1)
    allowance = 1 + np.cbrt(np.clip(np.nan_to_num(shortfall, nan=1), error.cases.step**2, 1))
    allowance += error.cases.rarity_allowance
    strata = error.strata._replace(sizes=error.strata.sizes / allowance)
    return replace(error, variance=error.variance * allowance, strata=strata)


def _cross_table(
    rows: np.ndarray, columns: np.ndarray, weight: np.ndarray | None = None
) -> np.ndarray:
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    cells = np.ravel_multi_index((rows, columns), shape)
    return np.bincount(cells, weight, shape[0] * shape[1]).reshape(shape)
