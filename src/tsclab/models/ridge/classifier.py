"""A ridge classifier with calibrated probabilities."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tsclab.models.ridge.calibration import Calibration
from tsclab.models.ridge.exact import solve_by_columns, solve_by_rows
from tsclab.models.ridge.features import ColumnScaling, Features

PENALTIES = np.logspace(-3, 3, 10)


class Ridge(NamedTuple):
    """A linear score per class, near 1 for a case's own class and near -1 for the others."""

    scaling: ColumnScaling
    weights: np.ndarray
    """(n_features, n_classes), but with two classes only the second column."""
    intercepts: np.ndarray
    penalty: float
    calibration: Calibration
    held_out_scores: np.ndarray
    """Each training case's scores, from the ridge fitted without it."""

    @property
    def held_out(self) -> np.ndarray:
        """Each training case's probabilities, from the ridge fitted without it."""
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
    scale: Callable[[np.ndarray], ColumnScaling] = ColumnScaling.standard,
    dtype: type = np.float32,
    n_threads: int = 1,
) -> Ridge:
    """Regress +1 for its class and -1 for the others on each of `rows`.

    Parameters
    ----------
    y : the class code of each of `rows`
    penalties : those to choose from, by leave-one-out error
    scale : learns the scaling from a table of training rows
    dtype : the precision of products of features. Float32 is twice as fast, and moves a score in
        about its fifth decimal.
    """
    n_classes = y.max() + 1
    targets = np.where(y[:, None] == np.arange(1 if n_classes == 2 else 0, n_classes), 1.0, -1.0)
    table = features.table(rows, n_threads)
    scaling = scale(table)
    if len(rows) <= features.n_columns:
        solution = solve_by_rows(table, scaling, targets, penalties, dtype, n_threads)
    else:
        solution = solve_by_columns(
            lambda part: scaling(table[part], np.float64), features.n_columns, targets, penalties
        )
    held_out = _every_class(solution.held_out)
    calibration = Calibration.learn(held_out, y)
    weights: np.ndarray = np.ascontiguousarray(solution.weights, dtype)
    penalty = float(solution.penalty)
    return Ridge(scaling, weights, solution.intercepts, penalty, calibration, held_out)


def ridge_cost(
    n_cases: int, n_columns: int, read_seconds: float, dtype: type = np.float32
) -> tuple[float, float]:
    """Roughly the seconds and the peak bytes of a fit, given the time to read each case once."""
    size, side = n_cases * n_columns, min(n_cases, n_columns)
    seconds = 3e-3 + size * (3e-9 + 4e-12 * np.dtype(dtype).itemsize * side) + 2e-10 * side**3
    return read_seconds + seconds, 4 * size + 40 * side**2 + 2**25


def _every_class(scores: np.ndarray) -> np.ndarray:
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores
