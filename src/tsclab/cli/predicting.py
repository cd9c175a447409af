"""`tsclab predict`. It must start quickly, and so imports neither the engine nor the estimators."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tsclab.data.dataset import Series
from tsclab.data.files import Reading
from tsclab.errors import InputError
from tsclab.evaluation.metrics.labels import ACCURACY, BALANCED_ACCURACY
from tsclab.models.prediction import Prediction
from tsclab.report.text import as_csv
from tsclab.shipping.file.container import new_file, require_new
from tsclab.shipping.model import FittedModel, load_model
from tsclab.shipping.predictions import Predictions


def predict_to_file(
    path: Path,
    source: str,
    reading: dict[str, Any],
    out: Path,
    min_confidence: float,
    mark_unusual: bool,
) -> None:
    """Write the predictions, which never depend on any labels, and then score them if it can."""
    require_new(out := out.expanduser())
    if out.suffix.lower() not in (".csv", ".txt", ""):
        raise InputError(f"{out}: predictions are written as CSV. Give a name that ends in .csv.")
    model = load_model(path)
    cases, labelled = model.inputs.read(source, reading), _labelled(model, source, reading)
    predictions = model.classify_read(cases)
    table = predictions.table(min_confidence)
    if mark_unusual:
        table.insert(table.shape[1], "unusual", predictions.unusual, allow_duplicates=True)
    with new_file(out) as file:
        file.write(as_csv(table).encode())

    for note in predictions.notes:
        print(f"Note: {note}")
    noun = "case" if cases.places is None else "window"
    print(f"Wrote {_count(len(table), noun)} to {out}")
    if n_unsure := np.count_nonzero(predictions.confidence < min_confidence):
        print(f"{n_unsure:,} of them have no class: its probability is below {min_confidence:g}.")
    if warning := predictions.warning():
        print(f"Warning: {warning}", file=sys.stderr)
    if labelled is not None and (truth := labelled.about.y) is not None:
        what = f"labelled {noun}"
        if not _are_the_same(labelled.X, cases.X):
            predictions = model.classify_read(labelled)
            if cases.places is not None:
                print("For the score, windows are cut afresh, so that each has one label.")
        if (is_test := labelled.about.is_test) is not None and is_test.any():
            predictions, truth, what = predictions[is_test], truth[is_test], f"given test {noun}"
        print(score_text(model, predictions, truth, what, min_confidence))


def score_text(
    model: FittedModel,
    predictions: Predictions,
    labels: np.ndarray,
    what: str,
    min_confidence: float = 0.0,
) -> str:
    """The scores in words. A label that training lacked counts as a class that is never found."""
    truth, predicted = model.codes(labels), model.codes(predictions.predicted)
    strangers, stranger = np.unique(labels[truth < 0], return_inverse=True)
    lines = []
    if len(strangers):
        shown = ", ".join(repr(str(label)) for label in strangers[:5]) + ", ..." * (
            len(strangers) > 5
        )
        if len(stranger) == len(labels):
            return f"There is no score, since the model never saw any of the labels: {shown}."
        lines.append(f"{len(stranger):,} have a label that the model never saw: {shown}.")
        truth[truth < 0] = len(model.classes_) + stranger
    scores = (
        f"{m.title} {m(truth, Prediction(predicted)):.3f}" for m in (ACCURACY, BALANCED_ACCURACY)
    )
    lines.insert(0, f"On {_count(len(truth), what)}: {', '.join(scores)}.")
    if min_confidence and (sure := predictions.confidence >= min_confidence).any():
        accuracy = np.mean(truth[sure] == predicted[sure])
        lines.append(f"On the {sure.sum():,} of them that get a class: accuracy {accuracy:.3f}.")
    return "\n".join(lines)


def _labelled(model: FittedModel, source: str, reading: dict[str, Any]) -> Reading | None:
    """The source with its labels. None if it has none, unless the user has named them."""
    try:
        return model.inputs.read(source, reading, labelled=True)
    except InputError:
        if reading.get("labels") or reading.get("label") not in (None, "none"):
            raise
        return None


def _are_the_same(one: Series, other: Series) -> bool:
    equal = partial(np.array_equal, equal_nan=True)
    return len(one) == len(other) and all(map(equal, one, other))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
