"""How disordered a dataset is, measured on its series and labels.

Permutation entropy is that of Bandt and Pompe (2002), and sample entropy that of Richman and
Moorman (2000).
"""

from math import factorial, log, log2, nan

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tsclab.data.dataset import Dataset

DESCRIPTORS = {
    "permutation_entropy": "Permutation entropy",
    "spectral_entropy": "Spectral entropy",
    "sample_entropy": "Sample entropy",
    "label_entropy": "Label entropy (bits)",
    "signal_to_noise": "Signal-to-noise ratio",
    "conditional_entropy": "Label entropy given the series (bits)",
}

MOST_SERIES = 24
LONGEST = 8192
LONGEST_FOR_PAIRS = 500
"""Sample entropy compares all pairs of points, so it reads a shorter stretch."""
ORDER = 3


def describe(data: Dataset) -> dict[str, float]:
    """The entropy of the labels, and three entropies of the series; NaN where undefined.

    Each entropy of the series is a mean over a bounded sample: evenly spaced cases, their
    channels taken in turn, with the gaps closed up.
    """
    n_channels = len(data.X[0])
    n = min(MOST_SERIES, len(data.X) * n_channels)
    cases = np.arange(n) * len(data.X) // n
    channels = np.arange(n) * max(1, n_channels // n) % n_channels
    sample = [data.X[case][channel] for case, channel in zip(cases, channels, strict=True)]
    sample = [series[np.isfinite(series)][:LONGEST] for series in sample]
    sample = [series / (np.abs(series).max() or 1) for series in sample if len(series) > ORDER]

    described = {}
    for measure in (permutation_entropy, spectral_entropy, sample_entropy):
        values = [value for value in map(measure, sample) if np.isfinite(value)]
        described[measure.__name__] = float(np.mean(values)) if values else nan
    return described | {"label_entropy": _bits(np.unique(data.y, return_counts=True)[1])}


def permutation_entropy(series: np.ndarray) -> float:
    """The entropy of the orderings of three neighbours, from 0 to 1."""
    orderings = sliding_window_view(series, ORDER).argsort(axis=1, kind="stable")
    return _bits(np.bincount(orderings @ ORDER ** np.arange(ORDER))) / log2(factorial(ORDER))


def spectral_entropy(series: np.ndarray) -> float:
    """The entropy of the one-sided periodogram, from 0 to 1. A constant has none."""
    if np.ptp(series) == 0:
        return nan
    power = np.abs(np.fft.rfft(series - series.mean())) ** 2
    power[1 : (len(series) + 1) // 2] *= 2
    return _bits(power) / log2(len(power))


def sample_entropy(series: np.ndarray) -> float:
    """Minus the log of the chance that stretches that match for two points match for a third."""
    series = series[:LONGEST_FOR_PAIRS]
    near = np.abs(series[:, None] - series) < 0.2 * series.std()
    np.fill_diagonal(near, False)
    twos = near[:-2, :-2] & near[1:-1, 1:-1]
    threes = np.count_nonzero(twos & near[2:, 2:])
    return log(np.count_nonzero(twos) / threes) if threes else nan


def _bits(weights: np.ndarray) -> float:
    from scipy.special import entr

    return float(entr(weights / weights.sum()).sum() / log(2))
