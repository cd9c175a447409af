"""Whether a model's probabilities mean what they say."""

from collections import defaultdict

import numpy as np
import pandas as pd

from tsclab.results.run import Run

BINS = 10
COLUMNS = ["model", "from", "to", "cases", "confidence", "accuracy", "calibration_error"]


def reliability(run: Run, datasets: pd.Index, models: list[str]) -> pd.DataFrame:
    """For each of `models` that gives probabilities: its tests on `datasets`, by confidence.

    A row has the mean probability given to the likeliest class, ``confidence``, and how often that
    class was right, ``accuracy``. ``calibration_error`` is the model's mean distance between them.
    """
    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((3, BINS)))
    for fold in (each for m in models for each in run.fold_predictions(list(datasets), m)):
        if fold.kind == "probabilities" and fold.scores is not None:
            confidence, is_right = fold.scores.max(axis=1), fold.scores.argmax(axis=1) == fold.truth
            bins = (confidence * BINS).astype(int).clip(0, BINS - 1)
            sums[fold.model] += [np.bincount(bins, w, BINS) for w in (None, confidence, is_right)]
    rows = []
    for model, (cases, confidence, right) in sums.items():
        error = abs(confidence - right).sum() / cases.sum()
        rows += [
            (model, i / BINS, (i + 1) / BINS, int(n), confidence[i] / n, right[i] / n, error)
            for i, n in enumerate(cases)
            if n
        ]
    return pd.DataFrame(rows, columns=COLUMNS)
