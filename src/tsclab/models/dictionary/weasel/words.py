"""Turn every window of a series into a word, at a cost that does not grow with the window.

A letter is the bin of one Fourier value of the window divided by its SD. Value 2k is the
window's product with cos(2 pi k t / size), and value 2k + 1 its product with the sine.

A word is an integer with one group of bits per level of the binning trees, and in each group a
bit per letter. Every cut that a value exceeds flips the bit of the cut's level, which spells the
bin in a Gray code. So the word for a smaller alphabet is the low bits of that for a larger one.

The kernels take one series at a time, so that their scratch rows stay in the nearest caches.
Their loops index slices from zero, which lets the compiler vectorise them.
"""

from dataclasses import dataclass

import numpy as np

from tsclab.models.kernels import kernel

FLAT = 1e-8
"""A window is flat if its SD is at most this, and at most this share of its series' range."""


class Channel:
    """One channel of some series, with the SD up to which each one's windows count as flat."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = np.ascontiguousarray(values)
        self.flat_sd = FLAT * np.minimum(np.ptp(values, axis=1), 1.0)


@dataclass(frozen=True)
class Speller:
    """How windows of one size become words.

    Attributes
    ----------
    size : int
    letters : (n_letters,) array
        The Fourier value behind each letter.
    cuts : (n_letters, alphabet_size - 1) array
        Each letter's tree of thresholds, level by level, with infinity where a node is unsplit.
    """

    size: int
    letters: np.ndarray
    cuts: np.ndarray

    def spell(self, channel: Channel) -> np.ndarray:
        """The (n_cases, n_offsets) words of the windows at every offset."""
        n_timepoints = channel.values.shape[1]
        waves = np.stack(
            [self.letters & ~1, self.letters | 1, self.letters, self.letters ^ 1], axis=1
        )
        basis = fourier_basis(self.size, waves)
        basis[:, 2] *= 1 - 2 * (self.letters[:, None] % 2)  # cos(a + 90 degrees) is -sin(a)
        basis = np.ascontiguousarray(basis[:, :, np.arange(n_timepoints) % self.size])
        return _spell(channel.values, channel.flat_sd, self.size, self.letters, basis, self.cuts)

    def mask(self, alphabet_size: int) -> int:
        """The bits of a word that spell it in an alphabet of this size, or a smaller one."""
        return alphabet_size ** len(self.letters) - 1


def fourier_basis(size: int, values: np.ndarray) -> np.ndarray:
    """The wave of each of the Fourier `values`, along a new last axis."""
    time = np.arange(size)
    angles = 2 * np.pi / size * time
    steps = values[..., None] // 2 * time % size
    return np.stack([np.cos(angles), np.sin(angles)])[values[..., None] % 2, steps]


def disjoint_values(channel: Channel, size: int) -> np.ndarray:
    """The (n_cases, n_windows, n_values) Fourier values of windows laid end to end.

    The last window ends with the series, so it may overlap the one before it.
    """
    n_cases, n_timepoints = channel.values.shape
    starts = np.minimum(np.arange(0, n_timepoints, size), n_timepoints - size)
    windows, levels = _scaled_windows(channel.values, channel.flat_sd, size, starts)
    values = windows.reshape(-1, size) @ fourier_basis(size, np.arange(size + size % 2)).T
    values[:, 0] = levels.ravel()
    return values.reshape(n_cases, len(starts), -1)


@kernel
def _scaled_windows(
    X: np.ndarray, flat_sd: np.ndarray, size: int, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Windows less their first point and divided by their SD, and their levels."""
    windows = np.empty((len(X), len(starts), size))
    levels = np.empty((len(X), len(starts)))
    for case in range(len(X)):
        for index in range(len(starts)):
            points, scaled = X[case, starts[index] :], windows[case, index]
            first, total, squares = points[0], 0.0, 0.0
            for t in range(size):
                step = points[t] - first
                total += step
                squares += step * step
            scale, levels[case, index] = _normalise(first, total, squares, size, flat_sd[case])
            for t in range(size):
                scaled[t] = (points[t] - first) * scale
    return windows, levels


@kernel
def _normalise(
    pivot: float, total: float, squares: float, size: int, flat_sd: float
) -> tuple[float, float]:
    """A window's 1 / SD and its level, value 0, from the sums of its points less `pivot`.

    A flat window has no shape, and its level is its plain sum.
    """
    spread = np.sqrt(max(squares * size - total * total, 0.0))
    varies = spread > flat_sd * size
    scale = size / spread if varies else 0.0
    return scale, (total + pivot * size) * (scale if varies else 1.0)


@kernel
def _spell(
    X: np.ndarray,
    flat_sd: np.ndarray,
    size: int,
    letters: np.ndarray,
    basis: np.ndarray,
    cuts: np.ndarray,
) -> np.ndarray:
    n_cases, n_timepoints = X.shape
    words = np.zeros((n_cases, n_timepoints - size + 1), np.uint32)
    scales, levels = np.empty(words.shape[1]), np.empty(words.shape[1])
    values, changes = np.empty(words.shape[1]), np.empty(n_timepoints)
    sums = np.empty((3, n_timepoints))
    for case in range(n_cases):
        _slide_moments(X[case], size, flat_sd[case], sums, scales, levels)
        _changes(X[case], size, changes)
        for letter in range(len(letters)):
            if letters[letter] > 0:
                _slide_value(changes, size, basis[letter], scales, sums, values)
            row = values if letters[letter] > 0 else levels
            _add_letter(row, cuts[letter], letter, len(letters), words[case])
    return words


@kernel
def _slide_moments(
    x: np.ndarray,
    size: int,
    flat_sd: float,
    sums: np.ndarray,
    scales: np.ndarray,
    levels: np.ndarray,
) -> None:
    """Fill in the scale and level of the window at every offset.

    All the windows that start in one block of `size` points hold its last point, the pivot. Their
    sums run outwards from there and nothing is ever subtracted, so an offset or a spike costs no
    accuracy, and a constant window has an SD of exactly zero.
    """
    pivots, totals, squares = sums[0], sums[1], sums[2]
    for start in range(0, len(scales), size):
        before, after = x[start:], x[start + size - 1 :]
        block_pivots, block_totals, block_squares = pivots[start:], totals[start:], squares[start:]
        pivot, total, square = after[0], 0.0, 0.0
        for back in range(size):
            t = np.uint64(size - 1 - back)
            total += before[t] - pivot
            square += (before[t] - pivot) ** 2
            block_pivots[t], block_totals[t], block_squares[t] = pivot, total, square
        total, square = 0.0, 0.0
        for ahead in range(min(size, len(after))):
            total += after[ahead] - pivot
            square += (after[ahead] - pivot) ** 2
            block_totals[ahead] += total
            block_squares[ahead] += square
    for offset in range(len(scales)):
        scales[offset], levels[offset] = _normalise(
            pivots[offset], totals[offset], squares[offset], size, flat_sd
        )


@kernel
def _changes(x: np.ndarray, size: int, changes: np.ndarray) -> None:
    """Fill in each point less the one that leaves the window as it enters."""
    for t in range(size):
        changes[t] = x[t] - x[0]
    entering, later = x[size:], changes[size:]
    for t in range(len(entering)):
        later[t] = entering[t] - x[t]


@kernel
def _slide_value(
    changes: np.ndarray,
    size: int,
    basis: np.ndarray,
    scales: np.ndarray,
    sums: np.ndarray,
    values: np.ndarray,
) -> None:
    """Fill in one Fourier value of the window at every offset.

    The waves repeat every `size` points, so a running sum of `changes` times a wave is the
    window's product with that wave. `basis` holds the cosine and the sine, then the weights that
    turn those two products to the phase at which each window starts.
    """
    real, imaginary = 0.0, 0.0
    for t in range(len(changes)):
        real += changes[t] * basis[0, t]
        imaginary += changes[t] * basis[1, t]
        sums[0, t], sums[1, t] = real, imaginary
    reals, imaginaries = sums[0, size - 1 :], sums[1, size - 1 :]
    for t in range(len(values)):
        values[t] = (reals[t] * basis[2, t] + imaginaries[t] * basis[3, t]) * scales[t]


@kernel
def _add_letter(
    values: np.ndarray, cuts: np.ndarray, letter: int, n_letters: int, words: np.ndarray
) -> None:
    bit = 1 << letter
    for node in range(len(cuts)):
        cut, flip = cuts[node], np.uint32(bit)
        for t in range(len(words)):
            words[t] ^= flip if values[t] > cut else np.uint32(0)
        if (node + 1) & (node + 2) == 0:  # the last node of a level
            bit <<= n_letters
