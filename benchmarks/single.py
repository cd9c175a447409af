"""One fit and prediction, in the default setting: `python benchmarks/single.py PART [MODEL ...]`.

| PART | Measures |
|---|---|
| `paper` | A paper dataset, beside aeon and other libraries |
| `shapes` | Data that nothing was tuned on, beside aeon |
| `growth` | Ten times the cases or the length |
| `threads` | Two threads beside one |
| `large` | From 5,000 to 50,000 training cases of 100 points |
| `one` | The prediction of one case, short and very long |

By default it takes the paper's models for `paper`, all but DTW for `large`, the convolution models
for `one`, and otherwise all.
"""

import sys
import time
from importlib import import_module
from typing import Any

import numpy as np
from common import (
    MODELS,
    PAPER_CELL,
    SEED,
    SHORT_TRAINING,
    Cost,
    Fold,
    aeon,
    alone,
    cost,
    first_fold,
    ours,
    own_split,
    show,
    warm_up,
)
from threadpoolctl import threadpool_limits

import tsclab
from tsclab.engine.memory import read_peak, reset_peak
from tsclab.models.catalog import BUILT_IN

CONVOLUTIONS = ["rocket", "minirocket", "multirocket", "hydra", "mrhydra"]
EVERY = list(dict.fromkeys([*MODELS, *CONVOLUTIONS, "quant", "rdst", "weasel2", "dtw"]))
LINEAR = [model for model in BUILT_IN if model != "dtw"]

BASE = {"classes": 3, "noise": 10, "length": 300, "cases": 60}
SHAPES: dict[str, dict[str, Any]] = {
    "length 24": {"length": 24},
    "length 150": {"length": 150},
    "length 3,000": {"length": 3000, "cases": 30},
    "length 10,000": {"length": 10_000, "cases": 18},
    "30 cases": {"cases": 30},
    "2,000 cases": {"cases": 2000, "length": 100},
    "2 classes": {"classes": 2},
    "20 classes": {"classes": ["sin"] * 20, "frequency": list(range(1, 21)), "cases": 100},
    "6 channels": {"channels": 6, "cases": 30},
    "noise 1": {"noise": 1},
    "noise 50": {"noise": 50},
}
BUNDLED = ["GunPoint", "ArrowHead", "ItalyPowerDemand", "BasicMotions"]
PEERS: dict[str, list[tuple[str, dict[str, Any]]]] = {
    "rocket": [
        ("sktime.classification.kernel_based:RocketClassifier", {}),
        ("wildboar.linear_model:RocketClassifier", {"n_kernels": 10_000}),
    ],
    "tsf": [
        ("sktime.classification.interval_based:TimeSeriesForestClassifier", {}),
        ("pyts.classification:TimeSeriesForest", {"n_estimators": 200, "n_windows": 31}),
    ],
    "weasel": [("sktime.classification.dictionary_based:WEASEL", {"alphabet_size": 4})],
}


def costs(
    make: Any, model: str, folds: list[Fold], parameters: dict[str, Any]
) -> list[Cost | None]:
    """The better of two runs where one takes under a second."""
    results: list[Cost | None] = []
    for fold in folds:
        if make is aeon and model.startswith("weasel") and fold.X_train.shape[1] > 1:
            results.append(None)  # it takes one channel
            continue
        warm_up(make, model, fold, **parameters)
        first = cost(make(model, **parameters), fold)
        again = cost(make(model, **parameters), fold) if first.seconds < 1 else first
        results.append(min(first, again))
    return results


def peer(path: str, parameters: dict[str, Any], fold: Fold) -> Cost:
    module, name = path.split(":")
    if not module.startswith("sktime"):
        fold = fold._replace(X_train=fold.X_train[:, 0], X_test=fold.X_test[:, 0])
    kind = getattr(import_module(module), name)
    few = Fold(fold.X_train[::10], fold.y_train[::10], fold.X_test[:2], fold.y_test[:2])
    cost(kind(random_state=SEED, **parameters), few)
    return cost(kind(random_state=SEED, **parameters), fold)


def side_by_side(model: str, folds: dict[str, Fold], parameters: dict[str, Any]) -> list[dict]:
    theirs, own = (alone(costs, m, model, list(folds.values()), parameters) for m in (aeon, ours))
    return [
        {"model": model, "data": name, "aeon s": a.seconds, "tsclab s": b.seconds}
        | {"ratio": a.seconds / b.seconds, "aeon MiB": a.mib, "tsclab MiB": b.mib}
        | {"aeon accuracy": a.accuracy, "tsclab accuracy": b.accuracy}
        for name, a, b in zip(folds, theirs, own, strict=True)
        if a is not None
    ]


def paper(models: list[str]) -> None:
    fold = first_fold(**PAPER_CELL)
    rows = {model: side_by_side(model, {"paper": fold}, {})[0] for model in models}
    show("A paper dataset", list(rows.values()))
    others = []
    for model in models:
        for path, parameters in PEERS.get(model, []):
            row = {"model": model, "library": path.partition(".")[0]}
            try:
                result = alone(peer, path, parameters, fold)
                row |= result._asdict() | {"ratio": result.seconds / rows[model]["tsclab s"]}
            except Exception as error:
                row["error"] = str(error)[:70]
            others.append(row)
    show("Other libraries", others)


def shapes(models: list[str]) -> None:
    folds = {name: first_fold(5, **BASE | change) for name, change in SHAPES.items()}
    folds |= {name: own_split(name) for name in BUNDLED}
    for model in models:
        show(model, side_by_side(model, folds, SHORT_TRAINING.get(model, {})))


def growth(models: list[str]) -> None:
    base = BASE | {"cases": 250}
    folds = [first_fold(5, **base | more) for more in ({}, {"cases": 2500}, {"length": 3000})]
    rows = []
    for model in models:
        parameters = SHORT_TRAINING.get(model, {})
        small, many, long = alone(costs, ours, model, folds, parameters)
        rows.append(
            {"model": model, "s": small.seconds, "MiB": small.mib}
            | {"10x cases: time x": many.seconds / small.seconds, "then MiB": many.mib}
            | {"10x length: time x": long.seconds / small.seconds, "then MiB ": long.mib}
        )
    show("From 200 training series of 300 points", rows)


def threads(models: list[str]) -> None:
    sizes = {"200 x 3,000": {"cases": 250, "length": 3000}, "800 x 300": {"cases": 1000}}
    folds, rows = [first_fold(5, **BASE | size) for size in sizes.values()], []
    for model in models:
        parameters = SHORT_TRAINING.get(model, {})
        with threadpool_limits(1):  # or the matrix products would take every core unasked
            one, two = (costs(ours, model, folds, parameters | {"n_jobs": n}) for n in (1, 2))
        rows += [
            {"model": model, "data": size, "s": a.seconds, "two threads: s": b.seconds}
            | {"ratio": a.seconds / b.seconds}
            for size, a, b in zip(sizes, one, two, strict=True)
        ]
    show("Two threads", rows)


def large_cost(model: str, n_cases: int) -> Cost:
    """Here the memory is the peak of the fit and the prediction."""
    fold = first_fold(5, **BASE | {"length": 100, "noise": 3, "cases": n_cases * 5 // 4})
    warm_up(ours, model, fold)
    before = reset_peak()
    estimator = ours(model, **SHORT_TRAINING.get(model, {}))
    return cost(estimator, fold)._replace(mib=(read_peak() - before) / 2**20)


def large(models: list[str]) -> None:
    for model in models:
        few, many = (alone(large_cost, model, n) for n in (5000, 50_000))
        row = {"5,000: s": few.seconds, "50,000: s": many.seconds, "x": many.seconds / few.seconds}
        row |= {"of it, fit s": few.fit_seconds, "then fit s": many.fit_seconds}
        row |= {"MiB": few.mib, "then MiB": many.mib}
        show(model, [row | {"accuracy": few.accuracy, "then accuracy": many.accuracy}])


def one_case_ms(model: str, channels: int, length: int, n_cases: int, repeats: int) -> float:
    X, y = tsclab.simulate(classes=3, channels=channels, length=length, cases=n_cases, seed=SEED)
    fitted, times = ours(model).fit(X, y), []
    for case in X[np.arange(repeats) % n_cases]:
        start = time.perf_counter()
        fitted.predict(case[None])
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


def one(models: list[str]) -> None:
    rows = [
        {"model": model, "3 x 100": alone(one_case_ms, model, 3, 100, 60, 101)}
        | {"1 x 200,000": alone(one_case_ms, model, 1, 200_000, 6, 3)}
        for model in models
    ]
    show("Median milliseconds to predict one case", rows)


if __name__ == "__main__":
    parts = {paper: MODELS, shapes: EVERY, growth: EVERY, threads: EVERY}
    parts |= {large: LINEAR, one: CONVOLUTIONS}
    part = {part.__name__: part for part in parts}[sys.argv[1]]
    part(sys.argv[2:] or parts[part])
