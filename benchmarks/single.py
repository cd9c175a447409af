"""One fit and prediction, in the default setting: `python benchmarks/single.py PART [MODEL ...]`.

PART is `paper` (a paper dataset, other libraries too), `shapes` (data that nothing was tuned on)
or `growth` (tsclab alone, at ten times the cases or the length, and on two threads).
"""

import sys
from importlib import import_module
from typing import Any

from common import (
    MODELS,
    PAPER_CELL,
    SEED,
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
SHORT_TRAINING = {"cnn": {"n_epochs": 100}}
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
        one, two = (costs(ours, model, folds[2:], parameters | {"n_jobs": n})[0] for n in (1, 2))
        rows.append(
            {"model": model, "s": small.seconds, "MiB": small.mib}
            | {"10x cases: time x": many.seconds / small.seconds, "then MiB": many.mib}
            | {"10x length: time x": long.seconds / small.seconds, "then MiB ": long.mib}
            | {"two threads: speed x": one.seconds / two.seconds}
        )
    show("From 200 training series of 300 points", rows)


if __name__ == "__main__":
    {"paper": paper, "shapes": shapes, "growth": growth}[sys.argv[1]](sys.argv[2:] or MODELS)
