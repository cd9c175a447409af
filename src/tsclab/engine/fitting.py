"""Cross-validate one model's grid on some folds of one problem."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from tsclab.data.conform import conform
from tsclab.engine.cases import Cases, Fold
from tsclab.errors import InputError
from tsclab.evaluation.metrics import label_metrics, measure
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction
from tsclab.study.models import Model
from tsclab.study.spec import Evaluation


def cross_validate(
    model: Model, cases: Cases, folds: list[Fold], plan: Evaluation
) -> Iterator[dict[str, Any]]:
    """A record per fold and setting.

    Series are brought to the length of a fold's longest training series, so only folds that
    agree on that length share the first stage.
    """

    def length(fold: Fold) -> int:
        return int(cases.lengths[fold.train].max())

    for n_timepoints, alike in groupby(sorted(folds, key=length), length):
        sharing = list(alike)
        parts = [rows for fold in sharing for rows in (fold.train, fold.test, fold.validation)]
        grid = _PreparedGrid(model, cases, np.unique(np.concatenate(parts)), n_timepoints, plan)
        for fold in sharing:
            yield from _score_fold(grid, cases, fold, plan.train_scores)


class _PreparedGrid:
    """A model's first stage on some rows. Each fit and prediction is charged its part of it."""

    def __init__(
        self, model: Model, cases: Cases, rows: np.ndarray, length: int, plan: Evaluation
    ) -> None:
        X = conform(cases.series(rows), length, plan.unequal_lengths)
        self.settings, self._cases, self._rows = model.settings, cases, rows
        self._algorithm = model.algorithm((X.shape[1], length), cases.seed)
        self._drawing, self._preparing = Clock(len(self.settings)), Clock(len(self.settings))
        self._algorithm.draw(self._drawing)
        self._prepared = self._algorithm.prepare(X, self._preparing)

    def fit(self, rows: np.ndarray) -> tuple[Any, np.ndarray]:
        """What `predict` needs, and the seconds that each setting would have taken alone."""
        present, y = np.unique(self._cases.y[rows], return_inverse=True)
        if len(present) < 2:
            raise InputError("The fold's training cases are all of one class.")
        clock = self._clock(rows)
        fitted = self._algorithm.fit(self._prepared, self._rows.searchsorted(rows), y, clock)
        return (fitted, present), clock.seconds + self._drawing.seconds

    def predict(self, trained: Any, rows: np.ndarray) -> tuple[list[Prediction], np.ndarray]:
        """Each setting's prediction, in the codes of all classes, and its seconds."""
        fitted, present = trained
        clock = self._clock(rows)
        raw = self._algorithm.predict(fitted, self._prepared, self._rows.searchsorted(rows), clock)
        return [_align(each, present, len(self._cases.classes)) for each in raw], clock.seconds

    def _clock(self, rows: np.ndarray) -> Clock:
        clock = Clock(len(self.settings))
        clock.seconds += self._preparing.seconds * (len(rows) / len(self._rows))
        return clock


def _align(prediction: Prediction, present: np.ndarray, n_classes: int) -> Prediction:
    """Give classes that the training cases lacked a column: zero, or the lowest decision score."""
    if len(present) == n_classes:
        return prediction
    scores = None
    if prediction.scores is not None:
        scores = np.full((len(prediction.labels), n_classes), min(prediction.scores.min(), 0.0))
        scores[:, present] = prediction.scores
    return Prediction(present[prediction.labels], scores, prediction.kind)


def _score_fold(
    grid: _PreparedGrid, cases: Cases, fold: Fold, train_scores: bool
) -> Iterator[dict[str, Any]]:
    trained, fit_seconds = grid.fit(fold.train)
    predictions, predict_seconds = grid.predict(trained, fold.test)
    extras = _validate(grid, cases, fold, trained)
    if train_scores:
        for extra, own in zip(extras, grid.predict(trained, fold.train)[0], strict=True):
            metrics = measure(cases.y[fold.train], own.labels, own.scores)
            extra |= {f"train_{name}": value for name, value in metrics.items()}
    truth = cases.truth[fold.cases]
    for index, (setting, prediction) in enumerate(zip(grid.settings, predictions, strict=True)):
        scores = prediction.scores
        yield {
            "setting_key": setting.key,
            "fold": fold.number,
            **measure(truth, prediction.labels, scores),
            "fit_seconds": fit_seconds[index],
            "predict_seconds": predict_seconds[index],
            **extras[index],
            "classes": cases.classes,
            "cases": fold.cases.tolist(),
            "groups": None if cases.groups is None else cases.groups[fold.cases].tolist(),
            "truth": truth.tolist(),
            "predicted": prediction.labels.tolist(),
            "scores": None if scores is None else np.ascontiguousarray(scores),
        }


def _validate(grid: _PreparedGrid, cases: Cases, fold: Fold, trained: Any) -> list[dict[str, Any]]:
    """Each setting's scores on cases that it was neither trained nor tested on."""
    if fold.inner is None:
        return [{} for _ in grid.settings]
    rounds = [(grid.predict(grid.fit(rest)[0], held)[0], held) for rest, held in fold.inner]
    if len(fold.validation):
        rounds.append((grid.predict(trained, fold.validation)[0], fold.validation))
    names = ("accuracy", "balanced_accuracy")
    if not rounds:  # too few cases to hold any out: all tie, and the first setting wins
        return [{f"validation_{name}": 0.0 for name in names} for _ in grid.settings]
    truth = np.concatenate([cases.y[rows] for _, rows in rounds])
    extras = []
    for index in range(len(grid.settings)):
        labels = np.concatenate([predictions[index].labels for predictions, _ in rounds])
        metrics = label_metrics(truth, labels)
        extras.append({f"validation_{name}": metrics[name] for name in names})
    return extras
