"""Random forests: Breiman, "Random Forests", Machine Learning 45, 2001.

For the same seed, the trees are those of scikit-learn's default `RandomForestClassifier`.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tsclab.models.kernels import thread_map
from tsclab.models.trees.columns import as_columns, sort_columns
from tsclab.models.trees.grow import draw_seeds, grow_gini_tree
from tsclab.models.trees.nodes import add_votes


@dataclass(frozen=True)
class Forest:
    """Fitted trees that vote with the class shares of their leaves."""

    trees: list[np.ndarray]
    n_classes: int

    def vote(self, features: np.ndarray, votes: np.ndarray) -> None:
        """Add each tree's vote on (n_cases, n_features) to (n_cases, n_classes)."""
        columns = as_columns(features)
        for tree in self.trees:
            add_votes(tree, columns, votes)

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """The trees' mean vote on (n_cases, n_features), as (n_cases, n_classes)."""
        votes = np.zeros((len(features), self.n_classes))
        self.vote(features, votes)
        return votes / len(self.trees)


def grow_forest(
    features: np.ndarray,
    y: np.ndarray,
    n_trees: int,
    seed: int,
    n_threads: int = 1,
    first_tree: int = 0,
) -> Forest:
    """Grow a random forest.

    Parameters
    ----------
    features : ndarray of shape (n_cases, n_features)
        With no NaN. Values are read as float32, and clipped to its range.
    y : ndarray of shape (n_cases,)
        Class codes from 0.
    n_trees : int
    seed : int
    n_threads : int
    first_tree : int
        Leave out this many trees from the start, since a smaller forest already has them.
    """
    columns = as_columns(features)
    order = sort_columns(columns)
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.arange(len(y), dtype=np.uint32), axis=1)
    n_classes = int(y.max()) + 1
    grow = partial(grow_gini_tree, columns, order, ranks, y.astype(np.uint32), n_classes)
    return Forest(thread_map(grow, draw_seeds(seed, n_trees)[first_tree:], n_threads), n_classes)
