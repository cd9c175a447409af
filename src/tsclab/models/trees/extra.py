"""Extra trees: Geurts, Ernst and Wehenkel, "Extremely randomized trees", Machine Learning 63, 2006.

A node gives each of some features one random threshold, and keeps the cut of least entropy. A large
node judges them by a sample of its cases, which keeps the time close to linear in their number.

The features stand in a ring, in an order drawn once per forest, and a node tries a run of them
from a random place. Every feature is as likely to be tried as if each were drawn by itself, but a
case's values lie side by side, and a vector's lanes are features.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import int64, uint64
from scipy.special import xlogy

from tsclab.models.kernels import inlined, kernel, thread_map
from tsclab.models.simd import (
    LANES,
    aligned_zeros,
    broadcast,
    fma,
    load,
    maximum,
    minimum,
    store,
    where_greater,
    whole_vectors,
)
from tsclab.models.trees.columns import FLOAT32_MAX, TOLERANCE
from tsclab.models.trees.forest import Forest
from tsclab.models.trees.grow import count_classes, draw_seeds, partition, xorshift
from tsclab.models.trees.nodes import NO_CUT, NODE, Node, Sample, write_leaf

N_DRAWS = 2**14
"""A node takes its thresholds from one of this many places in a list of random numbers."""
BATCH_VALUES = 2**17
PURE = -1e-9
MOST_TRIED_CASES = 1024
"""The size of a larger node's sample. If that has nothing to cut, all its cases are tried."""


class Ring(NamedTuple):
    """What the trees of a forest share."""

    table: np.ndarray  # (n_cases, place): float32, with the first run repeated after the last place
    features: np.ndarray  # the feature at each place
    n_features: int
    n_tried: int
    uniforms: np.ndarray
    n_log_n: np.ndarray


class Run(NamedTuple):
    """One tree's working space, with a column for each feature that a node tries."""

    ranges: np.ndarray  # the lowest values, and the highest
    thresholds: np.ndarray
    lefts: np.ndarray  # how many of each class a threshold sends left
    present: np.ndarray  # the node's classes


def grow_extra_trees(
    read: Callable[[slice], np.ndarray],
    y: np.ndarray,
    share: float,
    trees: range,
    seed: int,
    n_threads: int = 1,
) -> Forest:
    """Grow some of a seed's trees, each on all cases.

    Parameters
    ----------
    read : callable
        Gives the features of a slice of the cases, with no NaN. They are read as float32.
    y : ndarray of shape (n_cases,)
        Class codes from 0.
    share : float
        The share of the features that a node tries.
    """
    n_features, n_classes = read(slice(1)).shape[1], int(y.max()) + 1
    n_tried = max(1, int(share * n_features))
    width, rng = whole_vectors(n_tried), np.random.default_rng(seed)
    features = np.resize(rng.permutation(n_features), n_features + width)
    table = np.empty((len(y), len(features)), np.float32)
    step = max(1, BATCH_VALUES // n_features)

    def fill(start: int) -> None:
        batch = slice(start, start + step)
        np.clip(read(batch).take(features, axis=1), -FLOAT32_MAX, FLOAT32_MAX, out=table[batch])

    thread_map(fill, range(0, len(y), step), n_threads)
    sizes = np.arange(len(y) + 1)
    uniforms = rng.random(N_DRAWS + width, np.float32)
    ring = Ring(table, features, n_features, n_tried, uniforms, xlogy(sizes, sizes))
    codes, weights = y.astype(np.uint32), np.ones(len(y), np.int64)

    def grow(tree_seed: int) -> np.ndarray:
        cases, counts = np.arange(len(y), dtype=np.uint32), np.empty(n_classes, np.int64)
        if len(y) > MOST_TRIED_CASES:
            np.random.default_rng(tree_seed).shuffle(cases)
        space = aligned_zeros(3 + n_classes, width)
        run = Run(space[:2], space[2], space[3:], np.empty(n_classes, np.uint32))
        nodes = np.empty(2 * len(y), NODE)
        sample = Sample(table.T, codes, weights, cases, counts)
        return nodes[: _grow(ring, sample, run, tree_seed + 1, nodes)].copy()

    seeds = draw_seeds(seed, trees.stop)[trees.start :]
    return Forest(thread_map(grow, seeds, n_threads), n_classes)


@kernel
def _grow(ring: Ring, sample: Sample, run: Run, state: int, nodes: np.ndarray) -> int:
    """Write a tree to `nodes`, and return how many it takes."""
    at, pending = 0, [Node(0, len(sample.cases), 0, 0, -1)]
    while pending:
        node = pending.pop()
        if node.parent >= 0:
            nodes[node.parent].link = at - node.parent
        # The cases are in random order, so the first of a large node are a sample of it.
        first = Node(node.start, min(node.end, node.start + MOST_TRIED_CASES), 0, 0, -1)
        best, place = -1, 0
        for tried in (first, node):
            if count_classes(sample, tried) > 1:
                state = xorshift(state)
                for start in range(state, state + ring.n_features, ring.n_tried):  # till one varies
                    place, state = start % ring.n_features, xorshift(state)
                    _draw_thresholds(ring, sample, tried, run, place, state % N_DRAWS)
                    best = _best_cut(ring, sample, tried, run, place)
                    if best >= 0:
                        break
            if best >= 0 or tried.end == node.end:
                break
        if best < 0:
            at = write_leaf(nodes, at, sample.counts)
            continue
        middle = partition(sample, node, place + best, run.thresholds[best])
        pending.append(Node(middle, node.end, 0, 0, at))
        pending.append(Node(node.start, middle, 0, 0, -1))
        nodes[at].column, nodes[at].value = ring.features[place + best], run.thresholds[best]
        at += 1
    return at


@inlined
def _draw_thresholds(
    ring: Ring, sample: Sample, node: Node, run: Run, place: int, draw: int
) -> None:
    """Uniform within each feature's range in the node, or infinite where it is constant."""
    table, ranges, width = ring.table, run.ranges, len(run.thresholds)
    for k in range(0, width, LANES):
        store(ranges, (0, k), (broadcast(np.inf), broadcast(-np.inf)))
    for i in range(node.start, node.end, 2):
        one, other = sample.cases[i], sample.cases[min(i + 1, node.end - 1)]
        for k in range(0, width, LANES):
            a, b = load(table, (one, place + k)), load(table, (other, place + k))
            low, high = load(ranges, (0, k)), load(ranges, (1, k))
            store(ranges, (0, k), (minimum(minimum(a, b), low), maximum(maximum(a, b), high)))
    for k in range(0, width, LANES):
        low, high = load(ranges, (0, k)), load(ranges, (1, k))
        threshold = fma(load(ring.uniforms, (draw + k,)), high - low, low)
        threshold = where_greater(high, threshold, threshold, low)
        store(run.thresholds, (k,), where_greater(high, low + TOLERANCE, threshold, np.inf))


@inlined
def _best_cut(ring: Ring, sample: Sample, node: Node, run: Run, place: int) -> int:
    """The first of the run's thresholds that leaves the least entropy, or -1 if none cuts.

    With T(n) = n log n, minus the children's weighted entropy is the sum of T over each child's
    class counts, less T of each child's size.
    """
    _, thresholds, lefts, present = run
    n_log_n, counts, n_present = ring.n_log_n, sample.counts, 0
    for label in range(len(counts)):
        if counts[label]:
            present[n_present] = label
            n_present += 1
            for k in range(0, len(thresholds), LANES):
                store(lefts, (label, k), broadcast(0.0))
    for i in range(uint64(node.start), uint64(node.end)):
        case = sample.cases[i]
        label = sample.y[case]
        for k in range(0, len(thresholds), LANES):
            value, threshold = load(ring.table, (case, place + k)), load(thresholds, (k,))
            goes_left = where_greater(value, threshold, 0.0, 1.0)
            store(lefts, (label, k), load(lefts, (label, k)) + goes_left)
    best, record, size = -1, NO_CUT, uint64(node.end - node.start)
    for k in range(uint64(ring.n_tried)):
        score, n_left = 0.0, uint64(0)
        for i in range(uint64(n_present)):
            left = uint64(np.int32(lefts[present[i], k]))
            score += n_log_n[left] + n_log_n[uint64(counts[present[i]]) - left]
            n_left += left
        score -= n_log_n[n_left] + n_log_n[size - n_left]
        if score > record and n_left < size:
            best, record = int64(k), score
            if score > PURE:
                break
    return best
