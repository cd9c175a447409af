"""A ridge classifier on standardised features, with alpha chosen by leave-one-out error.

It gives what scikit-learn's `StandardScaler` and `RidgeClassifierCV` give, by the closed forms in
Rifkin and Lippert, "Notes on regularized least squares" (2007). It works on the smaller of the
two Gram matrices and reads the features in blocks, so they need never be in memory all at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, eigh, lapack

from tsclab.models.kernels import kernel

ALPHAS = np.logspace(-3, 3, 10)
BLOCK = 512
"""Rows or columns read at a time: enough for matrix products to run at full speed."""

Features = Callable[[np.ndarray, slice], np.ndarray]
"""Gives some rows and columns of a float32 table."""


class Ridge(NamedTuple):
    """A linear score per class, on features as they come."""

    weights: np.ndarray  # (n_features, n_classes)
    intercepts: np.ndarray
    alpha: float

    def scores(self, features: Features, rows: np.ndarray) -> np.ndarray:
        """The (n_rows, n_classes) decision scores."""
        scores = np.tile(self.intercepts, (len(rows), 1))
        for columns in _blocks(len(self.weights)):
            scores += features(rows, columns).astype(np.float64) @ self.weights[columns]
        return scores


def fit_ridge(features: Features, n_features: int, rows: np.ndarray, y: np.ndarray) -> Ridge:
    """Regress +1 for its class and -1 for the others on each of `rows`."""
    targets = np.where(y[:, None] == np.arange(y.max() + 1), 1.0, -1.0)
    base_rates = targets.mean(axis=0)
    table = _Standardised(features, n_features, rows)
    solve = _solve_by_rows if len(rows) <= n_features else _solve_by_columns
    weights, alpha = solve(table, targets - base_rates)
    weights *= table.factors[:, None]
    return Ridge(weights, base_rates - table.means @ weights, alpha)


def _blocks(n: int) -> list[slice]:
    return [slice(start, min(start + BLOCK, n)) for start in range(0, n, BLOCK)]


class _Standardised:
    """The training rows in float64, each column with mean 0 and SD 1, or else all zeros."""

    def __init__(self, features: Features, n_features: int, rows: np.ndarray) -> None:
        self.features, self.rows = features, rows
        self.means, self.factors = np.empty(n_features), np.empty(n_features)

    def learn(self, columns: slice) -> np.ndarray:
        """Measure `columns`, which `read` relies on, and return them standardised."""
        block = self.features(self.rows, columns)
        _measure(block, self.means[columns], self.factors[columns])
        return _standardise(block, self.means[columns], self.factors[columns])

    def read(self, rows: slice = slice(None), columns: slice = slice(None)) -> np.ndarray:
        block = self.features(self.rows[rows], columns)
        return _standardise(block, self.means[columns], self.factors[columns])


@kernel
def _measure(block: np.ndarray, means: np.ndarray, factors: np.ndarray) -> None:
    """Set each column's mean and 1 / SD. Sums are about the first row, so a constant gives 0."""
    n_rows, n_columns = block.shape
    sums, squares = np.zeros(n_columns), np.zeros(n_columns)
    for i in range(n_rows):
        for j in range(n_columns):
            change = np.float64(block[i, j]) - block[0, j]
            sums[j] += change
            squares[j] += change * change
    for j in range(n_columns):
        means[j] = block[0, j] + sums[j] / n_rows
        variance = squares[j] / n_rows - (sums[j] / n_rows) ** 2
        factors[j] = 1 / np.sqrt(variance) if variance > 0 else 0.0


@kernel
def _standardise(block: np.ndarray, means: np.ndarray, factors: np.ndarray) -> np.ndarray:
    result = np.empty(block.shape)
    for i in range(block.shape[0]):
        for j in range(block.shape[1]):
            result[i, j] = (block[i, j] - means[j]) * factors[j]
    return result


def _solve_by_rows(table: _Standardised, targets: np.ndarray) -> tuple[np.ndarray, float]:
    """With G the inverse of XX' + alpha I, leaving out row i errs by (Gy)[i] / G[i, i].

    One square holds it all: XX' above the diagonal, and each alpha's Cholesky factor below it.
    """
    n, blocks = len(targets), _blocks(len(table.means))
    # Centring leaves XX' singular along the ones vector. Adding 1 to each entry lifts that
    # eigenvalue to n, and taking its term out of G leaves the intercept unpenalised.
    square = np.ones((n, n), order="F")
    for columns in blocks:
        blas.dsyrk(1.0, table.learn(columns).T, 1.0, square, trans=True, overwrite_c=True)
    diagonal = square.diagonal().copy()
    duals, errors = [], []
    for alpha in ALPHAS:
        _mirror(square, diagonal + alpha)
        lapack.dpotrf(square, lower=True, clean=False, overwrite_a=True)
        duals.append(lapack.dpotrs(square, targets, lower=True)[0])
        lapack.dtrtri(square, lower=True, overwrite_c=True)
        pivots = _column_squares(square) - 1 / (n * (n + alpha))
        errors.append(np.square(duals[-1] / pivots[:, None]).sum())
    best = np.argmin(errors)
    weights = np.concatenate([table.read(columns=columns).T @ duals[best] for columns in blocks])
    return weights, ALPHAS[best]


@kernel
def _mirror(square: np.ndarray, diagonal: np.ndarray) -> None:
    """Copy the upper triangle over the lower, and set the diagonal."""
    for j in range(len(square)):
        square[j, j] = diagonal[j]
        for i in range(j):
            square[j, i] = square[i, j]


@kernel
def _column_squares(square: np.ndarray) -> np.ndarray:
    """The sum of squares of each column of the lower triangle."""
    sums = np.zeros(len(square))
    for j in range(len(square)):
        for value in square[j:, j]:
            sums[j] += value * value
    return sums


def _solve_by_columns(table: _Standardised, targets: np.ndarray) -> tuple[np.ndarray, float]:
    """Leaving out a row divides its residual by 1 less its leverage.

    In the eigenvectors of X'X, both are sums whose terms each alpha only reweights.
    """
    n, n_features = len(targets), len(table.means)
    for columns in _blocks(n_features):
        table.learn(columns)
    square, moments = np.zeros((n_features, n_features), order="F"), 0.0
    for rows in _blocks(n):
        block = table.read(rows)
        blas.dsyrk(1.0, block.T, 1.0, square, overwrite_c=True)
        moments += block.T @ targets[rows]
    values, vectors = eigh(square, lower=False, overwrite_a=True, check_finite=False)
    shrinkage = 1 / (values[:, None] + ALPHAS)
    solutions = shrinkage[:, :, None] * (vectors.T @ moments)[:, None]  # (vector, alpha, class)
    errors = np.zeros(len(ALPHAS))
    for rows in _blocks(n):
        rotated = table.read(rows) @ vectors
        residuals = targets[rows, None] - np.tensordot(rotated, solutions, 1)
        leverages = 1 / n + np.square(rotated) @ shrinkage
        errors += np.square(residuals / (1 - leverages[:, :, None])).sum(axis=(0, 2))
    best = np.argmin(errors)
    return vectors @ solutions[:, best], ALPHAS[best]
