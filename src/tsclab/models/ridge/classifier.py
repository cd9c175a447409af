"""A ridge classifier with calibrated probabilities."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tsclab.models.ridge.calibration import Calibration
from tsclab.models.ridge.exact import BLOCK, Solution, solve_by_columns, solve_by_rows
from tsclab.models.ridge.features import ColumnScaling, Features
from tsclab.models.ridge.large import CASES_PER_BLOCK, PASSES, solve_in_blocks

PENALTIES = np.logspace(-3, 3, 10)
MOST_EXACT_CASES = 4000
MOST_EXACT_COLUMNS = 2000
"""With more cases and more columns than these, the ridge is solved in blocks."""
SAMPLE = 1024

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
    scale: Scale = ColumnScaling.standard,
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
    solve = _solve_exactly if _is_exact(len(rows), features.n_columns) else _solve_many
    scaling, solution = solve(features, rows, targets, penalties, scale, dtype, n_threads)
    held_out = _every_class(solution.held_out)
    calibration = Calibration.learn(held_out, y)
    weights: np.ndarray = np.ascontiguousarray(solution.weights, dtype)
    penalty = float(solution.penalty)
    return Ridge(scaling, weights, solution.intercepts, penalty, calibration, held_out)


def _is_exact(n_cases: int, n_columns: int) -> bool:
    return n_cases <= MOST_EXACT_CASES or n_columns <= MOST_EXACT_COLUMNS


def _solve_exactly(
    features: Features,
    rows: np.ndarray,
    targets: np.ndarray,
    penalties: np.ndarray,
    scale: Scale,
    dtype: type,
    n_threads: int,
) -> tuple[ColumnScaling, Solution]:
    table = features.table(rows, n_threads)
    scaling = scale(table)
    if len(rows) <= features.n_columns:
        return scaling, solve_by_rows(table, scaling, targets, penalties, dtype, n_threads)
    return scaling, solve_by_columns(table, scaling, targets, penalties)


def _solve_many(
    features: Features,
    rows: np.ndarray,
    targets: np.ndarray,
    penalties: np.ndarray,
    scale: Scale,
    dtype: type,
    n_threads: int,
) -> tuple[ColumnScaling, Solution]:
    """The scaling and the penalty are those of an exact fit to a sample."""
    order = np.random.default_rng(0).permutation(len(rows))
    sample = order[:SAMPLE]
    scaling, trial = _solve_exactly(
        features, rows[sample], targets[sample], penalties, scale, dtype, n_threads
    )
    scaled = Features(
        lambda some: scaling(features.read(some), np.float32), features.n_columns, features.batch
    )
    solution = solve_in_blocks(scaled, rows[order], targets[order], trial.penalty, n_threads)
    return scaling, solution._replace(held_out=solution.held_out[order.argsort()])


def ridge_cost(
    n_cases: int, n_columns: int, read_seconds: float, dtype: type = np.float32
) -> tuple[float, float]:
    """Roughly the seconds and the peak bytes of a fit, given the time to read each case once."""
    size, side, width = n_cases * n_columns, min(n_cases, n_columns), np.dtype(dtype).itemsize
    if _is_exact(n_cases, n_columns):
        products = 4e-12 * width * side if n_cases <= n_columns else 1e-10 * side
        seconds = 5e-3 + read_seconds + size * (2e-9 + products) + 2.5e-10 * side**3
        return seconds, 4 * size + 40 * side * max(side, BLOCK) + 200 * n_columns + 2**23
    seconds, peak = ridge_cost(SAMPLE, n_columns, read_seconds * SAMPLE / n_cases, dtype)
    seconds += PASSES * (read_seconds + 2e-9 * size) + 1.6e-11 * CASES_PER_BLOCK * size
    return seconds, peak + 8 * CASES_PER_BLOCK * n_cases


def _every_class(scores: np.ndarray) -> np.ndarray:
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores
