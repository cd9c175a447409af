"""Fit one setting on all the cases, and calibrate it on inner folds."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from tsclab.data.conform import LengthPolicy
from tsclab.data.dataset import Dataset
from tsclab.errors import InputError
from tsclab.evaluation.splits import inner_folds
from tsclab.evaluation.units import groups_of
from tsclab.machine import GB, usable_memory
from tsclab.models.algorithm import Algorithm, Goal
from tsclab.models.catalog import BUILT_IN
from tsclab.models.clock import Clock
from tsclab.shipping.calibration import Recalibration, as_probabilities
from tsclab.shipping.inputs import Inputs
from tsclab.shipping.model import FittedModel
from tsclab.study.models import ModelGrid

Folds = list[tuple[np.ndarray, np.ndarray]]


@contextmanager
def _numpy_stream_kept() -> Iterator[None]:
    """An outside estimator is seeded through NumPy's global stream, which is the caller's here."""
    state = np.random.get_state()
    try:
        yield
    finally:
        np.random.set_state(state)


@_numpy_stream_kept()
def train(
    model: ModelGrid,
    data: Dataset,
    balanced: bool,
    seed: int,
    unequal_lengths: LengthPolicy = "pad",
    n_threads: int = 1,
) -> FittedModel:
    """Fit a grid of one setting. The cases that overlap in `data` must have been linked."""
    classes, y, counts = np.unique(data.y, return_inverse=True, return_counts=True)
    name, rows, clock = _name(model), np.arange(len(y)), Clock(1)
    _check(name, model, data)
    algorithm = model.algorithm(data.shape[1:], seed)
    algorithm.n_threads = n_threads
    algorithm.draw(clock)
    prepared = algorithm.prepare(algorithm.conform(data.X, unequal_lengths), clock)

    goal = Goal(groups_of(data, rows), balanced and model.built_in)
    recalibration, are_related = None, goal.groups is not None
    apart = " that keep subjects, recordings and overlaps apart" * are_related
    if model.members and (not are_related or inner_folds(data, y, rows, seed)):
        note = f"Its weights and probabilities are learnt on inner folds{apart}."
    elif algorithm.is_calibrated and not are_related:
        note = "Its probabilities are calibrated by leaving out one case at a time."
    elif recalibration := _recalibrate(algorithm, prepared, y, inner_folds(data, y, rows, seed)):
        note = f"Its probabilities are calibrated on inner folds{apart}."
    else:
        note = "Too few cases or subjects could be held out to calibrate its probabilities."
    fitted, weights = algorithm.fit_for(goal, prepared, rows, y, clock), None
    if model.built_in:  # which also compiles the kernels that only predicting needs
        weights = algorithm.predict(fitted, prepared, rows[:1], clock)[0].weights
    return FittedModel(
        name=name,
        built_in=model.built_in,
        classes_=np.array(classes.tolist()) if classes.dtype == object else classes,
        class_counts=counts,
        balanced=goal.balanced,
        inputs=Inputs.of(data),
        unequal_lengths=unequal_lengths,
        algorithm=algorithm,
        fitted=fitted,
        recalibration=recalibration,
        calibration_note=note,
        weights=weights,
    )


def _name(model: ModelGrid) -> str:
    names = {entry.class_name: name for name, entry in BUILT_IN.items() if model.built_in}
    return names.get(model.kind.__name__, model.kind.__name__)


def _check(name: str, model: ModelGrid, data: Dataset) -> None:
    if data.shape[2] < model.min_length:
        raise InputError(
            f"{name} needs series of at least {model.min_length} points, and these have "
            f"{data.shape[2]}."
        )
    if model.built_in:
        setting = model.settings[0].estimator
        cost = setting.estimate_cost([setting], data.shape, len(data.class_counts))
        if (needed := cost.prepared_bytes + cost.fit_bytes) > usable_memory():
            raise InputError(
                f"{name} would need about {needed / GB:.0f} GB on this data, and there are "
                f"{usable_memory() / GB:.0f} GB. Take a smaller model, or fewer or shorter series."
            )


def _recalibrate(
    algorithm: Algorithm, prepared: Any, y: np.ndarray, folds: Folds
) -> Recalibration | None:
    """A case whose class its fold never saw says nothing about the final model, which has."""
    clock, held_out = Clock(1), np.full((len(y), y.max() + 1), np.nan)
    for rest, test in folds:
        seen, codes = np.unique(y[rest], return_inverse=True)
        if not len(test := test[np.isin(y[test], seen)]):
            continue
        with suppress(ValueError):  # as from an estimator that needs more cases than a fold has
            fitted = algorithm.fit(prepared, rest, codes, clock)
            [prediction] = algorithm.predict(fitted, prepared, test, clock)
            held_out[test] = 0
            held_out[np.ix_(test, seen)] = as_probabilities(prediction, len(seen))
    known = ~np.isnan(held_out[:, 0])
    return Recalibration.learn(held_out[known], y[known]) if len(set(y[known])) > 1 else None
