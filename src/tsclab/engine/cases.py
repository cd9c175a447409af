"""A problem's series, labels and folds, laid out for fitting."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from tsclab.data.corruptions import Corruptions
from tsclab.data.dataset import Dataset, Series
from tsclab.data.recipe import Recipe
from tsclab.evaluation.selection import INNER_FOLDS, VALIDATION_CASES
from tsclab.evaluation.splits import Split, make_folds, stratified_folds
from tsclab.hashing import seeded
from tsclab.study.problem import Problem
from tsclab.study.spec import Evaluation


@dataclass(frozen=True)
class Fold:
    """Rows of `Cases`. `cases` are the test cases' numbers in the dataset.

    Settings are compared on `validation` where the data is generated, and else on `inner` splits
    of the training rows. `inner` is None where they are not compared at all.
    """

    number: int
    train: np.ndarray
    test: np.ndarray
    cases: np.ndarray
    validation: np.ndarray
    inner: list[Split] | None


@dataclass(frozen=True)
class Cases:
    """The training view of every case; then its test view, if its series differ; then any fresh
    validation cases. `y` holds the class codes that a model may learn or choose from, which label
    noise has touched, and `truth` those that it is scored against."""

    X: Series
    lengths: np.ndarray
    y: np.ndarray
    truth: np.ndarray
    classes: list[str]
    groups: np.ndarray | None
    tests: list[np.ndarray]
    test_offset: int
    validation: np.ndarray
    corruptions: Corruptions
    seed: int

    @classmethod
    def of(cls, problem: Problem, data: Dataset, plan: Evaluation) -> Self:
        """Corrupt and split `data`, which is the problem's clean draw or file."""
        origin, corruptions, seed = problem.origin, problem.corruptions, problem.seed
        train, test = corruptions.apply(data, seed)
        views = [train] if test.X is train.X else [train, test]
        first_fresh = len(data.y) * len(views)
        if isinstance(origin, Recipe):
            tests = make_folds(data, plan.protocol, plan.folds, plan.repeats, seed)
            if plan.selection == "validation":
                own_seed = int(seeded(seed, "validation").integers(2**31))
                fresh = origin.draw_validation(VALIDATION_CASES)
                views.append(corruptions.apply(fresh, own_seed)[0])
        else:
            tests = origin.tests
        classes, truth = np.unique(data.y, return_inverse=True)
        y = np.searchsorted(classes, np.concatenate([view.y for view in views]))
        return cls(
            X=_stack([view.X for view in views]),
            lengths=np.concatenate([view.lengths for view in views]),
            y=y,
            truth=truth,
            classes=[str(label) for label in classes],
            groups=None if data.groups is None else np.unique(data.groups, return_inverse=True)[1],
            tests=tests,
            test_offset=first_fresh - len(data.y),
            validation=np.arange(first_fresh, len(y)),
            corruptions=corruptions,
            seed=seed,
        )

    def fold(self, number: int, validate: bool) -> Fold:
        """The rows of one fold, with those that compare settings only if `validate`."""
        train, cases = Split.testing(self.tests[number], len(self.truth))
        train = self.corruptions.thin(train, self.truth, self.seed)
        inner = None
        if validate:
            inner = [] if len(self.validation) else list(self._inner_splits(train))
        return Fold(number, train, cases + self.test_offset, cases, self.validation, inner)

    def series(self, rows: np.ndarray) -> Series:
        """The series of some rows."""
        if len(rows) == len(self.X):
            return self.X
        return self.X[rows] if isinstance(self.X, np.ndarray) else [self.X[row] for row in rows]

    def _inner_splits(self, train: np.ndarray) -> Iterator[Split]:
        groups = None if self.groups is None else self.groups[train]
        shuffler = np.random.RandomState(self.seed)
        for held_out in stratified_folds(self.y[train], groups, INNER_FOLDS, shuffler):
            rest = np.delete(train, held_out)
            if np.ptp(self.y[rest]):
                yield Split(rest, train[held_out])


def _stack(parts: list[Series]) -> Series:
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part, np.ndarray) and part[0].shape == parts[0][0].shape for part in parts):
        return np.concatenate(parts)
    return [series for part in parts for series in part]
