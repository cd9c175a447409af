"""The paper's grids on one of its datasets: `python benchmarks/grid.py [MODEL ...]`.

aeon and our unshared estimators run one fold, which is multiplied by ten. With every model, the
command then runs the whole dataset on all cores.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from common import (
    MODELS,
    PAPER_CELL,
    SEED,
    Cost,
    aeon,
    alone,
    cost,
    first_fold,
    ours,
    show,
    warm_up,
)

import tsclab
from tsclab.engine.plan import planned
from tsclab.engine.work import DataCache, Fit
from tsclab.machine import usable_cpus
from tsclab.study.grid import combinations

GRIDS = tsclab.Study.load("paper").models
FOLDS = 10


def study(models: list[str], **factors: Any) -> dict[str, Any]:
    return {
        "seed": SEED,
        "data": [{"generator": "waves"} | PAPER_CELL | factors],
        "evaluation": {"selection": "test", "measure_memory": False},
        "models": {model: GRIDS[model] for model in models},
    }


def plain_loop(make: Any, model: str) -> list[Cost]:
    """Each setting from nothing, on the first fold."""
    fold, settings = first_fold(**PAPER_CELL), list(combinations(GRIDS[model]))
    warm_up(make, model, fold, **settings[0])
    return [cost(make(model, **setting), fold) for setting in settings]


def shared(model: str) -> tuple[float, list[dict[str, Any]]]:
    """The engine's work on all ten folds, and its records."""
    for factors in ({"cases": 40, "length": 150}, {}):  # the first round warms up
        with planned(tsclab.Study(**study([model], **factors))) as plan:
            (dataset,), (grid,) = plan.datasets, plan.models
            start = time.perf_counter()
            task = Fit((dataset,), grid, tuple(range(FOLDS if not factors else 1)), False, 0)
            lines = task.perform(DataCache(dataset, plan.study.evaluation, b""))
    return time.perf_counter() - start, [json.loads(line) for line in lines.splitlines()]


def cached_aeon(model: str) -> float:
    """Ten folds of aeon with each transform computed once, as a careful user would."""
    from aeon.transformations.collection.convolution_based import Rocket
    from aeon.transformations.collection.feature_based import Catch22, TSFresh
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import RidgeClassifierCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    ridge = make_pipeline(
        StandardScaler(with_mean=False), RidgeClassifierCV(np.logspace(-3, 3, 10))
    )
    stages = {
        "rocket": [(Rocket(n, random_state=SEED), [ridge]) for n in GRIDS["rocket"]["n_kernels"]],
        "tsfresh": [
            (TSFresh(default_fc_parameters=kind), [RandomForestClassifier(200)])
            for kind in GRIDS["tsfresh"]["default_fc_parameters"]
        ],
        "catch22": [
            (
                Catch22(catch24=True, outlier_norm=False, replace_nans=True),
                [RandomForestClassifier(n) for n in GRIDS["catch22"]["n_estimators"]],
            )
        ],
    }[model]
    fold, seconds = first_fold(**PAPER_CELL), 0.0
    for transform, heads in stages:
        transform.fit_transform(fold.miniature().X_train)
        start = time.perf_counter()
        features = transform.fit_transform(np.concatenate([fold.X_train, fold.X_test]))
        seconds += time.perf_counter() - start
        train, test = np.split(np.asarray(features), [len(fold.X_train)])
        table = fold._replace(X_train=train, X_test=test)
        seconds += FOLDS * sum(cost(head, table).seconds for head in heads)
    return seconds


def command(jobs: int) -> float:
    """The wall time of `tsclab run` on the dataset, start-up and report included."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.toml")
        path.write_text(tomli_w.dumps(study(list(GRIDS))))
        words = [sys.executable, "-m", "tsclab", "run", path, "--jobs", str(jobs)]
        start = time.perf_counter()
        subprocess.run([*words, "--out", Path(folder, "out")], check=True, capture_output=True)
        return time.perf_counter() - start


def main(models: list[str]) -> None:
    rows, honesty = [], []
    for model in models:
        theirs, unshared = alone(plain_loop, aeon, model), alone(plain_loop, ours, model)
        seconds, records = alone(shared, model)
        loop, our_loop = (FOLDS * sum(c.seconds for c in side) for side in (theirs, unshared))
        cached = alone(cached_aeon, model) if model in ("rocket", "tsfresh", "catch22") else np.nan
        rows.append(
            {"model": model, "aeon s": loop, "tsclab s": seconds, "ratio": loop / seconds}
            | {"from kernels": loop / our_loop, "from sharing": our_loop / seconds}
            | {"cached aeon s": cached, "ratio to cached": cached / seconds}
            | {"aeon accuracy": np.mean([c.accuracy for c in theirs])}
            | {"tsclab accuracy": np.mean([c.accuracy for c in unshared])}
        )
        for index, standalone in enumerate(unshared):
            own = records[index :: len(unshared)]
            reported = np.mean([r["fit_seconds"] + r["predict_seconds"] for r in own])
            honesty.append(
                {"model": model, "setting": index, "standalone s": standalone.seconds}
                | {"reported / standalone": reported / standalone.seconds}
            )
    show("Whole grid, ten folds, one core", rows)
    show("The costs that a study reports, against the setting run alone", honesty)
    if models == MODELS:
        total = sum(row["aeon s"] for row in rows)
        walls = {jobs: command(jobs) for jobs in (1, usable_cpus())}
        show(
            "One dataset through the command, against aeon spread evenly over as many cores",
            [{"workers": n, "tsclab s": s, "ratio": total / n / s} for n, s in walls.items()],
        )


if __name__ == "__main__":
    main(sys.argv[1:] or MODELS)
