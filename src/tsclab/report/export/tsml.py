"""tsml-eval result files: <model>/Predictions/<dataset>/testResample<fold>.csv."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.special import softmax

from tsclab.report.files import safe_names
from tsclab.results.outputs import EXPORT, replace_files
from tsclab.results.run import FoldPrediction, Run

UNKNOWN = -1


def write_tsml(run: Run, folder: Path) -> None:
    """Write the selected setting's answers on each fold.

    Names become safe for a path and a CSV line. The comment on the first line keeps them as
    written, with the label that each class number stands for.
    """
    replace_files(folder / EXPORT, _files(run))


def _files(run: Run) -> Iterator[tuple[str, str]]:
    models, datasets = (
        dict(zip(names, safe_names(names), strict=True))
        for names in (list(run.models["model"]), list(run.datasets["dataset"]))
    )
    for fold in run.fold_predictions():
        model, dataset = models[fold.model], datasets[fold.dataset]
        name = f"{model}/Predictions/{dataset}/testResample{fold.fold}.csv"
        yield name, _result(fold, model, dataset)


def _result(fold: FoldPrediction, model: str, dataset: str) -> str:
    probabilities, origin = _probabilities(fold)
    about = {"model": fold.model, "dataset": fold.dataset, "classes": list(fold.classes)}
    comment = json.dumps(about | {"probabilities": origin})
    accuracy = float(np.mean(fold.truth == fold.predicted))
    fit, predict = (1000 * float(seconds) for seconds in (fold.fit_seconds, fold.predict_seconds))
    cases = zip(fold.truth.tolist(), fold.predicted.tolist(), probabilities.tolist(), strict=True)
    rows: list[list[object]] = [
        [dataset, model, "TEST", fold.fold, "MILLISECONDS", comment],
        [" ".join(fold.setting.split()) or "default"],
        [accuracy, fit, predict, UNKNOWN, UNKNOWN, len(fold.classes), "N/A", UNKNOWN, UNKNOWN],
        *([truth, predicted, "", *row] for truth, predicted, row in cases),
    ]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def _probabilities(fold: FoldPrediction) -> tuple[np.ndarray, str]:
    """The format needs rows that sum to one, whatever the model gave; and where they came from."""
    scores = fold.scores
    if scores is None or not np.isfinite(scores.max(axis=1)).all():
        return np.eye(len(fold.classes))[fold.predicted], "one for the predicted class"
    scores = scores.astype(float)
    totals = scores.sum(axis=1, keepdims=True)
    if (scores >= 0).all() and np.allclose(totals, 1, atol=1e-4):
        return scores / totals, "the model's"
    return softmax(scores, axis=1), "softmax of decision values"
