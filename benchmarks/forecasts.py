"""What each model's `estimate_cost` says, beside what one fit and its prediction take on one core.

    python benchmarks/forecasts.py DATA [MODEL ...]

DATA is a bundled dataset such as GunPoint, a number of generated training cases of 100 points, or
the folder of WISDM as for shipping.py, of whose subjects a fifth are tested. Forecasts are
multiplied by this machine's pace.
"""

import sys
from pathlib import Path

import numpy as np
from common import SEED, SHORT_TRAINING, Fold, alone, first_fold, ours, own_split, show, timed
from shipping import WISDM

import tsclab
from tsclab.evaluation.units import codes
from tsclab.machine import pace
from tsclab.models.algorithm import Goal
from tsclab.models.catalog import BUILT_IN
from tsclab.models.clock import Clock

MOST_TESTED = 1000


def read(data: str) -> tuple[Fold, Goal]:
    if data.isdigit():
        return first_fold(5, classes=3, noise=3, length=100, cases=int(data) * 5 // 4), Goal()
    if not Path(data).is_dir():
        return own_split(data), Goal()
    windows = tsclab.load(data, **WISDM)
    X, y, subjects = windows.X, windows.y, codes(windows.groups)
    test = subjects % 5 == 0
    return Fold(X[~test], y[~test], X[test], y[test]), Goal(subjects[~test])


def stages(setting: object, fold: Fold, goal: Goal) -> tuple[float, float, float]:
    """The seconds to fit and to predict, each with its cases' first stage, and the accuracy."""
    algorithm, clock = setting.algorithm([setting], fold.X_train.shape[1:], SEED), Clock(1)
    classes, y = np.unique(fold.y_train, return_inverse=True)

    def fit() -> object:
        algorithm.draw(clock)
        prepared = algorithm.prepare(fold.X_train, clock)
        return algorithm.fit_for(goal, prepared, np.arange(len(y)), y, clock)

    def predict() -> np.ndarray:
        prepared, rows = algorithm.prepare(fold.X_test, clock), np.arange(len(fold.X_test))
        return classes[algorithm.predict(fitted, prepared, rows, clock)[0].labels]

    fitting, fitted = timed(fit)
    predicting, predicted = timed(predict)
    return fitting, predicting, float(np.mean(predicted == fold.y_test))


def compare(data: str, models: list[str]) -> list[dict]:
    (fold, goal), rows = read(data), []
    fold = fold._replace(X_test=fold.X_test[:MOST_TESTED], y_test=fold.y_test[:MOST_TESTED])
    for model in models:
        setting = ours(model, **SHORT_TRAINING.get(model, {}))
        stages(setting, fold.miniature(), Goal())
        fitting, predicting, accuracy = stages(setting, fold, goal)
        cost = setting.estimate_cost([setting], fold.X_train.shape, len(set(fold.y_train)))
        per_case = cost.prepare_seconds / len(fold.y_train) + cost.predict_seconds
        said = pace() * np.array([cost.prepare_seconds + cost.fit_seconds, per_case])
        said[1] *= len(fold.y_test)
        rows.append(
            {"model": model, "fit s": fitting, "its forecast": said[0]}
            | {"predict s": predicting, "its forecast ": said[1]}
            | {"all, over forecast": (fitting + predicting) / said.sum(), "accuracy": accuracy}
        )
    return rows


if __name__ == "__main__":
    show(sys.argv[1], alone(compare, sys.argv[1], sys.argv[2:] or list(BUILT_IN)))
