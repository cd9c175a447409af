"""Which pairs of cases might share points, without comparing every pair.

Each point gets a symbol for the turn that the series takes there, which no change of scale or level
alters, and a word made of the symbols that follow. Sorting all the words, as in a suffix array,
puts the stretches that go on alike for longest side by side. A few probes from each case then name
their neighbours in that order.
"""

from collections.abc import Iterator

import numpy as np

from tsclab.evaluation.overlaps.points import BATCH, Pairs, Points

ALPHABETS = ((1, 3), (1, 11), (1, 1), (4, 2))
"""The step between the points of a turn, and the bits in a symbol. Fine symbols tell smooth series
apart, coarse ones survive rounding, and long steps serve smooth series that were rounded."""

MOST_CHANNELS = 3
PROBES_IN_ALL, FEWEST_PROBES, MOST_PROBES = 50_000, 3, 16
ANGLES = 2**16


def candidates(points: Points) -> Iterator[tuple[int, Pairs]]:
    """Rounds of pairs worth a look, each with the channel that suggested them."""
    n_probes = np.clip(PROBES_IN_ALL // len(points.start), FEWEST_PROBES, MOST_PROBES)
    last_probe = np.maximum(points.length - 12, points.length // 2)
    into_case = np.outer(np.linspace(0, 1, n_probes), last_probe).astype(int)
    case_at = np.arange(len(points.start), dtype=np.int32).repeat(points.length)
    for channel in _liveliest(points.values):
        values = points.values[channel, : len(case_at)]
        angles = {step: _angles(values, step) for step in {step for step, _ in ALPHABETS}}
        for step, bits in ALPHABETS:
            index = _Index(_symbols(angles[step], bits), step, bits)
            # First points go first. They find most overlaps, which later rounds can then skip.
            for probes in np.split(points.start + into_case, [1]):
                here, there = index.neighbours(probes.ravel())
                first, second = case_at[there], case_at[here]
                lag = (there - points.start[first]) - (here - points.start[second])
                yield channel, Pairs(first, second, lag)


class _Index:
    """Every position's word, in the high bits of an integer whose low bits are the position."""

    def __init__(self, symbols: np.ndarray, step: int, bits: int) -> None:
        self.position_mask = np.uint64(2 ** len(symbols).bit_length() - 1)
        self.keys = np.empty(len(symbols), np.uint64)
        for start in range(0, len(symbols), BATCH):
            words = _words(symbols[start : start + BATCH + 64 * step], step, bits)[:BATCH]
            positions = np.arange(start, start + len(words), dtype=np.uint64)
            self.keys[start : start + BATCH] = words & ~self.position_mask | positions
        self.in_order = np.sort(self.keys)

    def neighbours(self, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each probe's position twice, and those of the words just before and after its own."""
        rank = np.searchsorted(self.in_order, np.sort(self.keys[probes]))
        here = self.in_order[np.tile(rank, 2)]
        there = self.in_order.take(np.concatenate([rank - 1, rank + 1]), mode="clip")
        return (here & self.position_mask).astype(int), (there & self.position_mask).astype(int)


def _liveliest(values: np.ndarray) -> np.ndarray:
    """The channels that most often move from one point to the next."""
    moves = [np.count_nonzero((row[1:] > row[:-1]) | (row[1:] < row[:-1])) for row in values]
    return np.argsort(np.negative(moves), kind="stable")[:MOST_CHANNELS]


def _angles(values: np.ndarray, step: int) -> np.ndarray:
    """The direction of each two successive changes, taken as a vector, on a scale of `ANGLES`.

    It is measured round a diamond, which keeps the order of angles and needs no arctangent.
    """
    angles = np.zeros(len(values), np.uint16)
    for start in range(0, len(values), BATCH):
        part = values[start : start + BATCH + 2 * step]
        change = part[step:] - part[:-step]
        one, two = change[:-step], change[step:]
        angle = np.copysign(1 - one / (np.abs(one) + np.abs(two)), two) * (ANGLES / 4)
        angle[np.isnan(angle)] = 0
        # Rounded values favour simple angles. The half keeps those off the edges of their bins.
        angles[start : start + len(angle)] = (angle + (ANGLES + 0.5)).astype(np.int32)
    return angles


def _symbols(angles: np.ndarray, bits: int) -> np.ndarray:
    """Angles cut into 2**bits ranges that are about equally common."""
    sample = angles[:: len(angles) // BATCH | 1]
    edges = np.unique(np.sort(sample)[np.arange(1, 2**bits) * len(sample) // 2**bits])
    table = np.arange(len(edges) + 1, dtype=np.uint16).repeat(np.diff([0, *edges, ANGLES]))
    return table.take(angles)


def _words(symbols: np.ndarray, step: int, bits: int) -> np.ndarray:
    """From each position, as many symbols `step` apart as fit 64 bits, the first highest."""
    words = symbols.astype(np.uint64) << np.uint64(64 - bits)
    count = 1
    while count * bits < 64:
        words[: -count * step] |= words[count * step :] >> np.uint64(count * bits)
        count *= 2
    return words
