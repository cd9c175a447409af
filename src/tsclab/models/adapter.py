"""The adapter that lets any scikit-learn-style estimator run as an `Algorithm`."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import numpy as np
from aeon.base import BaseAeonEstimator
from aeon.classification import BaseClassifier
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from tsclab.errors import InputError
from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction

Fitted = tuple[list[Any], int]
"""An estimator per setting, and the number of classes."""


class EstimatorAdapter(Algorithm[np.ndarray, Fitted]):
    """Shares nothing: each setting is cloned and fitted from scratch."""

    def __init__(
        self, settings: Sequence[Any], shape: tuple[int, int], seed: int, flatten: bool
    ) -> None:
        super().__init__(settings, shape, seed)
        self.flatten = flatten

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        return lay_out(X, self.flatten, is_univariate_only(self.settings[0]))

    def fit(self, prepared: np.ndarray, rows: np.ndarray, y: np.ndarray, clock: Clock) -> Fitted:
        estimators = [seeded_clone(setting, self.seed) for setting in self.settings]
        for index, estimator in enumerate(estimators):
            np.random.seed(self.seed)  # for estimators that draw from NumPy's global stream
            X = prepared[rows]
            try:
                with clock.charge([index]):
                    estimator.fit(X, y.copy())
            except (IndexError, ValueError) as error:
                other = str(not self.flatten).lower()
                error.add_note(f"X had {X.ndim} dimensions; flatten = {other} changes that.")
                raise
        return estimators, int(y.max()) + 1

    def predict(
        self, fitted: Fitted, prepared: np.ndarray, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        estimators, n_classes = fitted
        predictions = []
        for index, estimator in enumerate(estimators):
            with clock.charge([index]):
                labels = np.ravel(estimator.predict(prepared[rows]))
            scores = _scores(estimator, prepared[rows])
            predictions.append(_checked(labels, scores, len(rows), n_classes))
        return predictions


def _checked(
    labels: np.ndarray, scores: np.ndarray | None, n_cases: int, n_classes: int
) -> Prediction:
    if len(labels) != n_cases or not np.isin(labels, range(n_classes)).all():
        raise InputError("predict must return one of the training labels for each case.")
    if scores is not None and scores.shape != (n_cases, n_classes):
        raise InputError(
            f"The scores have shape {scores.shape}, for {n_cases} cases and {n_classes} classes."
        )
    if scores is None:
        return Prediction(labels.astype(int))
    shares = (scores >= 0).all() and np.allclose(scores.sum(axis=1), 1, atol=1e-3)
    return Prediction(labels.astype(int), scores, "probabilities" if shares else "decisions")


def lay_out(X: np.ndarray, flatten: bool, join_channels: bool) -> np.ndarray:
    """Series as the rows of a table, as single channels, or as they are."""
    if flatten:
        return X.reshape(len(X), -1)
    return X.reshape(len(X), 1, -1) if join_channels else X


def seeded_clone(estimator: Any, seed: int) -> Any:
    """An unfitted copy in which every `random_state` that was left open is `seed`."""
    copy = clone(estimator, safe=False)
    if hasattr(copy, "set_params"):
        parameters = copy.get_params().items()
        open_seeds = [k for k, v in parameters if k.endswith("random_state") and v is None]
        copy.set_params(**dict.fromkeys(open_seeds, seed))
    elif "random_state" in signature(type(copy)).parameters and copy.random_state is None:
        copy.random_state = seed
    return copy


def is_tabular(estimator: Any) -> bool:
    """Whether scikit-learn's tags say that it takes a table, and none of its parts takes series."""
    if not isinstance(estimator, BaseEstimator):
        return False
    return not any(map(_takes_series, [estimator, *estimator.get_params().values()]))


def is_univariate_only(estimator: Any) -> bool:
    """Whether it is an aeon classifier that needs a case's channels joined end to end."""
    return isinstance(estimator, BaseClassifier) and not estimator.get_tag(
        "capability:multivariate"
    )


def _takes_series(part: Any) -> bool:
    if isinstance(part, BaseAeonEstimator) or type(part).__module__.startswith("sktime."):
        return True
    return isinstance(part, BaseEstimator) and get_tags(part).input_tags.three_d_array


def _scores(estimator: Any, X: np.ndarray) -> np.ndarray | None:
    if isinstance(estimator, BaseClassifier):
        estimator = _aeon_scorer(estimator)
    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(X), dtype=float)
    if hasattr(estimator, "decision_function"):
        scores = np.asarray(estimator.decision_function(X), dtype=float)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    return None


def _aeon_scorer(classifier: BaseClassifier) -> Any:
    """What has real scores. Where aeon has none, its `predict_proba` repeats the hard labels."""
    if type(classifier)._predict_proba is BaseClassifier._predict_proba:
        return None
    heads = [getattr(classifier, name, None) for name in ("estimator_", "_estimator", "clf")]
    if any(hasattr(head, "predict") and not hasattr(head, "predict_proba") for head in heads):
        return getattr(classifier, "pipeline_", None)
    return classifier
