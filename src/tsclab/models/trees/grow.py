"""Grow one unpruned tree, depth first.

Bootstrap samples and features are drawn from the random streams that scikit-learn uses, so a
seed gives its tree.
"""

import numpy as np
from numba import uint64

from tsclab.models.kernels import inlined, kernel
from tsclab.models.trees.entropy import (
    EntropySearch,
    deal_columns,
    entropy_cut,
    new_entropy_search,
    tabulate_node,
)
from tsclab.models.trees.gini import GiniSearch, gini_cut, new_gini_search
from tsclab.models.trees.nodes import CONSTANT, NO_CUT, NODE, Node, Sample, write_leaf

SEED_LIMIT = 2**31 - 1


def draw_seeds(seed: int, n_seeds: int) -> list[int]:
    """The seeds that scikit-learn and aeon hand to the first members of an ensemble."""
    return np.random.RandomState(seed).randint(SEED_LIMIT, size=n_seeds).tolist()


@kernel
def first_draw(seed: int) -> int:
    """The first of `draw_seeds`, which is what an estimator inside another one is given."""
    np.random.seed(seed)
    return np.random.randint(0, SEED_LIMIT)


@kernel
def grow_gini_tree(
    columns: np.ndarray,
    order: np.ndarray,
    ranks: np.ndarray,
    y: np.ndarray,
    n_classes: int,
    seed: int,
) -> np.ndarray:
    """A tree on a bootstrap sample that tries the square root of its features in each node."""
    np.random.seed(seed)
    weights = np.zeros(len(y), np.int64)
    for _ in range(len(y)):
        weights[np.random.randint(0, len(y))] += 1
    sample = _new_sample(columns, y, weights, n_classes)
    search = new_gini_search(order, ranks, n_classes)
    return _grow(sample, int(np.sqrt(len(columns))), seed, search, None)


@kernel
def grow_entropy_tree(
    columns: np.ndarray, order: np.ndarray, y: np.ndarray, n_classes: int, seed: int
) -> np.ndarray:
    """A tree on all cases and all features. The seed decides between equally good splits."""
    sample = _new_sample(columns, y, np.ones(len(y), np.int64), n_classes)
    return _grow(sample, len(columns), seed, None, new_entropy_search(order, n_classes))


@kernel
def _new_sample(columns: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int) -> Sample:
    cases = np.empty(len(y), np.uint32)
    n_drawn = 0
    for case in range(len(y)):
        cases[n_drawn] = case
        n_drawn += weights[case] > 0
    return Sample(columns, y, weights, cases[:n_drawn], np.empty(n_classes, np.int64))


@kernel
def _grow(
    sample: Sample, n_tried: int, seed: int, gini: GiniSearch | None, entropy: EntropySearch | None
) -> np.ndarray:
    """Grow a tree with whichever search is given. Numba compiles the other one away."""
    state = first_draw(seed) or 1
    features, constants = np.arange(len(sample.columns)), np.arange(len(sample.columns))
    nodes, at = np.empty(2 * len(sample.cases), NODE), 0
    pending = [Node(0, len(sample.cases), 0, 0, -1)]
    while pending:
        node = pending.pop()
        if node.parent >= 0:
            nodes[node.parent].link = at - node.parent
        if count_classes(sample, node) == 1:
            at = write_leaf(nodes, at, sample.counts)
            continue
        score, feature, threshold, n_constant, state = _best_split(
            sample, node, features, n_tried, state, gini, entropy
        )
        _keep_constants(features, constants, node.n_constant, n_constant)
        if score == NO_CUT:
            at = write_leaf(nodes, at, sample.counts)
            continue
        middle = partition(sample, node, feature, threshold)
        if entropy is not None and score < 0:
            deal_columns(entropy, sample.cases, node, middle)
        pending.append(Node(middle, node.end, node.depth + 1, n_constant, at))
        pending.append(Node(node.start, middle, node.depth + 1, n_constant, -1))
        nodes[at].column, nodes[at].value = feature, threshold
        at += 1
    return nodes[:at].copy()


@inlined
def count_classes(sample: Sample, node: Node) -> int:
    """Weigh each class in the node, and return how many are present."""
    _, y, weights, cases, counts = sample
    counts[:] = 0
    n_present = 0
    for i in range(uint64(node.start), uint64(node.end)):
        n_present += counts[y[cases[i]]] == 0
        counts[y[cases[i]]] += weights[cases[i]]
    return n_present


@inlined
def _best_split(
    sample: Sample,
    node: Node,
    features: np.ndarray,
    n_tried: int,
    state: int,
    gini: GiniSearch | None,
    entropy: EntropySearch | None,
) -> tuple[float, int, float, int, int]:
    """Draw `n_tried` features, or more until one varies, and keep the first best cut.

    `features` is shuffled in place into five runs: known constants drawn, known constants not
    drawn, constants found here, features not drawn, and features tried.
    """
    if entropy is not None:
        tabulate_node(entropy, sample.counts, node)
    best, best_feature, best_threshold = NO_CUT, 0, 0.0
    n_skipped, n_found, tried_from = 0, 0, len(features)
    while tried_from > node.n_constant + n_found and (n_tried > 0 or tried_from == len(features)):
        n_tried -= 1
        state = xorshift(state)
        pick = n_skipped + np.uint32(state & SEED_LIMIT) % np.uint32(
            tried_from - n_found - n_skipped
        )
        if pick < node.n_constant:
            _swap(features, pick, n_skipped)
            n_skipped += 1
            continue
        pick += n_found
        feature = features[pick]
        if gini is not None:
            score, threshold = gini_cut(gini, sample, node, uint64(feature), best)
        if entropy is not None:
            score, threshold = entropy_cut(entropy, sample, node, uint64(feature), best)
        if score == CONSTANT:
            _swap(features, pick, node.n_constant + n_found)
            n_found += 1
            continue
        tried_from -= 1
        _swap(features, pick, tried_from)
        if score > best:
            best, best_feature, best_threshold = score, feature, threshold
    return best, best_feature, best_threshold, node.n_constant + n_found, state


@inlined
def _keep_constants(features: np.ndarray, constants: np.ndarray, n_known: int, n_all: int) -> None:
    """Put the known constants back in the order that other nodes rely on, and add the new."""
    for i in range(n_known):
        features[i] = constants[i]
    for i in range(n_known, n_all):
        constants[i] = features[i]


@inlined
def partition(sample: Sample, node: Node, feature: int, threshold: float) -> int:
    """Move the cases that go left to the front of the node's run, and return where they end."""
    middle = node.start
    for i in range(node.start, node.end):
        goes_left = sample.columns[feature, sample.cases[i]] <= threshold
        _swap(sample.cases, i, middle)
        middle += goes_left
    return middle


@inlined
def _swap(items: np.ndarray, i: int, j: int) -> None:
    items[i], items[j] = items[j], items[i]


@inlined
def xorshift(state: int) -> int:
    """The next state of Marsaglia's 32-bit generator."""
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ ((state << 5) & 0xFFFFFFFF)
