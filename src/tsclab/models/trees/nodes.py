"""How trees are stored and walked.

A tree is an array of `NODE` in depth-first order, so a split's left child is the next node.

======  ===========  ==========================  =========================
Kind    column       link                        value
======  ===========  ==========================  =========================
split   its feature  steps to its right child    its threshold
leaf    a class      0, or -1 if another follows  that class's share
======  ===========  ==========================  =========================

A leaf takes one node for each class in it, so a tree on n cases has fewer than 2n nodes.
"""

from typing import NamedTuple

import numpy as np

from tsclab.models.kernels import kernel

NODE = np.dtype([("column", np.int32), ("link", np.int32), ("value", np.float64)])

# A cut scores 0 if both children are pure, and less otherwise. Two scores stand for no cut.
NO_CUT = -(2.0**53)
CONSTANT = -np.inf


def tree_bytes(n_cases: int, n_classes: int) -> float:
    """What a tree takes on hard data, where it is largest."""
    return 200 + n_cases * min(6 + 4 * float(np.log2(n_classes)), 2 * NODE.itemsize)


class Sample(NamedTuple):
    """What one tree learns from."""

    columns: np.ndarray  # (n_features, n_cases), float32
    y: np.ndarray  # uint32
    weights: np.ndarray  # how often each case was drawn
    cases: np.ndarray  # those drawn, rearranged so that each node holds a run of them
    counts: np.ndarray  # the weight of each class in the node being grown


class Node(NamedTuple):
    """A node that is still to be grown."""

    start: int  # its run of `Sample.cases`
    end: int
    depth: int
    n_constant: int  # how many features its ancestors found constant
    parent: int  # the split that links to it, or -1 if it is not a right child


@kernel
def write_leaf(nodes: np.ndarray, at: int, counts: np.ndarray) -> int:
    """Write a leaf with these class counts from node `at`, and return the next free node."""
    total = counts.sum()
    for label in range(len(counts)):
        if counts[label]:
            nodes[at].column = label
            nodes[at].link = -1
            nodes[at].value = counts[label] / total
            at += 1
    nodes[at - 1].link = 0
    return at


@kernel
def add_votes(nodes: np.ndarray, features: np.ndarray, votes: np.ndarray) -> None:
    """Add one tree's class shares to `votes`. `features` is (n_features, n_cases)."""
    for case in range(len(votes)):
        at = 0
        while nodes[at].link > 0:
            node = nodes[at]
            at += node.link if features[node.column, case] > node.value else 1
        while True:
            votes[case, nodes[at].column] += nodes[at].value
            if nodes[at].link == 0:
                break
            at += 1
