"""Learn what the letters of a word are: which Fourier values, and where each is cut into bins."""

from functools import cache

import numpy as np

from tsclab.models.dictionary.weasel.words import Channel, Speller, disjoint_values
from tsclab.models.kernels import kernel

CONSTANT_VARIANCE = 1e-8
"""A Fourier value that varies no more than this is not ranked."""

SMALLEST_GAP = np.float32(1e-7)
"""No cut falls between values this close. As in scikit-learn's trees, they are float32."""

LARGEST = float(np.finfo(np.float32).max)


@cache
def word_length(size: int) -> int:
    """Four or six letters, fixed by the window size alone."""
    return int(np.random.RandomState(size).choice([4, 6]))


def learn_speller(channel: Channel, y: np.ndarray, size: int, alphabet_size: int) -> Speller:
    """Choose and bin the Fourier values that best tell the classes' disjoint windows apart."""
    values = disjoint_values(channel, size)
    letters = choose_letters(values, y, word_length(size))
    columns = values.reshape(-1, values.shape[2]).T[letters]
    return Speller(size, letters, entropy_cuts(columns, y.repeat(values.shape[1]), alphabet_size))


def choose_letters(values: np.ndarray, y: np.ndarray, n_letters: int) -> np.ndarray:
    """The values with the highest ANOVA F, or the first ones if too few vary."""
    sums, squares = _class_sums(values, y, y.max() + 1)
    counts = np.bincount(y) * values.shape[1]
    correction = sums.sum(axis=0) ** 2 / counts.sum()
    total = squares - correction
    between = (sums**2 / counts[:, None]).sum(axis=0) - correction
    (varying,) = np.nonzero(total > CONSTANT_VARIANCE * counts.sum())
    if len(varying) < n_letters:
        return np.arange(n_letters)
    explained = between[varying] / total[varying]  # rises with F, and is finite where F is not
    return np.sort(varying[np.argsort(-explained, kind="stable")[:n_letters]])


@kernel
def _class_sums(values: np.ndarray, y: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Sums per class and overall sums of squares, both of the values less the first window's."""
    n_cases, n_windows, n_values = values.shape
    sums, squares = np.zeros((n_classes, n_values)), np.zeros(n_values)
    for case in range(n_cases):
        own = sums[y[case]]
        for window in range(n_windows):
            for index in range(n_values):
                step = values[case, window, index] - values[0, 0, index]
                own[index] += step
                squares[index] += step * step
    return sums, squares


def entropy_cuts(columns: np.ndarray, y: np.ndarray, alphabet_size: int) -> np.ndarray:
    """The thresholds of an entropy tree with `alphabet_size` leaves on each row of `columns`.

    Each class code rides in the low half of a 64-bit integer whose high half sorts as its value
    does, because a plain sort is several times faster than an indirect one.
    """
    bits = _flip_negatives(columns.clip(-LARGEST, LARGEST).astype(np.float32).view(np.int32))
    pairs = np.ascontiguousarray(bits, dtype=np.int64) << 32 | y
    pairs.sort()
    values = _flip_negatives((pairs >> 32).astype(np.int32)).view(np.float32)
    counts = np.arange(len(y) + 1)
    # In fixed point, the sums are exact: cuts of equal gain tie, and the lowest wins.
    n_log_n = counts * np.log(np.maximum(counts, 1))
    n_log_n = (n_log_n * (2.0**60 / n_log_n[-1])).astype(np.int64)
    return _grow_trees(values, pairs.astype(np.uint32), y.max() + 1, alphabet_size - 1, n_log_n)


def _flip_negatives(bits: np.ndarray) -> np.ndarray:
    """Map the bits of floats to integers in the same order, or back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


@kernel
def _grow_trees(
    values: np.ndarray, y: np.ndarray, n_classes: int, n_nodes: int, n_log_n: np.ndarray
) -> np.ndarray:
    """Split each sorted row level by level. The children of node i are 2i + 1 and 2i + 2."""
    cuts = np.empty((len(values), n_nodes))
    for row in range(len(values)):
        spans = np.zeros((2 * n_nodes + 1, 2), np.int64)
        spans[0, 1] = values.shape[1]
        for node in range(n_nodes):
            start, end = spans[node, 0], spans[node, 1]
            split = start + _best_split(
                values[row, start:end], y[row, start:end], n_classes, n_log_n
            )
            cuts[row, node] = np.inf
            if split > start:
                cuts[row, node] = values[row, split - 1] / 2.0 + values[row, split] / 2.0
                spans[2 * node + 1, 0], spans[2 * node + 1, 1] = start, split
                spans[2 * node + 2, 0], spans[2 * node + 2, 1] = split, end
    return cuts


@kernel
def _best_split(values: np.ndarray, y: np.ndarray, n_classes: int, n_log_n: np.ndarray) -> int:
    """How many values go left in the split that leaves least entropy; 0 if there is no split."""
    one, n_values = np.uint64(1), np.uint64(len(y))
    left, right = np.zeros(n_classes, np.uint64), np.zeros(n_classes, np.uint64)
    for label in y:
        right[label] += one
    if len(y) == 0 or right[y[0]] == n_values:
        return 0
    purity, best, best_count = 0, -(2**62), 0
    for index in range(len(y) - 1):
        label, moved = y[index], np.uint64(index + 1)
        on_left, on_right = left[label], right[label]
        left[label], right[label] = on_left + one, on_right - one
        purity += n_log_n[on_left + one] - n_log_n[on_left]
        purity += n_log_n[on_right - one] - n_log_n[on_right]
        gain = purity - n_log_n[moved] - n_log_n[n_values - moved]
        if gain > best and values[moved] > values[index] + SMALLEST_GAP:
            best, best_count = gain, index + 1
    return best_count
