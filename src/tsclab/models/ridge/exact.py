"""The ridge regression whose penalty has the least leave-one-out error.

It gives what scikit-learn's `RidgeCV` gives, by the closed forms in Rifkin and Lippert, "Notes on
regularized least squares" (2007), from the smaller of the two Gram matrices. In its eigenvectors,
each penalty only reweights the terms of a sum.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, eigh, inv

from tsclab.models.kernels import thread_map
from tsclab.models.ridge.features import ColumnScaling, blocks

BLOCK = 2048
"""Rows or columns taken at a time: enough for matrix products to run at full speed."""


class Solution(NamedTuple):
    """A regression on scaled features, with a column for each target."""

    weights: np.ndarray
    intercepts: np.ndarray
    penalty: float
    held_out: np.ndarray
    """What it predicts for each training row when fitted without it."""


def gram_matrix(
    read: Callable[[slice], np.ndarray], shape: tuple[int, ...], n_threads: int
) -> np.ndarray:
    """The products of a table's rows. `read` gives some columns, and their terms add in float64."""

    def product(columns: slice) -> np.ndarray:
        block = read(columns)
        return block @ block.T

    gram, parts = np.zeros((shape[0], shape[0])), blocks(shape[1], BLOCK)
    for together in blocks(len(parts), n_threads):
        for term in thread_map(product, parts[together], n_threads):
            gram += term
    return gram


def rounding_level(dtype: type, gram: np.ndarray) -> float:
    """How far rounding may move an eigenvalue of a Gram matrix whose products were in `dtype`."""
    return float(np.finfo(dtype).eps * gram.trace() / np.sqrt(len(gram)))


def regularised_inverse(gram: np.ndarray, penalty: float, dtype: type) -> tuple[np.ndarray, float]:
    """The inverse of `gram` + penalty I, and the penalty, which is raised clear of rounding."""
    penalty = max(penalty, 10 * rounding_level(dtype, gram))
    return inv(gram + penalty * np.eye(len(gram)), overwrite_a=True, check_finite=False), penalty


def predict_without_group(
    gram: np.ndarray, targets: np.ndarray, groups: np.ndarray, penalty: float, dtype: type
) -> np.ndarray:
    """What the ridge on the other groups predicts for each row.

    With G the inverse of `gram` + penalty I, leaving out the rows g errs by (G[g, g])^-1 (Gy)[g].
    """
    inverse, _ = regularised_inverse(gram, penalty, dtype)
    sums = inverse.sum(axis=0)
    inverse -= np.outer(sums, sums / sums.sum())  # an intercept, with no penalty
    duals, predicted = inverse @ targets, targets.copy()
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        predicted[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], duals[rows])
    return predicted


def solve_by_rows(
    table: np.ndarray,
    gram: np.ndarray,
    scaling: ColumnScaling,
    targets: np.ndarray,
    penalties: np.ndarray,
    dtype: type,
    n_threads: int,
) -> Solution:
    """With G the inverse of `gram` + penalty I, leaving out row i errs by (Gy)[i] / G[i, i]."""
    n, centred = len(table), targets - targets.mean(axis=0)
    means, size, noise = gram.mean(axis=0), max(gram.trace() / n, 1.0), rounding_level(dtype, gram)
    # Centring leaves XX' singular along the ones vector. Lifting that eigenvalue to `size` sets it
    # apart, and taking its term out of G leaves the intercept unpenalised.
    gram = gram - means
    gram -= (means - means.mean() - size / n)[:, None]
    values, vectors = eigh(gram.T, overwrite_a=True, check_finite=False, driver="evd")
    # Rows that repeat others give eigenvalues of 0, which rounding must not turn into weights.
    real = values > noise
    shrinkage = 1 / (values * real + penalties[:, None])  # (penalty, vector)
    rotated = vectors.T @ centred
    pivots = shrinkage @ np.square(vectors).T - 1 / (n * (size + penalties[:, None]))
    residuals = [
        vectors @ (shrink[:, None] * rotated) / pivot[:, None]
        for shrink, pivot in zip(shrinkage, pivots, strict=True)
    ]
    best = np.argmin([np.square(errors).sum() for errors in residuals])
    duals = vectors @ ((shrinkage[best] * real)[:, None] * rotated)

    def weights_of(columns: slice) -> np.ndarray:
        return scaling(table, dtype, columns).T @ duals.astype(dtype)

    weights = np.concatenate(thread_map(weights_of, blocks(table.shape[1], BLOCK), n_threads))
    intercepts = targets.mean(axis=0) - means @ duals
    return Solution(weights, intercepts, penalties[best], targets - residuals[best])


def solve_by_columns(
    table: np.ndarray, scaling: ColumnScaling, targets: np.ndarray, penalties: np.ndarray
) -> Solution:
    """Leaving out a row divides its residual by 1 less its leverage."""
    (n, n_columns), centred = table.shape, targets - targets.mean(axis=0)
    gram = np.zeros((n_columns, n_columns), order="F")
    means, moments = np.zeros(n_columns), np.zeros((n_columns, targets.shape[1]))
    for rows in blocks(n, BLOCK):
        block = scaling(table[rows], np.float64)
        blas.dsyrk(1.0, block.T, 1.0, gram, overwrite_c=True)
        means += block.sum(axis=0) / n
        moments += block.T @ centred[rows]
    blas.dsyr(-n, means, a=gram, overwrite_a=True)
    values, vectors = eigh(gram, lower=False, overwrite_a=True, check_finite=False, driver="evd")
    shrinkage = 1 / (np.maximum(values, 0)[:, None] + penalties)
    solutions = shrinkage[:, :, None] * (vectors.T @ moments)[:, None]  # (vector, penalty, target)
    residuals = np.empty((n, len(penalties), targets.shape[1]))
    for rows in blocks(n, BLOCK):
        rotated = (scaling(table[rows], np.float64) - means) @ vectors
        leverages = 1 / n + np.square(rotated) @ shrinkage
        residuals[rows] = centred[rows, None] - np.tensordot(rotated, solutions, 1)
        residuals[rows] /= 1 - leverages[:, :, None]
    best = np.argmin(np.einsum("ijk,ijk->j", residuals, residuals))
    weights = vectors @ solutions[:, best]
    intercepts = targets.mean(axis=0) - means @ weights
    return Solution(weights, intercepts, penalties[best], targets - residuals[:, best])
