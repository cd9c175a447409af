"""When a metric is balanced, and the decision rule for one that is."""

from collections.abc import Iterable

import numpy as np

_UNBALANCED = 1.25
"""From this ratio of class sizes, accuracy favours the larger classes enough to mislead."""


def balanced_labels(probabilities: np.ndarray, class_counts: np.ndarray) -> np.ndarray:
    """The most probable class if all were equally frequent, given their sizes in training.

    For true probabilities, no rule has a higher balanced accuracy. A class of one case,
    which may be a mistyped label, is given no advantage.
    """
    sizes = np.where(class_counts > 1, class_counts, class_counts.max())
    return (probabilities / sizes).argmax(axis=1)


def resolve_metric(metric: str, class_counts: Iterable[int]) -> str:
    """Replace "auto" by accuracy or, for unbalanced classes, balanced accuracy."""
    if metric != "auto":
        return metric
    counts = [count for count in class_counts if count > 1] or [1]  # no stray label
    return "balanced_accuracy" if max(counts) >= _UNBALANCED * min(counts) else "accuracy"
