"""Cross-validate one model's grid: fit once per fold, and predict each test view.

The code of this module, and of what it imports, is part of every result's key.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tsclab.engine.training_set import Fold, TrainingSet, View, take
from tsclab.errors import InputError
from tsclab.evaluation.decision import balanced_labels
from tsclab.evaluation.metrics.labels import ACCURACY, BALANCED_ACCURACY
from tsclab.evaluation.units import groups_of
from tsclab.models.algorithm import Goal
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction

if TYPE_CHECKING:
    from tsclab.study.models import ModelGrid
    from tsclab.study.spec import Evaluation


class FoldResult(NamedTuple):
    """One setting's result on one fold of one test view. Both are given by their positions."""

    view: int
    setting: int
    fold: Fold
    test: np.ndarray
    prediction: Prediction
    fit_seconds: float
    predict_seconds: float
    validation: dict[str, float]
    on_training: Prediction | None
    model_bytes: int | None


class Prepared(NamedTuple):
    """A model's first stage on some rows at one length, and each setting's seconds for it."""

    rows: np.ndarray
    length: int
    values: Any
    seconds: np.ndarray


class Trained(NamedTuple):
    """A fitted grid, the codes and sizes of the classes that it saw, and each setting's seconds."""

    fitted: Any
    classes: np.ndarray
    class_counts: np.ndarray
    seconds: np.ndarray


class Trainer:
    """Runs a grid's two stages at one length, charging each setting what it would cost alone."""

    def __init__(
        self, model: "ModelGrid", training: TrainingSet, length: int, evaluation: "Evaluation"
    ) -> None:
        self._training, self._length, self._policy = training, length, evaluation.unequal_lengths
        self._balanced = training.balanced and model.built_in
        self._algorithm = model.algorithm((len(training.X[0]), length), training.seed)
        self._drawing = self._clock()
        self._algorithm.draw(self._drawing)

    def prepare(self, rows: np.ndarray, view: View | None = None) -> Prepared:
        """The first stage on some rows, as they are trained on or as a view has them."""
        X, places = self._training.X, rows
        if view is not None and view.X is not None:
            X, places = view.X, view.rows.searchsorted(rows)
        series, clock = self._algorithm.conform(take(X, places), self._policy), self._clock()
        return Prepared(rows, self._length, self._algorithm.prepare(series, clock), clock.seconds)

    def join(self, parts: Sequence[Prepared]) -> Prepared:
        rows, _, values, seconds = zip(*parts, strict=True)
        joined = self._algorithm.join(list(values))
        return Prepared(np.concatenate(rows), self._length, joined, np.sum(seconds, axis=0))

    def fit(self, prepared: Prepared, rows: np.ndarray) -> Trained:
        classes, y = np.unique(self._training.y[rows], return_inverse=True)
        if len(classes) < 2:
            raise InputError("The fold's training cases are all of one class.")
        clock = self._clock(prepared.seconds * len(rows) / len(prepared.rows))
        goal = Goal(groups_of(self._training.clean, rows), self._balanced)
        places = prepared.rows.searchsorted(rows)
        fitted = self._algorithm.fit_for(goal, prepared.values, places, y, clock)
        return Trained(fitted, classes, np.bincount(y), clock.seconds + self._drawing.seconds)

    def predict(
        self, trained: Trained, prepared: Prepared, rows: np.ndarray
    ) -> tuple[list[Prediction], np.ndarray]:
        """Each setting's prediction, in the codes of all classes, and its seconds."""
        clock = self._clock(prepared.seconds * len(rows) / len(prepared.rows))
        places = prepared.rows.searchsorted(rows)
        raw = self._algorithm.predict(trained.fitted, prepared.values, places, clock)
        return [self._decide(prediction, trained) for prediction in raw], clock.seconds

    def sizes(self, trained: Trained) -> list[int | None]:
        return self._algorithm.sizes(trained.fitted)

    def _decide(self, prediction: Prediction, trained: Trained) -> Prediction:
        """A class that training lacked gets a column too: zero, or the lowest decision score."""
        labels, scores, n_classes = (
            prediction.labels,
            prediction.scores,
            len(self._training.classes),
        )
        if self._balanced and scores is not None and prediction.kind == "probabilities":
            labels = balanced_labels(scores, trained.class_counts)
        if scores is not None and len(trained.classes) < n_classes:
            scores = np.full((len(labels), n_classes), min(scores.min(), 0.0))
            scores[:, trained.classes] = prediction.scores
        return replace(prediction, labels=trained.classes[labels], scores=scores)

    def _clock(self, seconds: np.ndarray | float = 0.0) -> Clock:
        clock = Clock(len(self._algorithm.settings))
        clock.seconds += seconds
        return clock


def rows_used(folds: list[Fold], views: Sequence[View]) -> np.ndarray:
    """The rows that these folds need as they are trained on, to be tested under some views."""
    tests = [view.tests[fold.number] for view in views if view.X is None for fold in folds]
    trains = [rows for fold in folds for rows in (fold.train, fold.validation)]
    return np.unique(np.concatenate([*trains, *tests]))


def cross_validate(
    model: "ModelGrid",
    training: TrainingSet,
    views: list[View],
    folds: list[Fold],
    evaluation: "Evaluation",
    parts: Sequence[Prepared] = (),
) -> Iterator[FoldResult]:
    """Folds of one length share the first stage, which other workers may have done in `parts`."""
    for length, alike in groupby(sorted(folds, key=training.length), training.length):
        sharing, trainer = list(alike), Trainer(model, training, length, evaluation)
        if parts and parts[0].length == length:
            prepared = trainer.join(parts)
        else:
            prepared = trainer.prepare(rows_used(sharing, views))
        for fold in sharing:
            trained = trainer.fit(prepared, fold.train)
            validations = _validate(trainer, trained, prepared, fold, training.y)
            own: Sequence[Prediction | None] = [None] * len(validations)
            if evaluation.train_scores:
                own = trainer.predict(trained, prepared, fold.train)[0]
            sizes = trainer.sizes(trained)
            for position, view in enumerate(views):
                test = view.tests[fold.number]
                tested = prepared if view.X is None else trainer.prepare(test, view)
                predictions, seconds = trainer.predict(trained, tested, test)
                columns = predictions, trained.seconds, seconds, validations, own, sizes
                for setting, result in enumerate(zip(*columns, strict=True)):
                    yield FoldResult(position, setting, fold, test, *result)


def _validate(
    trainer: Trainer, trained: Trained, prepared: Prepared, fold: Fold, y: np.ndarray
) -> list[dict[str, float]]:
    """Each setting's scores on cases that it was neither trained nor tested on."""
    metrics = () if fold.inner is None else (ACCURACY, BALANCED_ACCURACY)
    rounds = [
        (trainer.predict(trainer.fit(prepared, rest), prepared, held_out)[0], held_out)
        for rest, held_out in fold.inner or ()
    ]
    if metrics and len(fold.validation):
        rounds.append((trainer.predict(trained, prepared, fold.validation)[0], fold.validation))
    if not rounds:  # with too few cases to hold any out, all tie, and the first setting wins
        return [{metric.name: 0.0 for metric in metrics} for _ in trained.seconds]
    truth = np.concatenate([y[rows] for _, rows in rounds])
    by_setting = zip(*(predictions for predictions, _ in rounds), strict=True)
    pooled = [Prediction(np.concatenate([p.labels for p in each])) for each in by_setting]
    return [{metric.name: metric(truth, each) for metric in metrics} for each in pooled]
