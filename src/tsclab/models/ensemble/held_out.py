"""What a fitted member would have said about training cases, had it been fitted without them."""

from copy import copy
from typing import Any, NamedTuple, Self

import numpy as np

from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.ridge.classifier import sample_of
from tsclab.models.ridge.model import RidgeAlgorithm
from tsclab.models.trees.tiers import ForestAlgorithm

FOREST_FOLDS = 5
"""Each fold's forest has this fraction of the trees, so together they cost less than one."""
FOLDS = 10


class Trial(NamedTuple):
    """The training cases on which members are tried, with their classes and groups.

    A case is `scored` unless its class would leave with its group. Where that holds for nearly
    all classes, groups cannot be respected, and cases stand alone. Whole groups are left out of
    the ridge's sample, since the cost is cubic in the cases.
    """

    cases: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None
    scored: np.ndarray
    n_classes: int

    @classmethod
    def plan(cls, y: np.ndarray, groups: np.ndarray | None) -> Self:
        n_classes = int(y.max()) + 1
        if groups is not None:
            cases = sample_of(y)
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


def fit_member(member: Algorithm, prepared: Any, y: np.ndarray, trial: Trial) -> Any:
    """Fit it on all that is prepared. A ridge leaves out the trial's groups as it goes."""
    rows, clock = np.arange(len(y)), Clock(1)
    if isinstance(member, RidgeAlgorithm):
        return member.fit_with_groups(prepared, rows, y, trial.groups, clock)
    return member.fit(prepared, rows, y, clock)


def held_out(member: Algorithm, fitted: Any, prepared: Any, trial: Trial) -> np.ndarray:
    """The probabilities of the trial's scored cases, given what `fit_member` took and gave."""
    if isinstance(member, RidgeAlgorithm):
        return fitted[0].ridge.held_out[trial.scored]
    return _by_folds(member, prepared, trial)[trial.scored]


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
