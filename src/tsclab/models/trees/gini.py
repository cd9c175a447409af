"""The search for a Gini split, in trees that look at few of their features in each node.

A node sorts its cases by a feature without comparing them: it marks their ranks in a bitmap and
reads the marks back in order. A second bitmap marks the words in use, so that a small node of a
large tree skips the empty ones.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from tsclab.models.kernels import inlined, kernel
from tsclab.models.trees.columns import are_apart
from tsclab.models.trees.nodes import CONSTANT, Node, Sample

WORD = np.uint64(64)
ONE = np.uint64(1)


class GiniSearch(NamedTuple):
    """The sorted columns of a forest, and one tree's working space."""

    order: np.ndarray  # (n_features, n_cases): the case at each rank
    ranks: np.ndarray  # (n_features, n_cases): the rank of each case
    marks: np.ndarray  # a bit per rank, all clear between sorts
    used_words: np.ndarray  # a bit per word of `marks`
    line: np.ndarray  # a node's cases, sorted
    left: np.ndarray  # the weight of each class left of a cut


@kernel
def new_gini_search(order: np.ndarray, ranks: np.ndarray, n_classes: int) -> GiniSearch:
    """Set aside the working space for one tree."""
    n_cases = order.shape[1]
    marks = np.zeros(n_cases // 64 + 1, np.uint64)
    used_words = np.zeros(len(marks) // 64 + 1, np.uint64)
    line, left = np.empty(n_cases, np.uint32), np.empty(n_classes, np.int64)
    return GiniSearch(order, ranks, marks, used_words, line, left)


@inlined
def _sort_cases(search: GiniSearch, cases: np.ndarray, node: Node, feature: int) -> None:
    order, ranks, marks, used_words, line, _ = search
    for i in range(uint64(node.start), uint64(node.end)):
        rank = ranks[feature, cases[i]]
        word = rank // WORD
        marks[word] |= ONE << rank % WORD
        used_words[word // WORD] |= ONE << word % WORD
    at = uint64(0)
    for group in range(uint64(len(used_words))):
        used, used_words[group] = used_words[group], 0
        while used:
            word = group * WORD + trailing_zeros(used)
            used &= used - ONE
            marked, marks[word] = marks[word], 0
            while marked:
                line[at] = order[feature, word * WORD + trailing_zeros(marked)]
                marked &= marked - ONE
                at += ONE


@inlined
def gini_cut(
    search: GiniSearch, sample: Sample, node: Node, feature: int, best: float
) -> tuple[float, float]:
    """The score and threshold of a feature's first best cut, if that beats `best`.

    The score is minus the children's weighted impurity, rounded as scikit-learn rounds it so
    that ties fall the same way.
    """
    columns, y, weights, cases, counts = sample
    line, left = search.line, search.left
    _sort_cases(search, cases, node, feature)
    last = uint64(node.end - node.start - 1)
    if not are_apart(columns[feature, line[0]], columns[feature, line[last]]):
        return CONSTANT, 0.0
    n_left, n_right, squares_left, squares_right = 0, 0, 0, 0
    for label in range(len(counts)):
        left[label] = 0
        n_right += counts[label]
        squares_right += counts[label] ** 2
    threshold = 0.0
    for i in range(last):
        weight, label = weights[line[i]], y[line[i]]
        squares_left += weight * (2 * left[label] + weight)
        squares_right -= weight * (2 * (counts[label] - left[label]) - weight)
        left[label] += weight
        n_left += weight
        n_right -= weight
        score = -n_right * (1 - squares_right / n_right**2) - n_left * (
            1 - squares_left / n_left**2
        )
        if score > best:
            low, high = columns[feature, line[i]], columns[feature, line[i + ONE]]
            if are_apart(low, high):
                best, threshold = score, low / 2 + high / 2
    return best, threshold
