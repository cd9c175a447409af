"""Turn each window of a series into a word of up to eight binary letters, and count the words.

A letter says whether one Fourier value of the window, divided by the window's SD, is at most a
breakpoint. Each Fourier value is a filter slid along the series. A vector's lanes are neighbouring
windows, so one series already fills the vector.
"""

from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numba import uint64

from tsclab.models.kernels import inlined, thread_map
from tsclab.models.ridge.features import blocks
from tsclab.models.simd import (
    LANES,
    Vector,
    aligned_zeros,
    broadcast,
    fma,
    load,
    sqrt,
    store,
    vector_kernel,
    where_greater,
)

N_LETTERS = 8
N_WORDS = 2**N_LETTERS
PADDING = 10
FLAT_VARIANCE = 1e-12
TIE = 1e-4
"""Added to each breakpoint, so that rounding does not decide the letter of a value on it."""
BINNING_WINDOWS = 1024
"""Letters are chosen from at most this many windows of the training series."""


class Member(NamedTuple):
    """One way to cut a series into windows."""

    line: int  # of `as_lines`
    window: int
    dilation: int
    by_median: bool  # or else by the middle of the range


class Alphabets(NamedTuple):
    """The members' fields, and their letters. A letter that a member lacks is never set."""

    lines: np.ndarray
    windows: np.ndarray
    dilations: np.ndarray
    filters: np.ndarray  # (member, point, letter), as in `_fourier_basis`
    breakpoints: np.ndarray  # (member, letter)

    @classmethod
    def learn(
        cls, members: list[Member], lines: np.ndarray, rng: np.random.Generator, n_threads: int = 1
    ) -> Self:
        """From the lines of some training series."""
        which, windows, dilations, _ = np.array(members, np.intp).T.copy()
        filters = np.zeros((len(members), windows.max(), N_LETTERS), np.float32)
        breakpoints = np.full((len(members), N_LETTERS), -np.inf, np.float32)
        streams = rng.spawn(len(members))

        def fill(i: int) -> None:
            sample = _disjoint_windows(members[i], lines, streams[i])
            chosen, points = _choose_letters(sample, members[i].by_median)
            filters[i, : windows[i], : len(points)] = chosen.T
            breakpoints[i, : len(points)] = points + TIE

        thread_map(fill, range(len(members)), n_threads)
        return cls(which, windows, dilations, filters, breakpoints)


def _choose_letters(sample: np.ndarray, by_median: bool) -> tuple[np.ndarray, np.ndarray]:
    """The filters whose values vary most between (point, window), and their breakpoints."""
    window, n = sample.shape
    basis, changes = _fourier_basis(window), sample[1:]
    changes -= sample[0]
    variances = np.einsum("ij,ij->j", changes, changes) / window
    variances -= np.square(changes.sum(axis=0) / window)
    values = basis @ sample
    values *= 1 / np.sqrt(np.where(variances > FLAT_VARIANCE, variances, 1))
    n_letters = min(N_LETTERS, (window - 1) // 2 * 2)
    chosen = np.sort(np.argsort(-values.var(axis=1), kind="stable")[:n_letters])
    low, median, high = np.sort(values[chosen])[:, [0, n // 2, -1]].round(2).T
    return basis[chosen], median if by_median else low / 2 + high / 2


def as_lines(X: np.ndarray) -> np.ndarray:
    """Each channel between zeros, followed by its difference: (case, 2 * channel, time)."""
    n_cases, n_channels, n_timepoints = X.shape
    lines = np.zeros((n_cases, n_channels, 2, n_timepoints + 2 * PADDING), np.float32)
    with np.errstate(over="ignore"):
        lines[:, :, 0, PADDING:-PADDING] = X
        lines[:, :, 1, PADDING : 1 - PADDING] = np.diff(X, prepend=0, append=0)
    return lines.reshape(n_cases, 2 * n_channels, lines.shape[3])


@cache
def _fourier_basis(window: int) -> np.ndarray:
    """Cosines and sines by turns, to apply to a first value and the others' changes from it."""
    angles = np.outer(np.arange((window + 1) // 2), np.arange(window)) * (2 * np.pi / window)
    basis = np.stack([np.cos(angles), np.sin(angles)], axis=1).reshape(-1, window)
    basis[:, 0] = 0
    basis[0, 0] = window
    return basis.astype(np.float32)


def _disjoint_windows(member: Member, lines: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(point, window): windows end to end along the dilated lines, the last moved back to fit."""
    n_cases, n_lines, n_points = lines.shape
    per_case = -(-n_points // member.window)
    starts = np.minimum(np.arange(per_case) * member.window, n_points - member.window)
    dilated = np.argsort(np.arange(n_points) % member.dilation, kind="stable")
    times = dilated[np.arange(member.window)[:, None] + starts]
    n = n_cases * per_case
    cases, slots = np.divmod(rng.choice(n, min(n, BINNING_WINDOWS), replace=False), per_case)
    return lines.take(times.take(slots, axis=1) + (cases * n_lines + member.line) * n_points)


def count_words(alphabets: Alphabets, lines: np.ndarray, n_threads: int = 1) -> np.ndarray:
    """How often each word occurs, as (case, member and word)."""
    n_cases, _, n_points = lines.shape
    dtype = np.uint16 if n_points < 2**16 else np.uint32
    counts = np.zeros((n_cases, len(alphabets.lines), N_WORDS), dtype)

    def fill(part: slice) -> None:
        dilated, words = aligned_zeros(2, n_points + LANES)
        _count(alphabets, lines[part], dilated, words, counts[part])

    thread_map(fill, blocks(n_cases, n_cases // n_threads + 1), n_threads)
    return counts.reshape(n_cases, counts.shape[1] * N_WORDS)


@vector_kernel
def _count(
    alphabets: Alphabets,
    lines: np.ndarray,
    dilated: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Dilating takes every d-th point from the first, then from the second, and so on."""
    n_points = lines.shape[2]
    for case in range(len(lines)):
        for member, window in enumerate(alphabets.windows):
            line, dilation = lines[case, alphabets.lines[member]], alphabets.dilations[member]
            time, phase = 0, 0
            for i in range(n_points):
                dilated[i] = line[uint64(time)]
                time += dilation
                if time >= n_points:
                    phase += 1
                    time = phase
            filters, breakpoints = alphabets.filters[member], alphabets.breakpoints[member]
            for start in range(0, n_points - window + 1, LANES):
                store(words, (start,), _spell(dilated, start, window, filters, breakpoints))
            for start in range(n_points - window + 1):
                counts[case, member, np.uint8(np.int32(words[start]))] += 1


@inlined
def _spell(
    series: np.ndarray, start: int, window: int, filters: np.ndarray, breakpoints: np.ndarray
) -> Vector:
    """The words of the windows from `start` on. Sums are of changes from a window's first value."""
    first, total, squares = load(series, (start,)), broadcast(0.0), broadcast(0.0)
    w = filters[0]
    a, b, c, d = first * w[0], first * w[1], first * w[2], first * w[3]
    e, f, g, h = first * w[4], first * w[5], first * w[6], first * w[7]
    for k in range(uint64(1), uint64(window)):
        x, w = load(series, (uint64(start) + k,)) - first, filters[k]
        total, squares = total + x, fma(x, x, squares)
        a, b, c, d = fma(x, w[0], a), fma(x, w[1], b), fma(x, w[2], c), fma(x, w[3], d)
        e, f, g, h = fma(x, w[4], e), fma(x, w[5], f), fma(x, w[6], g), fma(x, w[7], h)
    mean = total * (1 / window)
    variance = squares * (1 / window) - mean * mean
    sd, word = sqrt(where_greater(variance, FLAT_VARIANCE, variance, 1.0)), broadcast(0.0)
    for letter, value in enumerate((a, b, c, d, e, f, g, h)):
        word = word + where_greater(sd * breakpoints[letter], value, 1 << letter, 0.0)
    return word
