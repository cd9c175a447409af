"""The search for an entropy split, in trees that look at every feature in each node.

Every column is sorted once. A split deals each column into its children in order, from one of
two buffers into the other, so that no node sorts. All weights are 1.

With T(n) = n log n, minus the children's weighted entropy is the sum of T over each child's class
counts, less T of each child's size. T is tabulated in fixed point: moving a case across the cut
is then one look-up, sums do not drift, and cuts with the same counts tie exactly.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from tsclab.models.kernels import inlined, kernel
from tsclab.models.trees.columns import are_apart
from tsclab.models.trees.nodes import CONSTANT, Node, Sample

ONE = np.uint64(1)


class EntropySearch(NamedTuple):
    """One tree's sorted columns and working space."""

    lines: np.ndarray  # (2, n_features, n_cases): sorted cases, at even and at odd depths
    n_log_n: np.ndarray
    steps: np.ndarray  # class by class, what each further case that moves left adds to the score
    size_terms: np.ndarray  # what a cut after each position takes from the score
    cursors: np.ndarray  # each class's next entry in `steps`
    goes_left: np.ndarray


@kernel
def new_entropy_search(order: np.ndarray, n_classes: int) -> EntropySearch:
    """Set aside the working space for one tree."""
    n_features, n_cases = order.shape
    lines = np.empty((2, n_features, n_cases), np.uint32)
    for feature in range(n_features):
        for i in range(n_cases):
            lines[0, feature, i] = order[feature, i]
    unit = 2.0**52 / (n_cases * np.log(n_cases + 1))  # every score is exact as a float
    n_log_n = np.zeros(n_cases + 1, np.int64)
    for n in range(1, n_cases + 1):
        n_log_n[n] = unit * n * np.log(n)
    steps, size_terms = np.empty(n_cases, np.int64), np.empty(n_cases, np.int64)
    cursors, goes_left = np.empty(n_classes, np.uint32), np.empty(n_cases, np.uint32)
    return EntropySearch(lines, n_log_n, steps, size_terms, cursors, goes_left)


@inlined
def tabulate_node(search: EntropySearch, counts: np.ndarray, node: Node) -> None:
    """Fill the tables that all features of a node share."""
    table = search.n_log_n
    at, all_right = 0, 0
    for count in counts:
        all_right += table[count]
        for left in range(count):
            right = count - left
            search.steps[at] = table[left + 1] - table[left] + table[right - 1] - table[right]
            at += 1
    for i in range(node.start, node.end):
        search.size_terms[i] = table[i + 1 - node.start] + table[node.end - i - 1] - all_right


@inlined
def entropy_cut(
    search: EntropySearch, sample: Sample, node: Node, feature: int, best: float
) -> tuple[float, float]:
    """The score and threshold of a feature's first best cut, if that beats `best`."""
    lines, _, steps, size_terms, cursors, _ = search
    columns, y, _, _, counts = sample
    side, first, last = uint64(node.depth & 1), uint64(node.start), uint64(node.end - 1)
    low, high = lines[side, feature, first], lines[side, feature, last]
    if not are_apart(columns[feature, low], columns[feature, high]):
        return CONSTANT, 0.0
    if best == 0:
        return best, 0.0
    at = 0
    for label in range(len(counts)):
        cursors[label] = at
        at += counts[label]
    moved, record, threshold = 0, int(best), 0.0
    for i in range(first, last):
        label = y[lines[side, feature, i]]
        moved += steps[cursors[label]]
        cursors[label] += 1
        if moved - size_terms[i] > record:
            low = columns[feature, lines[side, feature, i]]
            high = columns[feature, lines[side, feature, i + ONE]]
            if are_apart(low, high):
                record, threshold = moved - size_terms[i], low / 2 + high / 2
    return float(record), threshold


@inlined
def deal_columns(search: EntropySearch, cases: np.ndarray, node: Node, middle: int) -> None:
    """Hand every column to a node's children, of which the left has `cases` up to `middle`."""
    lines, goes_left = search.lines, search.goes_left
    for i in range(node.start, node.end):
        goes_left[cases[i]] = i < middle
    side = uint64(node.depth & 1)
    for feature in range(lines.shape[1]):
        left, right = uint64(node.start), uint64(middle)
        for i in range(uint64(node.start), uint64(node.end)):
            case = lines[side, feature, i]
            is_left = uint64(goes_left[case])
            lines[side ^ ONE, feature, left if is_left else right] = case
            left += is_left
            right += is_left ^ ONE
