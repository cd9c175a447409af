"""What a fit depends on: series, labels and folds. Several test views may share it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from tsclab.data.corruptions.base import Labels
from tsclab.data.corruptions.combined import Corruptions, channel_sd
from tsclab.data.dataset import Dataset, Series
from tsclab.evaluation.splits import Split, inner_folds, make_folds
from tsclab.evaluation.units import codes
from tsclab.hashing import seeded

if TYPE_CHECKING:
    from tsclab.study.dataset_spec import DatasetSpec
    from tsclab.study.spec import Evaluation

VALIDATION_CASES = 100
"""The size of the fresh draw on which a generator's settings are compared."""


@dataclass(frozen=True)
class Fold:
    """The rows of a `TrainingSet` that one fold learns from.

    Settings are compared on `validation` where the data is generated, and else on `inner` splits
    of the training rows. `inner` is None where they are not compared at all.
    """

    number: int
    train: np.ndarray
    validation: np.ndarray
    inner: list[tuple[np.ndarray, np.ndarray]] | None


class View(NamedTuple):
    """How a training set is tested: the rows of each fold and, unless they are tested as they are
    trained on, the series `X` of some sorted `rows` that include them."""

    tests: list[np.ndarray]
    rows: np.ndarray
    X: Series | None


@dataclass(frozen=True)
class TrainingSet:
    """Every case as a model may learn it, followed by any fresh validation cases.

    `y` holds the class codes that a model may learn or choose from, which label noise has touched,
    and `truth` those that it is scored against.
    """

    clean: Dataset
    X: Series
    lengths: np.ndarray
    y: np.ndarray
    truth: np.ndarray
    classes: list[str]
    splits: list[Split]
    corruptions: Corruptions
    seed: int
    balanced: bool

    @classmethod
    def of(cls, dataset: "DatasetSpec", clean: Dataset, evaluation: "Evaluation") -> Self:
        """Corrupt and split the cases of the dataset's source."""
        corruptions, seed = dataset.corruptions.in_training, dataset.seed
        parts = [corruptions.apply(clean, seed)]
        validated = evaluation.selection == "validation"
        if validated and (fresh := dataset.source.fresh_cases(VALIDATION_CASES)):
            parts.append(corruptions.apply(fresh, int(seeded(seed, "validation").integers(2**31))))
        classes, truth = np.unique(clean.y, return_inverse=True)
        rule = evaluation.protocol, evaluation.folds, evaluation.repeats
        return cls(
            clean=clean,
            X=_stack([part.X for part in parts]),
            lengths=np.concatenate([part.lengths for part in parts]),
            y=np.searchsorted(classes, np.concatenate([part.y for part in parts])),
            truth=truth,
            classes=[str(label) for label in classes],
            splits=dataset.folding.splits
            or make_folds(clean, *rule, seed, dataset.folding.resample or 0),
            corruptions=corruptions,
            seed=seed,
            balanced=dataset.balanced,
        )

    def fold(self, number: int, validate: bool) -> Fold:
        """The rows of one fold, with those that compare settings only if `validate`."""
        split, n_cases = self.splits[number], len(self.truth)
        train = self.corruptions.keep("training", split.train(n_cases), self.labels, self.seed)
        fresh, inner = np.arange(n_cases, len(self.y)), None
        if validate:
            inner = [] if len(fresh) else inner_folds(self.clean, self.y, train, self.seed)
        return Fold(number, train, fresh, inner)

    def test_view(self, corruptions: Corruptions) -> View:
        """The cases as they are tested under `corruptions`."""
        tests = [corruptions.keep("test", s.test, self.labels, self.seed) for s in self.splits]
        is_thinned = corruptions.share_kept("test") < 1
        rows = np.unique(np.concatenate(tests)) if is_thinned else np.arange(len(self.truth))
        if not corruptions.has_own_series:
            return View(tests, rows, None)
        return View(tests, rows, corruptions.series(take(self.clean.X, rows), self.seed, self._sd))

    @cached_property
    def labels(self) -> Labels:
        subjects = self.clean.subjects
        return Labels(self.truth, None if subjects is None else codes(subjects))

    @cached_property
    def _sd(self) -> np.ndarray:
        return channel_sd(self.clean.X)

    def length(self, fold: Fold) -> int:
        """The length to which a fold's series are brought: that of its longest training series."""
        return int(self.lengths[fold.train].max())


def take(X: Series, rows: np.ndarray) -> Series:
    """The series of some rows, which are sorted and distinct."""
    if len(rows) == len(X):
        return X
    return X[rows] if isinstance(X, np.ndarray) else [X[row] for row in rows]


def _stack(parts: list[Series]) -> Series:
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part, np.ndarray) and part[0].shape == parts[0][0].shape for part in parts):
        return np.concatenate(parts)
    return [series for part in parts for series in part]
