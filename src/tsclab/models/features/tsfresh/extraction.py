"""Feature extraction: tsfresh's calculators, with fast equals in place of the slowest.

A replacement has the name of the calculator that it stands for. It takes a block of series,
(n_series, n_timepoints), and returns (n_series, len(parameters)), each row from its series alone.
"""

import warnings
from collections.abc import Callable

import numpy as np

from tsclab.models.features.tsfresh import (
    entropies,
    library,
    regressions,
    spectra,
    summaries,
    wavelets,
)
from tsclab.models.features.tsfresh.library import Parameters
from tsclab.models.kernels import thread_map

BLOCK_POINTS = 2**15
"""Series are taken in blocks of about this many points, so that temporaries stay in cache."""

REPLACEMENTS: dict[str, Callable[[np.ndarray, Parameters], np.ndarray]] = {
    replacement.__name__: replacement
    for replacement in (
        entropies.approximate_entropy,
        entropies.lempel_ziv_complexity,
        entropies.permutation_entropy,
        entropies.sample_entropy,
        regressions.agg_linear_trend,
        regressions.ar_coefficient,
        regressions.augmented_dickey_fuller,
        regressions.friedrich_coefficients,
        regressions.linear_trend,
        regressions.max_langevin_fixed_point,
        regressions.partial_autocorrelation,
        spectra.fft_coefficient,
        spectra.fourier_entropy,
        spectra.spkt_welch_density,
        summaries.benford_correlation,
        summaries.change_quantiles,
        summaries.longest_strike_above_mean,
        summaries.longest_strike_below_mean,
        wavelets.cwt_coefficients,
        wavelets.number_cwt_peaks,
    )
}


def extract(name: str, parameters: Parameters, X: np.ndarray, n_threads: int = 1) -> np.ndarray:
    """One calculator's features, (n_cases, n_channels, len(parameters)), not yet imputed."""
    n_cases, n_channels, n_timepoints = X.shape
    series = X.reshape(-1, n_timepoints)
    step = max(1, BLOCK_POINTS // n_timepoints)
    blocks = (series[start : start + step] for start in range(0, len(series), step))
    with warnings.catch_warnings(action="ignore"):
        if name in REPLACEMENTS:
            parts = thread_map(
                lambda block: REPLACEMENTS[name](block, parameters), blocks, n_threads
            )
        else:  # These hold the GIL, so threads would only slow them.
            parts = [np.array([library.calculate(name, x, parameters) for x in b]) for b in blocks]
    return np.concatenate(parts, dtype=np.float64).reshape(n_cases, n_channels, -1)
