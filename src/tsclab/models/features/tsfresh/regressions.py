"""Fast equals of tsfresh's calculators that fit least squares."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import stdtr
from statsmodels.tsa.adfvalues import mackinnonp
from statsmodels.tsa.stattools import levinson_durbin

from tsclab.models.features.tsfresh import library
from tsclab.models.features.tsfresh.library import Parameters


def linear_trend(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Statistics of a line through the series."""
    line = _fit_lines(X)
    return np.column_stack([line[p["attr"]] for p in parameters])


def agg_linear_trend(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Statistics of a line through the maxima, minima, means or variances of chunks."""
    chunkings = {(p["chunk_len"], p["f_agg"]) for p in parameters if p["chunk_len"] < X.shape[1]}
    lines = {chunking: _fit_lines(_aggregate(X, *chunking)) for chunking in chunkings}
    columns = np.full((len(X), len(parameters)), np.nan)
    for column, p in enumerate(parameters):
        if line := lines.get((p["chunk_len"], p["f_agg"])):
            columns[:, column] = line[p["attr"]]
    return columns


def _aggregate(X: np.ndarray, chunk_length: int, statistic: str) -> np.ndarray:
    whole, rest = np.split(X, [X.shape[1] - X.shape[1] % chunk_length], axis=1)
    chunks = (whole.reshape(len(X), -1, chunk_length), rest[:, None])
    return np.hstack([getattr(chunk, statistic)(axis=2) for chunk in chunks if chunk.size])


def _fit_lines(Y: np.ndarray) -> dict[str, np.ndarray]:
    """What `scipy.stats.linregress` gives for each row against 0, 1, 2, ..."""
    n = Y.shape[1]
    time = np.arange(n) - (n - 1) / 2
    mean, variance = Y.mean(axis=1), Y.var(axis=1)
    slope = ((Y - mean[:, None]) * time).mean(axis=1) / time.var()
    r = np.clip(slope * np.sqrt(time.var() / variance), -1, 1)
    stderr = np.sqrt((1 - r**2) * variance / time.var() / (n - 2))
    pvalue = 2 * stdtr(n - 2, -np.abs(slope / stderr))
    if n == 2:
        stderr, pvalue = np.zeros(len(Y)), 1.0 * (slope == 0)
    intercept = mean + slope * time[0]
    return {"slope": slope, "intercept": intercept, "rvalue": r, "stderr": stderr, "pvalue": pvalue}


def partial_autocorrelation(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Partial autocorrelations, from the few autocovariances that they need and not from all."""
    n = X.shape[1]
    lags = [p["lag"] for p in parameters]
    order = min(max(lags), n // 2 - 1)
    partials = np.full((len(X), max(lags) + 1), np.nan)
    if order > 0:
        centred = X - X.mean(axis=1, keepdims=True)
        covariances = [
            (centred[:, k:] * centred[:, : n - k]).mean(axis=1) for k in range(order + 1)
        ]
        for i, row in enumerate(np.column_stack(covariances)):
            partials[i, : order + 1] = levinson_durbin(row, order, isacov=True)[2]
    return partials[:, lags]


def ar_coefficient(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Constant and coefficients of an autoregression."""
    (order,) = {p["k"] for p in parameters}

    def coefficients(x: np.ndarray) -> np.ndarray:
        if len(x) <= order:
            raise np.linalg.LinAlgError
        windows = sliding_window_view(x, order + 1)
        R = _factor(windows[:, -2::-1], windows[:, -1])
        return np.linalg.solve(R[:-1, :-1], R[:-1, -1])[[p["coeff"] for p in parameters]]

    return _where_well_posed(coefficients, "ar_coefficient", X, parameters)


def augmented_dickey_fuller(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """The unit-root test with a constant, its number of lags chosen by AIC."""
    n = X.shape[1]
    max_lags = min(int(np.ceil(12 * (n / 100) ** 0.25)), n // 2 - 2)

    def test(x: np.ndarray) -> np.ndarray:
        if max_lags < 0:
            raise np.linalg.LinAlgError
        # One factor serves every number of lags: dropping a column adds its square to the residual.
        residuals = np.cumsum(_factor_steps(x, max_lags)[:1:-1, -1] ** 2)[::-1]
        lags = np.argmin((n - 1 - max_lags) * np.log(residuals) + 2 * np.arange(max_lags + 1))
        R = _factor_steps(x, int(lags))
        level = np.linalg.inv(R[:-1, :-1])[1]
        sigma = abs(R[-1, -1]) / np.sqrt(n - 2 * lags - 3)
        statistic = level @ R[:-1, -1] / (sigma * np.linalg.norm(level))
        result = {"teststat": statistic, "pvalue": mackinnonp(statistic), "usedlag": lags}
        return np.array([result[p["attr"]] for p in parameters])

    return _where_well_posed(test, "augmented_dickey_fuller", X, parameters)


def _factor_steps(x: np.ndarray, lags: int) -> np.ndarray:
    """Regress each step on the level before it and on the `lags` steps before it."""
    steps = sliding_window_view(np.diff(x), lags + 1)
    return _factor(np.column_stack([x[lags:-1], steps[:, -2::-1]]), steps[:, -1])


def _factor(regressors: np.ndarray, target: np.ndarray) -> np.ndarray:
    """R of the QR factors of [1, regressors, target], which must be clearly independent."""
    design = np.vstack([np.ones(len(target)), regressors.T, target]).T
    R = np.asarray(np.linalg.qr(design, mode="r"))
    lengths = np.linalg.norm(R, axis=0)
    if len(R) < len(lengths) or not (np.abs(R.diagonal()) > 1e-7 * lengths).all():
        raise np.linalg.LinAlgError
    return R


def _where_well_posed(
    solve: Callable[[np.ndarray], np.ndarray], name: str, X: np.ndarray, parameters: Parameters
) -> np.ndarray:
    """Apply `solve` to each series; those with no unique fit go to tsfresh's pseudo-inverse."""
    columns = np.empty((len(X), len(parameters)))
    for i, x in enumerate(X):
        try:
            columns[i] = solve(x)
        except np.linalg.LinAlgError:
            columns[i] = library.calculate(name, x, parameters)
    return columns


def friedrich_coefficients(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Coefficients of the drift polynomial of a Langevin model."""
    return _fit_drifts(X, parameters)[:, [p["coeff"] for p in parameters]]


def max_langevin_fixed_point(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """The largest real part among the roots of the drift polynomial."""
    points = np.full((len(X), 1), np.nan)
    for i, drift in enumerate(_fit_drifts(X, parameters)):
        if np.isfinite(drift).all():
            points[i] = max(np.roots(drift).real, default=np.nan)
    return points


def _fit_drifts(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Fit the mean step to the mean level over quantile bins; NaN where two edges coincide."""
    ((degree, n_bins),) = {(p["m"], p["r"]) for p in parameters}
    drifts = np.full((len(X), degree + 1), np.nan)
    if X.shape[1] < 2:
        return drifts
    shares = np.linspace(0, 1, n_bins + 1)
    inexact = n_bins * shares != np.arange(n_bins + 1)
    shares[inexact] = np.nextafter(shares[inexact], 1)  # Rounded up, as in `pandas.qcut`.
    for i, edges in enumerate(np.quantile(np.sort(X[:, :-1]), shares, axis=1).T):
        if (np.diff(edges) > 0).all():
            bins = np.searchsorted(edges[1:-1], X[i, :-1])
            counts = np.bincount(bins)
            level, step = (
                np.bincount(bins, values)[counts > 0] / counts[counts > 0]
                for values in (X[i, :-1], np.diff(X[i]))
            )
            if 0 < np.sum(level ** (2 * degree)) < np.inf:  # Else LAPACK prints a complaint.
                drifts[i] = np.polyfit(level, step, degree)
    return drifts
