"""Find each query's nearest reference series under dynamic time warping.

A vector's lanes are references, all warped against one query, so one query already fills the
vector. Only cells that can still beat the nearest so far are computed, as in Herrmann and Webb,
"Early abandoning and pruning for elastic distances including dynamic time warping" (2021). The
answer is that of the full search.
"""

from typing import NamedTuple, Self

import numpy as np
from numba import int64, uint64

from tsclab.data.dataset import Series
from tsclab.models.kernels import inlined
from tsclab.models.simd import (
    LANES,
    Vector,
    aligned_zeros,
    all_greater,
    broadcast,
    fma,
    load,
    load_rows,
    minimum,
    store,
    vector_kernel,
)

ROWS = 4
"""Query points warped together, so that the CPU need not wait for each cell's left neighbour."""
SKETCH_POINTS = 32
FAR = np.finfo(np.float32).max
INFINITY = np.float32(np.inf)


class Packed(NamedTuple):
    """Series of any lengths, end to end: series i is ``points[starts[i]:starts[i + 1]]``."""

    points: np.ndarray  # (n_points, n_channels)
    starts: np.ndarray

    @classmethod
    def of(cls, X: Series) -> Self:
        """Pack series of shape (n_channels, length)."""
        points = np.ascontiguousarray(np.concatenate([series.T for series in X]))
        return cls(points, np.cumsum([0, *(series.shape[1] for series in X)]))

    def take(self, rows: np.ndarray) -> "Packed":
        """A copy of some of the series."""
        return self.of([self.points[self.starts[i] : self.starts[i + 1]].T for i in rows])

    def sketches(self) -> np.ndarray:
        """A row per series, of the means of its equal parts."""
        lengths = np.diff(self.starts)[:, None]
        edges = self.starts[:-1, None] + lengths * np.arange(SKETCH_POINTS) // SKETCH_POINTS
        sizes = np.maximum(np.diff(edges.ravel(), append=len(self.points)), 1, dtype=np.float32)
        means = np.add.reduceat(self.points, edges.ravel()) / sizes[:, None]
        return means.reshape(len(lengths), -1)


class _Space(NamedTuple):
    """Working space. Every last axis of length `LANES` has a lane per reference."""

    query: np.ndarray  # (point, channel), after rows of infinity that fill its first block
    chosen: np.ndarray  # the reference in each lane
    lanes: np.ndarray  # (point and channel, lane)
    bands: np.ndarray  # (lane, 2): the least and the greatest reference point less query point
    tolls: np.ndarray  # (that difference plus the query's length, lane): 0 in the band, else inf
    costs: np.ndarray  # (reference point, lane): the last finished row of the warping matrix


def find_nearest(
    queries: Packed, references: Packed, window: float, order: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """Each query's nearest reference: the first of equals, or -1 if every distance overflows.

    Parameters
    ----------
    queries, references : Packed
        In float32.
    window : float
        How far a path may stray, as a share of the shorter series, beyond the difference in length.
    order : ndarray of shape (n_queries, n_references)
        The order in which to try references. The sooner a near one comes, the less is computed.
    bounds : float32 ndarray of that shape
        Lower bounds of the distances, or zeros. They are raised in place to what the search learns.
    """
    n, m = (int(np.diff(series.starts).max()) for series in (queries, references))
    n_channels = queries.points.shape[1]
    space = _Space(
        np.full((n + ROWS, n_channels), INFINITY),
        np.zeros(LANES, np.intp),
        aligned_zeros(m * n_channels, LANES),
        np.zeros((LANES, 2), np.intp),
        aligned_zeros(n + m + ROWS, LANES),
        aligned_zeros(m, LANES),
    )
    nearest = np.full(len(order), -1)
    _search(queries, references, float(window), order, bounds, space, nearest)
    return nearest


@vector_kernel
def _search(
    queries: Packed,
    references: Packed,
    window: float,
    order: np.ndarray,
    bounds: np.ndarray,
    space: _Space,
    nearest: np.ndarray,
) -> None:
    starts, chosen = references.starts, space.chosen
    for q in range(len(order)):
        n, best, position = _load_query(queries, q, space), FAR, 0
        while position < order.shape[1]:
            n_chosen = 0
            while position < order.shape[1] and n_chosen < LANES:
                chosen[n_chosen] = order[q, position]
                n_chosen += bounds[q, order[q, position]] <= best
                position += 1
            if n_chosen == 0:
                break
            _warp(n, _load_lanes(references, n_chosen, n, window, space), best, space)
            beaten = np.nextafter(best, INFINITY)
            for lane in range(n_chosen):
                r = chosen[lane]
                distance = space.costs[starts[r + 1] - starts[r] - 1, lane]
                bounds[q, r] = distance if distance < beaten else beaten
                if distance < best or (distance == best and r < nearest[q]):
                    best, nearest[q] = distance, r


@inlined
def _load_query(queries: Packed, q: int, space: _Space) -> int:
    """Copy a query, and return its length."""
    start, n = queries.starts[q], queries.starts[q + 1] - queries.starts[q]
    for i in range(n):
        for channel in range(space.query.shape[1]):
            space.query[ROWS + i, channel] = queries.points[start + i, channel]
    for lane in range(LANES):
        space.bands[lane, 0] = 1  # no band is this, so the tolls will be set afresh
    return n


@inlined
def _load_lanes(references: Packed, n_chosen: int, n: int, window: float, space: _Space) -> int:
    """Lay out the chosen references and their bands, and return the length of the longest."""
    points, starts = references
    _, chosen, lanes, bands, tolls, _ = space
    n_channels, longest = points.shape[1], 0
    for lane in range(n_chosen):
        longest = max(longest, starts[chosen[lane] + 1] - starts[chosen[lane]])
    for lane in range(LANES):
        r = chosen[min(lane, n_chosen - 1)]
        m, values = starts[r + 1] - starts[r], points[starts[r] :].flat
        for k in range(uint64(m * n_channels)):
            lanes[k, lane] = values[k]
        for k in range(m * n_channels, longest * n_channels):
            lanes[k, lane] = -INFINITY
        radius = int(window * min(n, m))
        low, high = min(m - n, 0) - radius, max(m - n, 0) + radius
        if bands[lane, 0] != low or bands[lane, 1] != high:
            bands[lane, 0], bands[lane, 1] = low, high
            for k in range(len(tolls)):
                tolls[k, lane] = 0 if low <= k - n <= high else INFINITY
    return longest


@inlined
def _warp(n: int, m: int, best: np.float32, space: _Space) -> None:
    """Leave the matrix's last row in `costs`: exact where at most `best`, and above it elsewhere.

    Only columns `start:end` of a row hold a cost that can lead to a better path.
    """
    query, _, lanes, _, tolls, costs = space
    n_channels, start, end = query.shape[1], 0, 0
    for j in range(m):
        store(costs, (j, 0), broadcast(INFINITY))
    for i in range(-(-n % ROWS), n, ROWS):
        # The column before the first. A path enters from just above the query's first point.
        corner, a, b = _entry(i), _entry(i + 1), _entry(i + 2)
        c, d = _entry(i + 3), broadcast(INFINITY)
        j, top = uint64(start), uint64(ROWS + i)
        while int64(j) < m:
            to_d, to_c, to_b, to_a = load_rows(tolls, (int64(j) - i - 3 + n, 0), ROWS)
            for channel in range(uint64(n_channels)):
                point = load(lanes, (j * uint64(n_channels) + channel, 0))
                to_a = _add_square(to_a, point - query[top, channel])
                to_b = _add_square(to_b, point - query[top + uint64(1), channel])
                to_c = _add_square(to_c, point - query[top + uint64(2), channel])
                to_d = _add_square(to_d, point - query[top + uint64(3), channel])
            above = load(costs, (j, 0))
            new_a = to_a + minimum(minimum(corner, above), a)
            new_b = to_b + minimum(minimum(a, b), new_a)
            new_c = to_c + minimum(minimum(b, c), new_b)
            d = to_d + minimum(minimum(c, d), new_c)
            corner, a, b, c = above, new_a, new_b, new_c
            store(costs, (j, 0), d)
            j += uint64(1)
            if int64(j) > end and all_greater(minimum(minimum(a, b), minimum(c, d)), best):
                break
        end = int64(j)
        while start < end and all_greater(load(costs, (start, 0)), best):
            start += 1
        if start == end:
            return
        while all_greater(load(costs, (end - 1, 0)), best):
            end -= 1


@inlined
def _entry(row: int) -> Vector:
    return broadcast(0.0 if row == 0 else np.inf)


@inlined
def _add_square(total: Vector, difference: Vector) -> Vector:
    return fma(difference, difference, total)
