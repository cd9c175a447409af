"""The two sides of every comparison, and how one measurement is taken."""

import os
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

import tsclab
from tsclab.engine.memory import read_peak, reset_peak
from tsclab.engine.sandbox import ONE_THREAD
from tsclab.models.catalog import BUILT_IN
from tsclab.models.clock import Clock

MODELS = ["cnn", "weasel", "tsfresh", "rocket", "tsf", "catch22"]
SEED = 123
PAPER_CELL = {"classes": 4, "noise": 20}
SHORT_TRAINING = {"cnn": {"n_epochs": 100}}

_AEON = {
    "cnn": ("deep_learning", "TimeCNNClassifier", {}),
    "weasel": ("dictionary_based", "WEASEL", {"support_probabilities": True}),
    "tsfresh": ("feature_based", "TSFreshClassifier", {}),
    "rocket": ("convolution_based", "RocketClassifier", {}),
    "tsf": ("interval_based", "TimeSeriesForestClassifier", {}),
    "catch22": ("feature_based", "Catch22Classifier", {}),
    "minirocket": ("convolution_based", "MiniRocketClassifier", {}),
    "multirocket": ("convolution_based", "MultiRocketClassifier", {}),
    "hydra": ("convolution_based", "HydraClassifier", {}),
    "mrhydra": ("convolution_based", "MultiRocketHydraClassifier", {}),
    "quant": ("interval_based", "QUANTClassifier", {}),
    "rdst": ("shapelet_based", "RDSTClassifier", {}),
    "weasel2": ("dictionary_based", "WEASEL_V2", {}),
    "dtw": ("distance_based", "KNeighborsTimeSeriesClassifier", {"distance": "dtw"}),
}


class Fold(NamedTuple):
    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    def miniature(self) -> "Fold":
        """A few short series, on which to import and compile."""
        rows = np.concatenate([np.flatnonzero(self.y_train == c)[:5] for c in set(self.y_train)])
        X, y = np.ascontiguousarray(self.X_train[rows, :, :150]), self.y_train[rows]
        return Fold(X, y, X[:2], y[:2])


class Cost(NamedTuple):
    seconds: float
    mib: float
    accuracy: float
    fit_seconds: float


def first_fold(folds: int = 10, **factors: Any) -> Fold:
    X, y = tsclab.simulate(seed=SEED, **factors)
    train, test = next(StratifiedKFold(folds, shuffle=True, random_state=SEED).split(X, y))
    return Fold(X[train], y[train], X[test], y[test])


def own_split(name: str) -> Fold:
    data = tsclab.load(name)
    test = data.is_test
    return Fold(data.X[~test], data.y[~test], data.X[test], data.y[test])


def ours(model: str, random_state: int = SEED, **parameters: Any) -> Any:
    kind = getattr(tsclab.models, BUILT_IN[model].class_name)
    if model in ("cnn", "weasel"):
        parameters["rescale"] = False  # as in aeon
    return kind(random_state=random_state, **parameters)


def aeon(model: str, random_state: int = SEED, **parameters: Any) -> Any:
    family, name, fixed = _AEON[model]
    parameters.pop("rescale", None)  # ours is set to false to do as aeon does
    if model == "catch22" and "n_estimators" in parameters:
        from sklearn.ensemble import RandomForestClassifier

        parameters["estimator"] = RandomForestClassifier(parameters.pop("n_estimators"))
    if model == "cnn":
        import tempfile

        parameters["file_path"] = tempfile.gettempdir() + "/"
    kind = getattr(import_module(f"aeon.classification.{family}"), name)
    seed = {} if model == "dtw" else {"random_state": random_state}
    return kind(**seed, **fixed, **parameters)


def timed(function: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds of a call, less any compilation, and its result."""
    clock = Clock(1)
    with clock.charge():
        result = function()
    return clock.seconds[0], result


def cost(estimator: Any, fold: Fold) -> Cost:
    """One fit and one prediction. The memory is the fit's."""
    before = reset_peak()
    fitting, _ = timed(lambda: estimator.fit(fold.X_train, fold.y_train))
    mib = (read_peak() - before) / 2**20
    predicting, predicted = timed(lambda: estimator.predict(fold.X_test))
    return Cost(fitting + predicting, mib, float(np.mean(predicted == fold.y_test)), fitting)


def warm_up(make: Callable[..., Any], model: str, fold: Fold, **parameters: Any) -> None:
    few_epochs = {"n_epochs": 2} if model == "cnn" else {}
    cost(make(model, **parameters | few_epochs), fold.miniature())


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a fresh process with one native thread."""
    os.environ.update(ONE_THREAD | {"NUMBA_NUM_THREADS": "1", "TF_CPP_MIN_LOG_LEVEL": "3"})
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=_settle) as process:
        return process.submit(function, *arguments).result()


def _settle() -> None:
    warnings.simplefilter("ignore")
    os.dup2(2, 1)  # Keras prints progress bars, and standard output is for the tables
    if sys.platform == "linux":  # TensorFlow runs helper threads whatever it is told
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def show(title: str, rows: list[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows).to_string(index=False, float_format="{:.4g}".format, na_rep="")
    print(f"\n{title}\n{table}", flush=True)
