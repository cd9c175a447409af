"""Fast equals of tsfresh's calculators that count and average."""

import numpy as np

from tsclab.models.features.tsfresh.library import Parameters
from tsclab.models.kernels import kernel

_DIGIT_STARTS = np.array([float(f"{d}e{e}") for e in range(-323, 309) for d in range(1, 10)])
"""Where each leading decimal digit begins, ascending over the whole range of float64."""


def change_quantiles(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Mean or variance of the steps that start and end between two quantiles."""
    corridors = sorted({(p["ql"], p["qh"]) for p in parameters})
    bounds = np.ascontiguousarray(np.quantile(X, corridors, axis=1).transpose(2, 0, 1))
    return _step_moments(X, bounds)[
        :,
        [corridors.index((p["ql"], p["qh"])) for p in parameters],
        [int(p["isabs"]) for p in parameters],
        [("mean", "var").index(p["f_agg"]) for p in parameters],
    ]


@kernel
def _step_moments(X: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """(series, corridor, signed or absolute, mean or variance); 0 for an empty corridor."""
    moments = np.zeros((len(X), bounds.shape[1], 2, 2))
    steps = np.empty(X.shape[1])
    for i, x in enumerate(X):
        for corridor in range(bounds.shape[1]):
            low, high = bounds[i, corridor, 0], bounds[i, corridor, 1]
            count = 0
            for t in range(1, len(x)):  # Always written, kept by counting: no branch to mispredict.
                steps[count] = x[t] - x[t - 1]
                count += (min(x[t], x[t - 1]) >= low) & (max(x[t], x[t - 1]) <= high)
            for absolute in range(2 if count else 0):
                kept = np.abs(steps[:count]) if absolute else steps[:count]
                moments[i, corridor, absolute, 0] = kept.mean()
                moments[i, corridor, absolute, 1] = kept.var()
    return moments


def longest_strike_above_mean(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Length of the longest run above the mean."""
    time = np.arange(1, X.shape[1] + 1)
    last_break = np.maximum.accumulate(time * (X.mean(axis=1, keepdims=True) >= X), axis=1)
    return (time - last_break).max(axis=1, keepdims=True)


def longest_strike_below_mean(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Length of the longest run below the mean."""
    return longest_strike_above_mean(-X, parameters)


def benford_correlation(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Correlation between the shares of the leading digits and those of Benford's law."""
    position = np.searchsorted(_DIGIT_STARTS, np.sort(np.abs(X)), side="right")
    digits = np.where(position > 0, (position - 1) % 9 + 1, 0)
    shares = np.column_stack([(digits == digit).mean(axis=1) for digit in range(1, 10)])
    law = np.log10(1 + 1 / np.arange(1, 10))
    covariance = ((shares - shares.mean(axis=1, keepdims=True)) * (law - law.mean())).mean(axis=1)
    return (covariance / (shares.std(axis=1) * law.std()))[:, None]
