"""tsml-eval result files: <model>/Predictions/<dataset>/testResample<number>.csv."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import numpy as np
from scipy.special import softmax

from tsclab.errors import InputError
from tsclab.report.files import safe_names
from tsclab.report.wording.phrases import listing
from tsclab.results.outputs import EXPORT, replace_files
from tsclab.results.run import FoldPrediction, Run

UNKNOWN = -1


def write_tsml(run: Run, folder: Path) -> None:
    """Write the selected setting's answers on each resample of a problem, or else on each fold.

    Names become safe for a path and a CSV line. The comment on the first line keeps them as
    written, with the label that each class number stands for.

    tsml-eval cannot load a file whose cases lack a class. Where a fold does, its dataset's folds
    are pooled into one file. A dataset that lacks one even then is left out, and named in an error
    once the rest is written.
    """
    untested: dict[str, None] = {}
    replace_files(folder / EXPORT, _files(run, untested))
    if untested:
        raise InputError(
            f"The export in {folder} leaves out {listing(untested, 5)}: some class has no test "
            "case there, and tsml-eval cannot load such results."
        )


def _files(run: Run, untested: dict[str, None]) -> Iterator[tuple[str, str]]:
    resamples = {
        row.dataset: (re.sub(r" replicate=\d+( \(\d+\))?$", r"\1", row.dataset), row.replicate)
        for row in run.datasets[run.datasets["resampled"]].itertuples()
    }
    problems = (resamples.get(name, (name, 0))[0] for name in run.datasets["dataset"])
    models, datasets = (
        dict(zip(names, safe_names(names), strict=True))
        for names in (list(run.models["model"]), list(dict.fromkeys(problems)))
    )
    for (name, model), own in groupby(run.fold_predictions(), attrgetter("dataset", "model")):
        folds, (problem, first) = list(own), resamples.get(name, (name, 0))
        files = [[fold] for fold in folds]
        if not all(map(_has_every_class, files)):
            files = [folds]
        if not _has_every_class(folds):
            files, untested[name] = [], None
        for pooled in files:
            place = models[model], datasets[problem], first + pooled[0].fold
            yield "{}/Predictions/{}/testResample{}.csv".format(*place), _result(pooled, *place)


def _has_every_class(folds: list[FoldPrediction]) -> bool:
    return len(np.unique(np.concatenate([fold.truth for fold in folds]))) == len(folds[0].classes)


def _result(folds: list[FoldPrediction], model: str, dataset: str, number: int) -> str:
    first, (probabilities, origins) = folds[0], zip(*map(_probabilities, folds), strict=True)
    about = {"model": first.model, "dataset": first.dataset, "classes": list(first.classes)}
    pooled = {"pooled_folds": len(folds)} if len(folds) > 1 else {}
    comment = json.dumps(about | {"probabilities": origins[0]} | pooled)
    truth, predicted = np.concatenate([(fold.truth, fold.predicted) for fold in folds], axis=1)
    accuracy = float(np.mean(truth == predicted))
    seconds = np.mean([(fold.fit_seconds, fold.predict_seconds) for fold in folds], axis=0)
    fit, predict = (1000 * seconds).tolist()
    cases = zip(truth.tolist(), predicted.tolist(), np.vstack(probabilities).tolist(), strict=True)
    settings = "; ".join(dict.fromkeys(fold.setting for fold in folds))
    rows: list[list[object]] = [
        [dataset, model, "TEST", number, "MILLISECONDS", comment],
        [" ".join(settings.split()) or "default"],
        [accuracy, fit, predict, UNKNOWN, UNKNOWN, len(first.classes), "N/A", UNKNOWN, UNKNOWN],
        *([true, answer, "", *row] for true, answer, row in cases),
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
