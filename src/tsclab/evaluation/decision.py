"""The decision rule for a balanced metric."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone


def balanced_labels(probabilities: np.ndarray, class_counts: np.ndarray) -> np.ndarray:
    """The most probable class if all were equally frequent, given their sizes in training.

    For true probabilities, no rule has a higher balanced accuracy. A class of one case,
    which may be a mistyped label, is given no advantage.
    """
    sizes = np.where(class_counts > 1, class_counts, class_counts.max())
    return (probabilities / sizes).argmax(axis=1)


class BalancedClassifier(ClassifierMixin, BaseEstimator):
    """Predicts by `balanced_labels`, and leaves the estimator's probabilities as they are."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any) -> Self:
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_, self.class_counts_ = np.unique(y, return_counts=True)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.estimator_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[balanced_labels(self.predict_proba(X), self.class_counts_)]
