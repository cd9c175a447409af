"""The estimator of a model that is some features and then the ridge."""

import numpy as np

from tsclab.models.base import StagedClassifier
from tsclab.models.ridge.model import RidgeAlgorithm


class RidgeEstimator(StagedClassifier):
    """Base of the classifiers whose `algorithm` is a `RidgeAlgorithm`."""

    _algorithm: RidgeAlgorithm

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """The ridge's scores, near 1 for a case's class and near -1 for the others.

        Parameters
        ----------
        X : ndarray of shape (n_cases, n_channels, n_timepoints)

        Returns
        -------
        ndarray of shape (n_cases, n_classes)
            With two classes only the second column, of shape (n_cases,), as scikit-learn's
            scorers expect.
        """
        self._check_is_fitted()
        X = self._preprocess_collection(X, store_metadata=False)
        self._check_shape(X)
        scores = self._algorithm.decisions(self._fitted[0], self._prepare(X), np.arange(len(X)))
        return scores[:, 1] if self.n_classes_ == 2 else scores
