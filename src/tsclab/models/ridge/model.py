"""The algorithm of a model that is some features and then the ridge."""

from abc import abstractmethod
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from tsclab.models.algorithm import Algorithm, Prepared
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction
from tsclab.models.ridge.classifier import PENALTIES, Ridge, fit_ridge
from tsclab.models.ridge.features import ColumnScaling, Features

Transform = TypeVar("Transform")


class RidgeModel(NamedTuple):
    """One setting, fitted."""

    transform: Any
    ridge: Ridge


class RidgeAlgorithm(Algorithm[Prepared, list[RidgeModel]], Generic[Prepared, Transform]):
    """Fits each setting by itself: it learns a transform, and a ridge on its features."""

    is_calibrated = True
    penalties: ClassVar[np.ndarray] = PENALTIES
    dtype: ClassVar[type] = np.float32
    exact_up_to: ClassVar[int] = 0

    @abstractmethod
    def learn(self, setting: int, prepared: Prepared, rows: np.ndarray, y: np.ndarray) -> Transform:
        """What the features of the setting with this index take from the training rows."""

    @abstractmethod
    def features(self, transform: Transform, prepared: Prepared, /) -> Features:
        """The features of any of the prepared rows."""

    def scale(self, transform: Transform, table: np.ndarray) -> ColumnScaling:
        """How to scale features, given those of some training rows."""
        return ColumnScaling.standard(table)

    def for_new_cases(self, transform: Transform) -> Transform:
        """The transform without what only served the fit."""
        return transform

    def fit(
        self, prepared: Prepared, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> list[RidgeModel]:
        return self.fit_with_groups(prepared, rows, y, None, clock)

    def fit_with_groups(
        self,
        prepared: Prepared,
        rows: np.ndarray,
        y: np.ndarray,
        groups: np.ndarray | None,
        clock: Clock,
    ) -> list[RidgeModel]:
        """`fit`, whose held-out scores leave out whole `groups`, as `fit_ridge` takes them."""
        fitted = []
        for i in range(len(self.settings)):
            with clock.charge([i]):
                transform = self.learn(i, prepared, rows, y)
                features, scale = self.features(transform, prepared), partial(self.scale, transform)
                ridge = fit_ridge(
                    features,
                    rows,
                    y,
                    self.penalties,
                    scale,
                    self.dtype,
                    self.n_threads,
                    groups,
                    self.exact_up_to,
                )
                fitted.append(RidgeModel(self.for_new_cases(transform), ridge))
        return fitted

    def predict(
        self, fitted: list[RidgeModel], prepared: Prepared, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        predictions = []
        for i, model in enumerate(fitted):
            with clock.charge([i]):
                probabilities = model.ridge.calibration(self.decisions(model, prepared, rows))
                predictions.append(Prediction.from_probabilities(probabilities))
        return predictions

    def decisions(self, model: RidgeModel, prepared: Prepared, rows: np.ndarray) -> np.ndarray:
        """The ridge's scores for `rows`."""
        return model.ridge.scores(self.features(model.transform, prepared), rows, self.n_threads)
