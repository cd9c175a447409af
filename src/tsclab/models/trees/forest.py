"""Random forests: Breiman, "Random Forests", Machine Learning 45, 2001.

For the same seed, the trees are those of scikit-learn's default `RandomForestClassifier`.
"""

from dataclasses import dataclass

import numpy as np

from tsclab.models.kernels import thread_map
from tsclab.models.trees.columns import as_columns
from tsclab.models.trees.grow import grow_gini
from tsclab.models.trees.nodes import add_votes


@dataclass(frozen=True)
class Forest:
    """Fitted trees that vote with the class shares of their leaves."""

    trees: list[np.ndarray]
    n_classes: int

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """The trees' mean vote, (n_cases, n_classes), on (n_cases, n_features)."""
        columns = as_columns(features)
        votes = np.zeros((len(features), self.n_classes))
        for tree in self.trees:
            add_votes(tree, columns, votes)
        return votes / len(self.trees)


def grow_forest(
    features: np.ndarray, y: np.ndarray, n_trees: int, seed: int, n_threads: int = 1
) -> Forest:
    """Grow a random forest on (n_cases, n_features) with no NaN, and class codes from 0."""
    values = as_columns(features)
    order = values.argsort(axis=1).astype(np.uint32)
    rank = order.argsort(axis=1).astype(np.uint32)
    n_classes, y = int(y.max()) + 1, y.astype(np.uint32)
    seeds = np.random.RandomState(seed).randint(2**31 - 1, size=n_trees).tolist()
    trees = thread_map(lambda s: grow_gini(values, order, rank, y, n_classes, s), seeds, n_threads)
    return Forest(trees, n_classes)
