"""A ridge classifier with calibrated probabilities."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tsclab.models.ridge.calibration import Calibration
from tsclab.models.ridge.exact import (
    gram_matrix,
    predict_without_group,
    solve_by_columns,
    solve_by_rows,
)
from tsclab.models.ridge.features import ColumnScaling, Features
from tsclab.models.ridge.large import FirstBlock, solve_in_blocks

PENALTIES = np.logspace(-3, 3, 10)
MOST_EXACT_CASES = 2000
MOST_EXACT_COLUMNS = 2000
"""With more cases and more columns than these, the ridge is solved in blocks."""
SAMPLE = 1024
"""The first block, whose exact fit chooses the scaling and the penalty."""

Scale = Callable[[np.ndarray], ColumnScaling]


class Ridge(NamedTuple):
    """A linear score per class, near 1 for a case's own class and near -1 for the others."""

    scaling: ColumnScaling
    weights: np.ndarray
    """(n_features, n_classes), but with two classes only the second column."""
    intercepts: np.ndarray
    penalty: float
    calibration: Calibration
    held_out_scores: np.ndarray
    """Each training case's scores, from the ridge fitted without it, or see `fit_ridge`."""

    @property
    def held_out(self) -> np.ndarray:
        """`held_out_scores` as probabilities."""
        return self.calibration(self.held_out_scores)

    def scores(self, features: Features, rows: np.ndarray, n_threads: int = 1) -> np.ndarray:
        """The (n_rows, n_classes) decision scores, from a batch of features at a time."""

        def score(_: slice, table: np.ndarray) -> np.ndarray:
            return self.scaling(table, self.weights.dtype.type) @ self.weights + self.intercepts

        return _every_class(np.concatenate(features.map(score, rows, n_threads)))


def fit_ridge(
    features: Features,
    rows: np.ndarray,
    y: np.ndarray,
    penalties: np.ndarray = PENALTIES,
    scale: Scale = ColumnScaling.standard,
    dtype: type = np.float32,
    n_threads: int = 1,
    groups: np.ndarray | None = None,
    exact_up_to: int = 0,
) -> Ridge:
    """Regress +1 for its class and -1 for the others on each of `rows`.

    Parameters
    ----------
    y : the class code of each of `rows`
    penalties : those to choose from, by leave-one-out error
    scale : learns the scaling from a table of training rows
    dtype : the precision of products of features. Float32 is twice as fast, and moves a score in
        about its fifth decimal.
    groups : the group of each case of `sample_of(y)`. The held-out scores are then those of these
        cases, each from the ridge on the sample's other groups. Nothing else changes.
    exact_up_to : so many cases are solved exactly, even if they are past the usual limit
    """
    n_classes = y.max() + 1
    targets = np.where(y[:, None] == np.arange(1 if n_classes == 2 else 0, n_classes), 1.0, -1.0)
    sample, is_exact = sample_of(y), is_solved_exactly(len(y), features.n_columns, exact_up_to)
    solved = slice(None) if is_exact else sample
    table = features.table(rows[solved], n_threads)
    scaling = scale(table)

    def gram_of(some: np.ndarray) -> np.ndarray:
        return gram_matrix(lambda columns: scaling(some, dtype, columns), some.shape, n_threads)

    gram = np.empty(0)
    if len(table) <= features.n_columns:
        gram = gram_of(table)
        solution = solve_by_rows(table, gram, scaling, targets[solved], penalties, dtype, n_threads)
    else:
        solution = solve_by_columns(table, scaling, targets, penalties)
    penalty = float(solution.penalty)
    if not is_exact:
        order, table = _shuffled(y), scaling(table, np.float32)
        scaled = features._replace(
            read=lambda some: scaling(features.read(some), np.float32), stored=None
        )
        first = FirstBlock(table, gram)
        solution = solve_in_blocks(scaled, rows[order], targets[order], first, penalty, n_threads)
        solution = solution._replace(held_out=solution.held_out[order.argsort()])

    held_out = _every_class(solution.held_out)
    calibration = Calibration.learn(held_out, y)
    if groups is not None:
        gram = gram if len(gram) == len(sample) else gram_of(table[sample])
        apart = predict_without_group(gram, targets[sample], groups, penalty, dtype)
        held_out = _every_class(apart)
    weights: np.ndarray = np.ascontiguousarray(solution.weights, dtype)
    return Ridge(scaling, weights, solution.intercepts, penalty, calibration, held_out)


def is_solved_exactly(n_cases: int, n_columns: int, exact_up_to: int = 0) -> bool:
    return n_cases <= max(MOST_EXACT_CASES, exact_up_to) or n_columns <= MOST_EXACT_COLUMNS


def sample_of(y: np.ndarray) -> np.ndarray:
    """The places of the cases on which a ridge can afford work that is cubic in their number."""
    return np.arange(len(y)) if len(y) <= MOST_EXACT_CASES else _shuffled(y)[:SAMPLE]


def _shuffled(y: np.ndarray) -> np.ndarray:
    """A random order that starts with every class, and has them in their shares all along."""
    by_class, sizes = np.lexsort((np.random.default_rng(0).random(len(y)), y)), np.bincount(y)
    progress = np.concatenate([np.arange(size) / size for size in sizes])
    return by_class[progress.argsort(kind="stable")]


def _every_class(scores: np.ndarray) -> np.ndarray:
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores
