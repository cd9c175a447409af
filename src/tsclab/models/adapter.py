"""The adapter that lets any scikit-learn-style estimator run as an `Algorithm`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from tsclab.errors import InputError
from tsclab.hashing import seeded
from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction

SERIES_LIBRARIES = ("aeon.", "sktime.", "tslearn.", "pyts.multivariate.")
BISECTIONS = 12


class Fitted(NamedTuple):
    """An estimator per setting, and a training case of each class."""

    estimators: list[Any]
    examples: np.ndarray


class EstimatorAdapter(Algorithm[np.ndarray, Fitted]):
    """Shares nothing: each setting is cloned and fitted from scratch."""

    def __init__(
        self, settings: Sequence[Any], shape: tuple[int, int], seed: int, flatten: bool
    ) -> None:
        super().__init__(settings, shape, seed)
        self.flatten = flatten

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        return X

    def fit(self, prepared: np.ndarray, rows: np.ndarray, y: np.ndarray, clock: Clock) -> Fitted:
        estimators = [seeded_clone(setting, self.seed) for setting in self.settings]
        for index, estimator in enumerate(estimators):
            np.random.seed(self.seed)  # for estimators that draw from NumPy's global stream
            X = lay_out(prepared[rows], estimator, self.flatten)
            try:
                with clock.charge([index]):
                    estimator.fit(X, y.copy())
            except (IndexError, ValueError) as error:
                other = str(not self.flatten).lower()
                error.add_note(f"X had {X.ndim} dimensions; flatten = {other} changes that.")
                raise
        return Fitted(estimators, prepared[rows[np.unique(y, return_index=True)[1]]])

    def predict(
        self, fitted: Fitted, prepared: np.ndarray, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        predictions = []
        for index, estimator in enumerate(fitted.estimators):
            X, examples = (
                lay_out(cases, estimator, self.flatten)
                for cases in (prepared[rows], fitted.examples)
            )
            given = X.copy()  # an estimator may write to its input
            with clock.charge([index]):
                labels = np.ravel(estimator.predict(given))
            if len(labels) != len(X) or not np.isin(labels, range(len(examples))).all():
                raise InputError("predict must return one of the training labels for each case.")
            predictions.append(_with_scores(labels.astype(int), estimator, X, examples))
        return predictions

    def sizes(self, fitted: Fitted) -> list[int | None]:
        return [None] * len(self.settings)


def lay_out(X: np.ndarray, estimator: Any, flatten: bool) -> np.ndarray:
    """(n_cases, n_channels, n_timepoints) as the estimator takes it: with `flatten`, as a table."""
    if flatten:
        return X.reshape(len(X), -1)
    if _is_from(_series_reader(estimator), "tslearn."):
        return np.ascontiguousarray(X.transpose(0, 2, 1))
    return X.reshape(len(X), 1, -1) if is_univariate_only(estimator) else X


def seeded_clone(estimator: Any, seed: int) -> Any:
    """An unfitted copy. Its outermost open `random_state` is `seed`; others get their own."""
    copy = clone(estimator, safe=False)
    if hasattr(copy, "set_params"):
        parameters = copy.get_params().items()
        names = [name for name, v in parameters if name.endswith("random_state") and v is None]
        seeds = {name: int(seeded(seed, name).integers(2**31 - 1)) for name in names}
        outermost = sorted(names, key=lambda name: name.count("__"))[:1]
        copy.set_params(**seeds | dict.fromkeys(outermost, seed))
    elif "random_state" in signature(type(copy)).parameters and copy.random_state is None:
        copy.random_state = seed
    return copy


def is_tabular(estimator: Any) -> bool:
    """Whether scikit-learn's tags say that it takes a table, and none of its parts takes series."""
    if not isinstance(estimator, BaseEstimator):
        return False
    return not any(map(_takes_series, [estimator, *estimator.get_params().values()]))


def is_univariate_only(estimator: Any) -> bool:
    """Whether it needs a case's channels joined end to end, by aeon's or sktime's tag."""
    reader = _series_reader(estimator)
    is_tagged = _is_from(reader, "aeon.", "sktime.") and hasattr(reader, "predict")
    return is_tagged and not reader.get_tag("capability:multivariate")


def _series_reader(estimator: Any) -> Any:
    """The estimator or, in a pipeline, search or ensemble, its first part that takes series."""
    parts = estimator.get_params().values() if _is_from(estimator, "sklearn.") else ()
    return next(filter(_takes_series, [estimator, *parts]), estimator)


def _takes_series(part: Any) -> bool:
    return _is_from(part, *SERIES_LIBRARIES) or (
        isinstance(part, BaseEstimator) and get_tags(part).input_tags.three_d_array
    )


def _is_from(part: Any, *packages: str) -> bool:
    """Whether it has, or overrides, a `fit` from one of these packages."""
    homes = (kind.__module__ for kind in type(part).__mro__ if "fit" in vars(kind))
    return any(home.startswith(packages) for home in homes)


def _with_scores(
    labels: np.ndarray, estimator: Any, X: np.ndarray, examples: np.ndarray
) -> Prediction:
    """Add the first scores on offer that say more than the labels do."""
    offers = [(estimator, "predict_proba"), (estimator, "decision_function")]
    if _is_from(estimator, "aeon.") and estimator.get_tag("algorithm_type") == "convolution":
        offers.append((getattr(estimator, "pipeline_", None), "decision_function"))  # its ridge
    for owner, name in offers:
        with suppress(AttributeError, NotImplementedError):  # some have a method only to refuse
            method = getattr(owner, name)
            scores = np.asarray(method(X.copy()), dtype=float)
            if name == "decision_function" and scores.ndim == 1:
                scores = np.column_stack([-scores, scores])
            if scores.shape != (len(X), len(examples)):
                raise InputError(
                    f"The scores have shape {scores.shape}, for {len(X)} cases and "
                    f"{len(examples)} classes."
                )
            if not _is_one_hot(scores) or _ever_hesitates(method, *examples[:2]):
                shares = name == "predict_proba" and scores.min() >= 0
                shares = shares and np.allclose(scores.sum(axis=1), 1, atol=1e-3)
                return Prediction(labels, scores, "probabilities" if shares else "decisions")
    return Prediction(labels)


def _is_one_hot(scores: np.ndarray) -> bool:
    return bool(np.isin(scores, (0, 1)).all())


def _ever_hesitates(method: Callable[..., Any], first: np.ndarray, second: np.ndarray) -> bool:
    """Whether scores are graded at the border between a case of class 0 and one of class 1.

    One-hot scores alone prove nothing: a forest gives them too, on a few easy cases.
    """
    for _ in range(BISECTIONS):
        middle = (first + second) / 2
        scores = np.ravel(method(np.array([middle])))
        if not _is_one_hot(scores):
            return True
        first, second = (middle, second) if scores[0] else (first, middle)
    return False
