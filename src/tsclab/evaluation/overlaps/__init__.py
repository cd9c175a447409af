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
    place. The data's own `places` are kept, and recordings that repeat each other are joined.
    """
    n_cases, points = len(data.y), Points(data.X, data.lengths)
    # A flat or empty stretch gives NaN, which counts as no evidence.
    with np.errstate(all="ignore"):
        if data.places is None:
            lengths = data.lengths
            chains = Chains(np.arange(n_cases), np.zeros(n_cases, int))
            chains.join(chains.apart(_identical(data.X, points)))
        else:
            lengths = data.places.stop - data.places.start
            recording = np.unique(data.places.recording, return_inverse=True)[1]
            chains = Chains(recording, data.places.start)
        if np.ptp(chains.chain) and data.lengths.max() >= SHORTEST_COPY:
            _search(points, chains)
    return Places(chains.chain, chains.start, chains.start + lengths)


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
    summary = np.nansum(low + np.e * high + total, axis=0)  # spares most cases the checksum
    _, kind, count = np.unique(summary, return_inverse=True, return_counts=True)
    for case in np.flatnonzero((count[kind] > 1) & (high > low).any(axis=0)):
        checksum = sha256((X[case] + 0.0).tobytes()).digest()  # -0.0 is 0.0
        first[case] = seen.setdefault(checksum, case)
    return Pairs(first, np.arange(len(first)), np.zeros_like(first))
