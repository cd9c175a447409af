"""Fast equals of tsfresh's calculators on the continuous wavelet transform.

Peaks are found as in Du, Kibbe and Lin (2006), "Improved peak detection in mass spectrum by
incorporating continuous wavelet transform-based pattern matching", Bioinformatics 22(17).
"""

import numpy as np
import pywt
from tsfresh.feature_extraction.feature_calculators import _ricker

from tsclab.models.features.tsfresh.library import Parameters
from tsclab.models.features.tsfresh.spectra import take_coefficients
from tsclab.models.kernels import kernel

_HAT_RADIUS = 8
"""PyWavelets' Mexican hat reaches this many widths to either side."""


def cwt_coefficients(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """The first Mexican-hat coefficients, which only the start of a series can affect."""
    widths = sorted({p["w"] for p in parameters})
    reach = max(p["coeff"] for p in parameters) + _HAT_RADIUS * widths[-1] + 2
    transform = take_coefficients(pywt.cwt(X[:, :reach], widths, "mexh")[0], parameters)
    return transform[[widths.index(p["w"]) for p in parameters], :, range(len(parameters))].T


def number_cwt_peaks(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Ridges over the widths 1 to n that are long enough and end above the noise."""
    widths = range(1, max(p["n"] for p in parameters) + 1)
    hats = [_ricker(min(10 * width, X.shape[1]), width)[::-1] for width in widths]
    counts = np.empty((len(X), len(parameters)))
    for i, x in enumerate(X):
        transform = np.array([np.convolve(x, hat, mode="same") for hat in hats])
        noise = _noise_floor(transform[0])
        counts[i] = [_count_ridges(transform[: p["n"]], noise) for p in parameters]
    return counts


@kernel
def _noise_floor(values: np.ndarray) -> np.ndarray:
    """The 10th percentile of a window around each point, a twentieth of the series long."""
    n = len(values)
    span = -(-n // 20)
    ahead = span - span // 2
    floor = np.empty(n)
    window = np.empty(span + 1)  # Its first `size` values are kept sorted as it slides.
    size = 0
    for t in range(-ahead, n):
        if t > span // 2:
            _remove(window[:size], values[t - span // 2 - 1])
            size -= 1
        if 0 < t + ahead <= n:
            _insert(window, size, values[t + ahead - 1])
            size += 1
        if t >= 0:
            rank = 0.1 * (size - 1)
            below = int(rank)
            floor[t] = window[below]
            if rank > below:
                floor[t] = window[below] * (below + 1 - rank) + window[below + 1] * (rank - below)
    return floor


@kernel
def _insert(window: np.ndarray, size: int, value: float) -> None:
    while size > 0 and window[size - 1] > value:
        window[size] = window[size - 1]
        size -= 1
    window[size] = value


@kernel
def _remove(window: np.ndarray, value: float) -> None:
    for i in range(len(window) - 1):
        window[i] = window[i] if window[i] < value else window[i + 1]


@kernel
def _count_ridges(transform: np.ndarray, noise: np.ndarray) -> int:
    """Link the local maxima of (width, time) into ridges, from the widest row down.

    Ridges are numbered as they start; each keeps only its length and its last point.
    """
    n_rows, n = transform.shape
    capacity = n_rows * n
    rows, times = np.empty(capacity, np.int64), np.empty(capacity, np.int64)
    lengths = np.zeros(capacity, np.int64)
    n_ridges = 0
    for row in range(n_rows - 1, -1, -1):
        oldest_at = np.full(n, capacity)
        for ridge in range(n_ridges - 1, -1, -1):
            if rows[ridge] - row <= 2:  # A ridge may skip one row.
                oldest_at[times[ridge]] = ridge
        for t in range(1, n - 1):
            if transform[row, t - 1] < transform[row, t] > transform[row, t + 1]:
                ridge = capacity
                for distance in range((row + 1) // 4 + 1):
                    if ridge == capacity:
                        left, right = max(t - distance, 0), min(t + distance, n - 1)
                        ridge = min(oldest_at[left], oldest_at[right])
                if ridge == capacity:
                    ridge = n_ridges
                    n_ridges += 1
                rows[ridge], times[ridge] = row, t
                lengths[ridge] += 1
    count = 0
    for ridge in range(n_ridges):
        faint = abs(transform[rows[ridge], times[ridge]] / noise[times[ridge]]) < 1
        count += 4 * lengths[ridge] >= n_rows and not faint
    return count
