"""What a fitted member would have said about training cases, had it been fitted without them."""

from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np

from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.ridge.exact import gram_matrix, rounding_level
from tsclab.models.ridge.model import RidgeAlgorithm, RidgeModel
from tsclab.models.trees.tiers import ForestAlgorithm

MOST_GROUPED_CASES = 2000
"""Whole groups are left out of a sample of this size, since the cost is cubic in the cases."""
FOREST_FOLDS = 5
"""Each fold's forest has this fraction of the trees, so together they cost less than one."""
FOLDS = 10


class Trial(NamedTuple):
    """The training cases on which members are tried, with their classes and groups.

    A case is `scored` unless its class would leave with its group. Where that holds for nearly
    all classes, groups cannot be respected, and cases stand alone.
    """

    cases: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None
    scored: np.ndarray
    n_classes: int

    @classmethod
    def plan(cls, y: np.ndarray, groups: np.ndarray | None, seed: int) -> Self:
        n_classes = int(y.max()) + 1
        if groups is not None:
            # Every few cases of each class in each group, so that a sample is like the whole.
            order = np.lexsort((np.random.default_rng(seed).random(len(y)), groups, y))
            places = np.linspace(0, len(y) - 1, min(len(y), MOST_GROUPED_CASES))
            cases = np.sort(order[places.round().astype(int)])
            codes = np.unique(groups[cases], return_inverse=True)[1]
            pairs = np.unique(codes * n_classes + y[cases])
            recurs = np.bincount(pairs % n_classes, minlength=n_classes) > 1
            if recurs.sum() > 1:
                return cls(cases, y[cases], codes, recurs[y[cases]], n_classes)
        return cls(np.arange(len(y)), y, None, np.bincount(y)[y] > 1, n_classes)

    def folds(self, n_folds: int, seed: int) -> np.ndarray:
        """Each case's fold. Groups are dealt in turn, sorted by class, so folds are stratified."""
        groups = np.arange(len(self.y)) if self.groups is None else self.groups
        first = np.unique(groups, return_index=True)[1]
        order = np.lexsort((np.random.default_rng(seed).random(len(first)), self.y[first]))
        return (order.argsort() % n_folds)[groups]


def held_out(member: Algorithm, fitted: Any, prepared: Any, trial: Trial) -> np.ndarray:
    """The probabilities of the trial's scored cases. `prepared` holds the training cases alone."""
    if not isinstance(member, RidgeAlgorithm):
        return _by_folds(member, prepared, trial)[trial.scored]
    [model] = fitted
    if trial.groups is None:
        return model.ridge.held_out[trial.scored]
    scores = scores_without_group(member, model, prepared, trial)
    return model.ridge.calibration(scores[trial.scored])


def scores_without_group(
    member: RidgeAlgorithm, model: RidgeModel, prepared: Any, trial: Trial
) -> np.ndarray:
    """Each case's scores from the ridge on the other groups, with the same features and penalty.

    With G the inverse of XX' + penalty I, leaving out the rows g errs by (G[g, g])^-1 (Gy)[g].
    """
    table = member.features(model.transform, prepared).table(trial.cases, member.n_threads)
    scaling, dtype = model.ridge.scaling, member.dtype
    gram = gram_matrix(lambda part: scaling(table, dtype, part), table.shape, member.n_threads)
    gram[np.diag_indices_from(gram)] += max(model.ridge.penalty, 10 * rounding_level(dtype, gram))
    inverse = np.linalg.inv(gram)
    sums = inverse.sum(axis=0)
    inverse -= np.outer(sums, sums / sums.sum())  # an intercept, with no penalty
    scores = np.where(trial.y[:, None] == np.arange(trial.n_classes), 1.0, -1.0)
    duals = inverse @ scores
    for group in np.unique(np.asarray(trial.groups)):
        rows = np.flatnonzero(trial.groups == group)
        scores[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], duals[rows])
    return scores


def _by_folds(member: Algorithm, prepared: Any, trial: Trial) -> np.ndarray:
    """A fold that leaves a single class to learn from says nothing."""
    setting, clock, n_folds = copy(member.settings[0]), Clock(1), FOLDS
    if isinstance(member, ForestAlgorithm):
        n_folds = FOREST_FOLDS
        setting.n_estimators = -(-setting.n_estimators // n_folds)
    inner = type(member)([setting], (member.n_channels, member.n_timepoints), 0, member.n_threads)
    inner.draw(clock)
    fold = trial.folds(n_folds, member.seed)
    probabilities = np.zeros((len(fold), trial.n_classes))
    for number in np.unique(fold):
        test, inner.seed = fold == number, member.seed ^ int(number + 1)
        seen, y = np.unique(trial.y[~test], return_inverse=True)
        if len(seen) > 1:
            fitted = inner.fit(prepared, trial.cases[~test], y, clock)
            [prediction] = inner.predict(fitted, prepared, trial.cases[test], clock)
            probabilities[np.ix_(test, seen)] = prediction.scores
    return probabilities
