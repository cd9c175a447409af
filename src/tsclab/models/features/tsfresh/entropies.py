"""Fast equals of tsfresh's calculators that count repeated patterns."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import entr

from tsclab.models.features.tsfresh.library import Parameters
from tsclab.models.kernels import kernel


def permutation_entropy(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Entropy of the orderings of short windows."""
    entropies = np.full((len(X), len(parameters)), np.nan)
    for column, p in enumerate(parameters):
        width = p["dimension"]
        if width <= X.shape[1]:
            # NumPy's default sort, so that ties fall as they do in tsfresh.
            orders = sliding_window_view(X, width, axis=1)[:, :: p["tau"]].argsort()
            for i, codes in enumerate(orders @ width ** np.arange(width)):
                counts = np.unique(codes, return_counts=True)[1]
                entropies[i, column] = entr(np.sort(counts) / len(codes)).sum()
    return entropies


def lempel_ziv_complexity(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Phrases per point in the Lempel-Ziv parsing of the binned series."""
    phrases = np.empty((len(X), len(parameters)))
    lows, highs = X.min(axis=1), X.max(axis=1)
    for column, p in enumerate(parameters):
        edges = lows[:, None] + np.arange(1, p["bins"]) * ((highs - lows) / p["bins"])[:, None]
        phrases[:, column] = [_count_phrases(x, e) for x, e in zip(X, edges, strict=True)]
    return phrases / X.shape[1]


@kernel
def _count_phrases(x: np.ndarray, edges: np.ndarray) -> int:
    """Walk a trie of phrases, where `longer[phrase, symbol]` is 0 until that phrase is seen."""
    longer = np.zeros((len(x) + 1, len(edges) + 1), np.int32)
    count = phrase = 0
    for value in x:
        symbol = 0
        for edge in range(len(edges)):
            symbol += edges[edge] < value
        if longer[phrase, symbol]:
            phrase = longer[phrase, symbol]
        else:
            count += 1
            longer[phrase, symbol] = count
            phrase = 0
    return count


def approximate_entropy(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """How much rarer a window's near matches become when it grows by a point."""

    def entropy(x: np.ndarray, m: int, r: float) -> float:
        if len(x) <= m + 1:
            return 0.0
        short, long = (_count_matches(x, width, r * x.std()) for width in (m, m + 1))
        return abs(np.log(short / len(short)).mean() - np.log(long / len(long)).mean())

    return np.array([[entropy(x, **p) for p in parameters] for x in X])


def sample_entropy(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Log ratio of the near matches among windows of two points and of three."""
    pairs = np.array([[(_count_matches(x, w, 0.2 * x.std()) - 1).sum() for w in (2, 3)] for x in X])
    return -np.log(pairs[:, 1:] / pairs[:, :1])


@kernel
def _count_matches(x: np.ndarray, width: int, tolerance: float) -> np.ndarray:
    """For each window, how many windows (itself too) are within `tolerance` at every point."""
    n_windows = max(len(x) - width + 1, 0)
    counts = np.zeros(n_windows, np.int64)
    near = np.empty(n_windows, np.bool_)
    for start in range(n_windows):
        near[:] = True
        for offset in range(width):  # The other windows are innermost, which vectorises.
            value, others = x[start + offset], x[offset:]
            for other in range(n_windows):
                near[other] &= abs(others[other] - value) <= tolerance
        for other in range(n_windows):
            counts[other] += near[other]
    return counts
