"""What a fit depends on: series, labels and folds. Several test views may share it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from tsclab.data.corruptions.combined import Corruptions
from tsclab.data.dataset import Dataset, Series
from tsclab.evaluation.splits import Split, inner_folds, make_folds
from tsclab.hashing import seeded

if TYPE_CHECKING:
    from tsclab.study.dataset_spec import DatasetSpec
    from tsclab.study.spec import Evaluation

VALIDATION_CASES = 100
"""The size of the fresh draw on which a generator's settings are compared."""


@dataclass(frozen=True)
class Fold:
    """Rows of a `TrainingSet`.

    Settings are compared on `validation` where the data is generated, and else on `inner` splits
    of the training rows. `inner` is None where they are not compared at all.
    """

    number: int
    train: np.ndarray
    test: np.ndarray
    validation: np.ndarray
    inner: list[tuple[np.ndarray, np.ndarray]] | None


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
        return cls(
            clean=clean,
            X=_stack([part.X for part in parts]),
            lengths=np.concatenate([part.lengths for part in parts]),
            y=np.searchsorted(classes, np.concatenate([part.y for part in parts])),
            truth=truth,
            classes=[str(label) for label in classes],
            splits=dataset.folding.splits
            or make_folds(clean, evaluation.protocol, evaluation.folds, evaluation.repeats, seed),
            corruptions=corruptions,
            seed=seed,
            balanced=dataset.balanced,
        )

    def fold(self, number: int, validate: bool) -> Fold:
        """The rows of one fold, with those that compare settings only if `validate`."""
        split, n_cases = self.splits[number], len(self.truth)
        train = self.corruptions.keep(split.train(n_cases), self.truth, self.seed)
        fresh, inner = np.arange(n_cases, len(self.y)), None
        if validate:
            inner = [] if len(fresh) else inner_folds(self.clean, self.y, train, self.seed)
        return Fold(number, train, split.test, fresh, inner)

    def test_view(self, corruptions: Corruptions) -> Series | None:
        """Every case as it is tested under `corruptions`; None if that is as it is trained on."""
        return corruptions.series(self.clean.X, self.seed) if corruptions.test_only else None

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
