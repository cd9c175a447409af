"""Whether two stretches are the same measurements, or only alike.

Two measurements of one shape differ by their noise. So once scale and level are matched, a copy
must be closer than its noise allows, and hold more detail than a chance match could. Both are
counted in bits, and each must outweigh the number of ways to lay one case against another.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import entr

from tsclab.evaluation.overlaps.noise import centred, noise_floor, roughness, rounding_step
from tsclab.evaluation.overlaps.points import BATCH, Pairs, Points

MARGIN_BITS = 10
SHORTEST_OVERLAP, SHORTEST_COPY = 8, 5
GLANCE = 12
"""The points in a first look at a pair."""
SAMPLE = 128
"""The cases, and the points of each, that show how calm the data can be."""

LEAST_NOISE = 0.001
"""In standard deviations of a stretch: the noise that even the smoothest is taken to have."""
MOST_ROUNDING = 0.02
"""In the same unit: up to here, a distance that rounding explains speaks for a copy."""

BLUR = 6
"""A change is detail where it is this many times the distance between the two stretches."""
MOST_BITS_PER_POINT = 10
PHRASE = 8
"""Detail counts once, however often a run of this many changes repeats it."""


class Match(NamedTuple):
    """Two sides, over the `n_points` that both have. The `distance` is between their
    standardised values, and NaN if either is flat. `spread` holds each side's deviation."""

    distance: np.ndarray
    spread: np.ndarray
    n_points: np.ndarray

    @classmethod
    def of(cls, both: np.ndarray) -> "Match":
        deviations, spread, count = centred(both, np.isnan(both).any(axis=0))
        correlation = np.einsum("...t,...t", *deviations) / (count * spread[0] * spread[1])
        variance = 2 * np.maximum(1 - correlation, 1e-14) * count / (count - 2)
        return cls(np.sqrt(variance), spread, count)

    def expected(self, noise: np.ndarray, grid: np.ndarray, slack: float = 1) -> np.ndarray:
        """The distance between two separate measurements with each side's `noise`.

        Rounding to a `grid` puts copies 0.41 of its step apart, and noise puts others further.
        """
        step = (grid / self.spread).max(axis=0)
        rounding = np.minimum(2 * step, MOST_ROUNDING) * (self.distance < 0.55 * slack * step)
        least = np.maximum(rounding, LEAST_NOISE)
        return np.sqrt(2) * np.maximum((noise / self.spread).min(axis=0), least)


class Judge:
    """Tells which pairs of cases truly share their points."""

    def __init__(self, points: Points) -> None:
        self.points = points
        self.needed_bits = np.log2(len(points.length) * float(points.length.sum())) + MARGIN_BITS
        self.grid = rounding_step(points.values[:, :BATCH])[:, None]  # of each whole channel
        noise, step, spread = np.zeros((3, len(points.values), len(points.length)))
        for cases in points.batches(points.length):
            series = points.stretches(points.start[cases], points.length[cases])
            noise[:, cases], step[:, cases] = roughness(series), rounding_step(series)
            spread[:, cases] = centred(series, np.isnan(series))[1]
        self.step = np.maximum(step, self.grid)
        self.noise = np.minimum(noise, 2 * np.maximum(_calm(points) * spread, self.grid))

    def plausible(self, pairs: Pairs, channel: int) -> np.ndarray:
        """A quick first look at each pair: a few points of one channel, spread over the overlap."""
        *starts, length = self.points.shared(pairs)
        shortest = np.clip(self.points.length[pairs.second], SHORTEST_COPY, SHORTEST_OVERLAP)
        plausible = length >= shortest
        for at in range(0, len(length), BATCH // GLANCE):
            rows = slice(at, at + BATCH // GLANCE)
            into = np.arange(GLANCE)[:, None] * (length[rows] - 1) // (GLANCE - 1)
            both = np.stack([self.points.values[channel].take(s[rows] + into) for s in starts])
            match = Match.of(both.swapaxes(1, 2))
            noise = self.noise[channel, [pairs.first[rows], pairs.second[rows]]]
            too_far = match.distance > 0.6 * match.expected(noise, self.grid[channel], slack=1.5)
            plausible[rows] &= ~too_far
        return plausible

    def same(self, pairs: Pairs) -> np.ndarray:
        """Whether each pair's whole overlap is the same measurements, in most channels."""
        *starts, length = self.points.shared(pairs)
        same = np.zeros(len(length), bool)
        for rows in self.points.batches(length):
            both = np.stack([self.points.stretches(start[rows], length[rows]) for start in starts])
            same[rows] = self._bits(pairs.take(rows), both) >= self.needed_bits
        return same

    def _bits(self, pairs: Pairs, both: np.ndarray) -> np.ndarray:
        """The evidence that each pair is a copy. `both` is (side, channel, pair, point)."""
        match = Match.of(both)
        noise = np.stack([self.noise[:, pairs.first], self.noise[:, pairs.second]])
        local_noise = roughness(both[0]) / match.spread[0] * match.spread
        expected = match.expected(np.fmin(noise, local_noise), self.grid)
        closeness = (match.n_points - 2) * np.log2(expected / (2 * match.distance))

        shared = np.where(np.isnan(both[1]), np.nan, both[0])
        blur, step = BLUR * match.distance * match.spread[0], self.step[:, pairs.first]
        detail = np.minimum(*(_detail(np.diff(shared, order), blur, step) for order in (1, 2)))

        agrees, varies = closeness > 0, (match.spread > 0).any(axis=0)
        bits = np.minimum(closeness.sum(axis=0, where=agrees), detail.sum(axis=0, where=agrees))
        return np.where(2 * agrees.sum(axis=0) > varies.sum(axis=0), bits, 0)


def _calm(points: Points) -> np.ndarray:
    """The noise of each channel's calmest cases, in their standard deviations.

    A short, jagged shape passes for noise. Data made of shapes has calmer cases to give it away.
    """
    sample = np.random.default_rng(0).permutation(len(points.start))[:SAMPLE]
    series = points.stretches(points.start[sample], np.minimum(points.length[sample], SAMPLE))
    noise = np.array([noise_floor(channel) for channel in series])
    relative = np.nan_to_num(noise / centred(series, np.isnan(series))[1], nan=1, posinf=1)
    return np.quantile(relative, 0.05, axis=1, keepdims=True)


def _detail(changes: np.ndarray, blur: np.ndarray, step: np.ndarray) -> np.ndarray:
    """The bits that say which changes stand out from the `blur`, and their signs and sizes."""
    size = np.abs(changes)
    moves, count = size > blur[..., None], np.isfinite(size).sum(axis=-1)
    share = moves.sum(axis=-1) / count
    which = count * (entr(share) + entr(1 - share)) / np.log(2)
    least_move = size.min(axis=-1, where=moves, initial=np.inf)
    unit = np.maximum(np.where(share < 1, least_move, blur), step)  # a series that rests has steps
    levels = np.where(moves, changes / unit[..., None], 0)
    sizes = np.log2(np.clip(2 * np.abs(levels), 1, 2**MOST_BITS_PER_POINT)).sum(axis=-1)
    return (which + sizes) * _novelty(np.rint(levels))


def _novelty(levels: np.ndarray) -> np.ndarray:
    """The share of the phrases that are new, leaving out those in which nothing moves."""
    phrases, length = levels.copy(), 1
    while length < PHRASE:  # equal phrases get equal sums, and others all but never do
        phrases[..., length:] += np.e**length * phrases[..., :-length]
        length *= 2
    phrases.sort()
    is_new = (np.diff(phrases, prepend=np.inf) != 0) & (phrases != 0)
    return is_new.sum(axis=-1) / np.maximum(np.count_nonzero(phrases, axis=-1), 1)
