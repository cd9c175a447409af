"""Find the cases that share points: windows that overlap, and copies."""

from hashlib import sha256

import numpy as np

from tsclab.data.dataset import Dataset, Places, Series
from tsclab.evaluation.overlaps.candidates import candidates
from tsclab.evaluation.overlaps.chains import Chains
from tsclab.evaluation.overlaps.evidence import SHORTEST_COPY, Judge
from tsclab.evaluation.overlaps.points import Pairs, Points


def find_overlaps(data: Dataset) -> Places:
    """Where each case lies in the recording that its overlaps piece together.

    Recordings are numbered. A case that shares nothing has one to itself, and copies lie at one
    place.
    """
    points, chains = Points(data.X, data.lengths), Chains(len(data.y))
    with np.errstate(all="ignore"):  # a flat or empty stretch gives NaN, which is no evidence
        if data.places is None:  # among the many windows of a log, plain ones are equal by chance
            chains.join(_identical(data.X, points))
        if points.length.max() >= SHORTEST_COPY:
            _search(points, chains)
    return Places(chains.chain, chains.start, chains.start + points.length)


def _search(points: Points, chains: Chains) -> None:
    judge = Judge(points)
    for channel, suggested in candidates(points):
        pairs = chains.apart(suggested)
        pairs = _distinct(pairs.take(judge.plausible(pairs, channel)))
        chains.join(pairs.take(judge.same(pairs)))


def _distinct(pairs: Pairs) -> Pairs:
    """Each pair once, whichever of its cases came first."""
    first, second, lag = pairs
    rows = np.where(first < second, [first, second, lag], [second, first, -lag])
    rows = rows[:, np.lexsort(rows)]
    return Pairs(*rows[:, np.diff(rows, prepend=-1).any(axis=0)])


def _identical(X: Series, points: Points) -> Pairs:
    """Each case with the first that equals it, however little detail they hold, unless flat."""
    seen: dict[bytes, int] = {}
    first = np.arange(len(X))
    values = points.values[:, : points.length.sum()]
    low, high = (end.reduceat(values, points.start, axis=1) for end in (np.fmin, np.fmax))
    total = np.add.reduceat(np.nan_to_num(values), points.start, axis=1)
    summary = np.nansum(low + np.pi * high + total, axis=0)  # spares most cases the checksum
    _, kind, count = np.unique(summary, return_inverse=True, return_counts=True)
    for case in np.flatnonzero((count[kind] > 1) & (high > low).any(axis=0)):
        checksum = sha256((X[case] + 0.0).tobytes()).digest()  # -0.0 is 0.0
        first[case] = seen.setdefault(checksum, int(case))
    copies = np.flatnonzero(first != np.arange(len(X)))
    return Pairs(first[copies], copies, np.zeros_like(copies))
