"""Check each kind of claim that tsclab makes against a known truth, over many seeds.

    python benchmarks/calibration.py OUT [--seeds 400] [CELL ...]

Each class is a pulse in white noise, so a model's true score is found on a large fresh draw. Every
claim comes through the public API. A finished cell is kept in OUT, and is not run again.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import tsclab
from tsclab.evaluation.metrics import METRICS
from tsclab.models.prediction import Prediction

LENGTH, FOLDS, FRESH_CASES = 24, 5, 20_000
CHECKED = ("accuracy", "balanced_accuracy", "f1", "roc_auc")
QUIET: dict[str, Any] = {"jobs": 1, "report": False, "quiet": True}


class NearestMean:
    """A stable model, which reads one channel."""

    def __init__(self, channel: int = 0) -> None:
        self.channel = channel

    def fit(self, X: np.ndarray, y: np.ndarray) -> "NearestMean":
        self.classes_ = [X[y == code, self.channel] for code in np.unique(y)]
        return self

    def examples(self) -> list[np.ndarray]:
        return [cases.mean(axis=0, keepdims=True) for cases in self.classes_]

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        X = X[:, self.channel]
        nearness = [(2 * X @ e.T - (e**2).sum(axis=1)).max(axis=1) for e in self.examples()]
        return np.transpose(nearness - np.mean(nearness, axis=0))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.decision_function(X).argmax(axis=1)


class NearestCase(NearestMean):
    """1-NN, in which each training case matters."""

    def examples(self) -> list[np.ndarray]:
        return self.classes_


@dataclass(frozen=True)
class Problem:
    """Pulses of `height`. The first class has `imbalance` times the cases of each other one.

    Each of `groups` subjects adds its own pattern to each class. With `diagnosis`, a subject is
    of one class. A given split trains on `train` further cases.
    """

    cases: int
    height: float | tuple[float, ...]
    classes: int = 2
    imbalance: int = 1
    groups: int = 0
    diagnosis: bool = False
    train: int = 0

    def draw(self, rng: np.random.Generator, scale: float = 1) -> tsclab.Dataset:
        """`scale` times the usual number of cases and subjects, with a channel per height."""
        shares = np.r_[self.imbalance, np.ones(self.classes - 1)]
        counts = (self.cases * shares / shares.sum()).round()
        y = np.repeat(np.arange(self.classes), (scale * counts).round().astype(int))
        signal = np.eye(LENGTH)[y, None] * np.reshape(self.height, (-1, 1))
        X, groups = signal + rng.normal(size=signal.shape), None
        if n := round(self.groups * scale):
            groups = np.arange(len(y)) * n // len(y) if self.diagnosis else np.arange(len(y)) % n
            X += 0.5 * rng.normal(size=(n, self.classes, *X.shape[1:]))[groups, y]
        return tsclab.Dataset(X, y, groups)

    def dataset(self, seed: int) -> tsclab.Dataset:
        rng = np.random.default_rng([1, seed])
        data = replace(self.draw(rng), name=f"seed {seed}")
        if not self.train:
            return data
        first = self.draw(rng, self.train / self.cases)
        is_test = np.arange(len(first.y) + len(data.y)) >= len(first.y)
        X, y = np.concatenate([first.X, data.X]), np.concatenate([first.y, data.y])
        return replace(data, X=X, y=y, is_test=is_test)

    def truth(self, model: NearestMean, seeds: int, trained_on: float) -> pd.DataFrame:
        """For each seed: the score of the model of a given split, or else that of the method."""
        rng = np.random.default_rng(2)

        def score(X: np.ndarray, y: np.ndarray, fresh: tsclab.Dataset) -> list[float]:
            prediction = Prediction.from_decisions(model.fit(X, y).decision_function(fresh.X))
            return [METRICS[metric](fresh.y, prediction) for metric in CHECKED]

        if self.train:
            fresh = self.draw(rng, FRESH_CASES // self.cases)
            given = map(self.dataset, range(seeds))
            rows = [score(d.X[~d.is_test], d.y[~d.is_test], fresh) for d in given]
            return pd.DataFrame(rows, columns=CHECKED)
        rows = []
        for _ in range(seeds if self.cases < 1000 else seeds // 4):
            data = self.draw(rng, trained_on)
            rows.append(score(data.X, data.y, self.draw(rng, max(2000 // self.cases, 2))))
        return pd.DataFrame([np.mean(rows, axis=0)] * seeds, columns=CHECKED)


def pulses(
    rng: np.random.Generator, cases: int = 60, height: float = 1, copy: str = "", channels: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The generator of the cells with replicates. Each `copy` is an independent condition."""
    data = Problem(cases, (height,) * channels).draw(rng)
    return data.X, data.y


def evaluation(**options: Any) -> dict[str, Any]:
    return {"folds": FOLDS, "measure_memory": False} | options


def intervals(
    problem: Problem, seeds: int, out: Path, replicates: int = 0, protocol: str = "auto"
) -> Iterator[dict[str, Any]]:
    """The coverage and width of each metric's interval. One study holds every seed."""
    names, factor = [f"seed {seed}" for seed in range(seeds)], "copy" if replicates else "source"
    if replicates:
        block = {"generator": "calibration:pulses", "copy": names, "replicates": replicates}
        data = [block | {"cases": problem.cases, "height": problem.height}]
    else:
        data = [{"dataset": problem.dataset(seed)} for seed in range(seeds)]
    models = {"mean": NearestMean()} | ({} if replicates > 3 else {"1-NN": NearestCase()})
    study = tsclab.Study(
        data=data, models=models, evaluation=evaluation(protocol=protocol, metric="accuracy")
    )
    results = tsclab.run(study, out, **QUIET)
    assert results.failures.empty, results.failures
    trained_on = 1 - 1 / results.datasets["n_folds"].max()
    truths = {name: problem.truth(model, seeds, trained_on) for name, model in models.items()}
    for metric in CHECKED:
        for model, found in results.tables(metric)[f"curves_{factor}"].groupby("model"):
            found, truth = found.set_index("level").loc[names], truths[model][metric].to_numpy()
            yield {"claim": metric, "model": model} | covering(found, truth)


def covering(found: pd.DataFrame, truth: np.ndarray) -> dict[str, float]:
    spread = (found["value"] - truth).std()
    return {
        "truth": np.mean(truth),
        "spread": spread,
        "coverage": ((found["low"] <= truth) & (truth <= found["high"])).mean(),
        "width": (found["high"] - found["low"]).median() / (2 * 1.96 * spread or np.nan),
    }


def answers(
    problem: Problem, seeds: int, out: Path, models: dict[str, Any] | None = None
) -> Iterator[dict[str, Any]]:
    """What `compare` claims. By default each model reads its own channel, so that models of equal
    heights are equally good and their mistakes are independent: the hardest case."""
    own = {f"m{channel}": NearestMean(channel) for channel in range(np.size(problem.height))}
    options = {"models": models or own, "stress": False, "evaluation": evaluation()} | QUIET
    found = [
        tsclab.compare(problem.dataset(seed), out=out / str(seed), **options).answer()
        for seed in range(seeds)
    ]
    yield {"claim": "recommends", "rate": np.mean([a.recommended is not None for a in found])}
    yield {"claim": "worse", "rate": np.mean([any(a.table["verdict"] == "worse") for a in found])}
    if models or not np.any(problem.height):
        return
    # On a given split, a score is claimed of that seed's trained model, and a gap of the methods.
    by_seed = {m: problem.truth(own[m], max(seeds, 400), 1 - 1 / FOLDS)["accuracy"] for m in own}
    truth = {model: scores.mean() for model, scores in by_seed.items()}
    rows = pd.concat(
        a.estimates.assign(best=a.recommended, seed=seed)
        for seed, a in enumerate(found)
        if a.recommended
    )
    best, behind = rows[rows["model"] == rows["best"]], rows[rows["quantity"] == "behind"]
    for quantity, scores in best.groupby("quantity"):
        true = np.array([by_seed[row.model][row.seed] for row in scores.itertuples()])
        bias = {"bias": np.mean(scores["value"] - true)}
        yield {"claim": f"recommended: {quantity}"} | bias | covering(scores, true)
    gaps = behind["best"].map(truth) - behind["model"].map(truth)
    yield {"claim": "behind"} | covering(behind, gaps.to_numpy())


def studies(problem: Problem, seeds: int, out: Path) -> Iterator[dict[str, Any]]:
    """What the report of a sweep claims about three equally good models."""
    block = {"generator": "calibration:pulses", "cases": problem.cases, "channels": 3}
    options = {
        "data": [block | {"height": [0, problem.height], "replicates": 4}],
        "models": {f"m{channel}": NearestMean(channel) for channel in range(3)},
        "evaluation": evaluation(folds=2),
    }
    rows = []
    for seed in range(seeds):
        tables = tsclab.run(tsclab.Study(seed=seed, **options), out / str(seed), **QUIET).tables()
        winners = tables["winners"]["height"]
        rows.append(
            {
                "letters differ": tables["ranking"]["group"].nunique() > 1,
                "winner at chance": (winners == 0).any(),
                "map drops a model": (winners > 0).sum() < 3,
            }
        )
    yield from ({"claim": claim, "rate": rate} for claim, rate in pd.DataFrame(rows).mean().items())


FORESTS = {f"seed {s}": {"estimator": "tsf", "n_estimators": 20, "random_state": s} for s in (1, 2)}
CELLS: dict[str, Callable[[int, Path], Iterator[dict[str, Any]]]] = {
    "60 cases, chance": partial(intervals, Problem(60, 0)),
    "60 cases": partial(intervals, Problem(60, 1.5)),
    "60 cases, near 1": partial(intervals, Problem(60, 3)),
    "20 cases": partial(intervals, Problem(20, 1.5)),
    "2,000 cases": partial(intervals, Problem(2000, 1)),
    "20 classes": partial(intervals, Problem(200, 3, classes=20)),
    "imbalance 10": partial(intervals, Problem(220, 1.5, imbalance=10)),
    "imbalance 100": partial(intervals, Problem(505, 2, imbalance=100)),
    "5 subjects": partial(intervals, Problem(200, 1.5, groups=5)),
    "40 subjects, one class each": partial(intervals, Problem(200, 2, groups=40, diagnosis=True)),
    "given split": partial(intervals, Problem(300, 1.5, train=30)),
    "given split, imbalance 100": partial(intervals, Problem(303, 2, imbalance=100, train=505)),
    "leave-one-out": partial(intervals, Problem(20, 1.5), protocol="leave-one-out"),
    "3 replicates, near 1": partial(intervals, Problem(100, 3.3), replicates=3),
    "3 replicates, chance": partial(intervals, Problem(60, 0), replicates=3),
    "10 replicates": partial(intervals, Problem(60, 1.5), replicates=10),
    "noise, 4 models": partial(answers, Problem(60, (0,) * 4)),
    "4 equal models": partial(answers, Problem(60, (1.5,) * 4)),
    "gap of 0.10": partial(answers, Problem(500, (1.51, 0.99))),
    "2 seeds, given split": partial(answers, Problem(900, 2, train=30), models=FORESTS),
    "2 equal models, given split": partial(answers, Problem(900, (2, 2), train=30)),
    "sweep, 3 equal models": partial(studies, Problem(60, 2)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("cells", nargs="*", default=list(CELLS))
    parser.add_argument("--seeds", type=int, default=400)
    args = parser.parse_intermixed_args()
    args.out.mkdir(parents=True, exist_ok=True)
    rows = []
    for name in args.cells:
        path = args.out / f"{name} ({args.seeds} seeds).json"
        if not path.exists():
            with tempfile.TemporaryDirectory() as folder:
                path.write_text(json.dumps(list(CELLS[name](args.seeds, Path(folder)))))
        rows += [{"cell": name} | row for row in json.loads(path.read_text())]
    table = pd.DataFrame(rows)
    print(table.to_string(index=False, na_rep="", float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
