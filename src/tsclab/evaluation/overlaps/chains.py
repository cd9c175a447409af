"""Cases joined into chains, each with its place along its chain."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from tsclab.evaluation.overlaps.points import Pairs


class Chains:
    """Each case's `chain`, a number below the count of cases, and its `start` along it."""

    def __init__(self, n_cases: int) -> None:
        self.chain, self.start = np.arange(n_cases), np.zeros(n_cases, int)

    def apart(self, pairs: Pairs) -> Pairs:
        """The pairs that would join two chains."""
        return pairs.take(np.flatnonzero(self.chain[pairs.first] != self.chain[pairs.second]))

    def join(self, pairs: Pairs) -> None:
        """Join the chains of each pair, moving them so that its cases lie `lag` apart."""
        if not len(pairs.lag):
            return
        n_chains = len(self.chain)
        one, other = self.chain[pairs.first], self.chain[pairs.second]
        offset = self.start[pairs.first] + pairs.lag - self.start[pairs.second]
        joined = components(one, other, n_chains)
        parent = _parents(one, other, roots=np.unique(joined, return_index=True)[1], size=n_chains)
        shift = np.zeros(n_chains + 1, int)
        for child, above, by in ((other, one, offset), (one, other, -offset)):
            in_tree = parent[child] == above
            shift[child[in_tree]] = by[in_tree]
        while (parent != n_chains).any():  # sum the shifts up to the root, in doubling strides
            shift, parent = shift + shift[parent], parent[parent]
        self.chain, self.start = joined[self.chain], self.start + shift[self.chain]


def components(one: np.ndarray, other: np.ndarray, size: int) -> np.ndarray:
    """A number for each of `size` nodes, shared by those that the edges connect."""
    return connected_components(_graph(one, other, size), directed=False)[1]


def _parents(one: np.ndarray, other: np.ndarray, roots: np.ndarray, size: int) -> np.ndarray:
    """Each node's parent in a spanning tree, whose top is an extra node above the `roots`."""
    graph = _graph(np.append(one, np.full(len(roots), size)), np.append(other, roots), size + 1)
    parent = breadth_first_order(graph, size, directed=False)[1]
    parent[size] = size
    return parent


def _graph(one: np.ndarray, other: np.ndarray, size: int) -> coo_array:
    return coo_array((np.ones(len(one)), (one, other)), shape=(size, size))
