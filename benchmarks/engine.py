"""What the engine itself costs: `python benchmarks/engine.py [PART ...]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from common import alone, ours, show
from threadpoolctl import threadpool_limits

import tsclab
from tsclab.engine.backlog import Backlog
from tsclab.engine.execute import execute
from tsclab.engine.memory import read_peak
from tsclab.engine.plan import planned
from tsclab.engine.work import perform
from tsclab.results.store import Store

CHEAPEST = {"dummy": {"estimator": "sklearn.dummy:DummyClassifier"}}


def tiny(datasets: int, models: dict[str, Any]) -> tsclab.Study:
    waves = {"generator": "waves", "classes": 2, "noise": 3, "length": 32, "cases": 20}
    return tsclab.Study(
        data=waves | {"replicates": datasets}, models=models, evaluation={"measure_memory": False}
    )


def wall(*words: object) -> float:
    """The seconds of a command."""
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "tsclab", *map(str, words)], check=True, capture_output=True
    )
    return time.perf_counter() - began


def start() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder, "small.csv")
        wall("generate", "--cases", 60, "--length", 40, "--noise", 2, "--out", small)
        compare = ["compare", small, "--models", "centroid", "--out"]
        row = {
            "--help": min(wall("--help") for _ in range(5)),
            "compare, 60 series": min(wall(*compare, Path(folder, str(n))) for n in range(3)),
            "quick": wall("run", "quick", "--out", Path(folder, "quick")),
        }
        show("Seconds", [row])


def views() -> None:
    """A clean test and ten noisy ones, against one fit and eleven predictions of the estimator."""
    X, y = tsclab.simulate(classes=4, noise=5, length=300, cases=1500)
    test = np.arange(len(y)) % 3 == 0
    block = {"dataset": tsclab.Dataset(X, y, is_test=test), "noise_on": "test"}
    rows = []
    for model in ("rocket", "weasel", "cnn"):
        for levels in ([0], list(np.linspace(0, 1, 11))):  # the first round warms both sides up
            small = {"n_epochs": 500 if len(levels) > 1 else 1} if model == "cnn" else {}
            study = tsclab.Study(
                data=block | {"added_noise": levels},
                models={model: small},
                evaluation={"measure_memory": False},
            )
            with tempfile.TemporaryDirectory() as out:
                began = time.perf_counter()
                tsclab.run(study, out, jobs=1, report=False, quiet=True)
                middle = time.perf_counter()
            with threadpool_limits(1):
                estimator = ours(model, **small).fit(X[~test], y[~test])
                for _ in levels:
                    estimator.predict(X[test])
        seconds = {"study s": middle - began, "estimator s": time.perf_counter() - middle}
        rows.append({"model": model} | seconds | {"ratio": np.divide(*seconds.values())})
    show("Eleven test views of one training set", rows)


def lone() -> None:
    """One dataset, one model and ten folds through the command, on one worker and on two."""
    rows = []
    for model, cases, length in [("rocket", 600, 5000), ("tsfresh", 2400, 500), ("cnn", 200, 500)]:
        with tempfile.TemporaryDirectory() as folder:
            study = Path(folder, "study.toml")
            block = {"generator": "waves", "classes": 4, "cases": cases, "length": length}
            study.write_text(tomli_w.dumps({"data": [block], "models": {model: {}}}))
            one, two = (wall("run", study, "--jobs", n, "--out", f"{folder}/{n}") for n in (1, 2))
        rows.append({"model": model, "one worker s": one, "two s": two, "ratio": one / two})
    show("A lone task", rows)


def plain_loop(study: tsclab.Study) -> float:
    """The same tasks in one process, with no pipes, store or tables."""
    with planned(study) as plan:
        tasks = list(Backlog(plan, Store(Path("nowhere"))).tasks())
        began = time.perf_counter()
        for task in tasks:
            perform([task], study.evaluation, b"")
        return time.perf_counter() - began


def through_engine(study: tsclab.Study, jobs: int, scheduler: Any = None) -> dict[str, float]:
    """Seconds from the start to the first result, to the last, and to the finished tables."""
    began, moments = time.perf_counter(), []
    with tempfile.TemporaryDirectory() as out, planned(study) as plan, Store(Path(out)).locked():
        execute(
            plan, Store(Path(out)), jobs, scheduler, lambda _: moments.append(time.perf_counter())
        )
        return {
            "first result s": moments[1] - began,
            "all s": time.perf_counter() - began,
            "fit tasks": len(moments) - 1,
            "tasks per s": (len(moments) - 2) / (moments[-1] - moments[1]),
            "files": sum(path.is_file() for path in Path(out).rglob("*")),
            "coordinator MiB": read_peak() / 2**20,
        }


def overhead() -> None:
    study = tiny(2000, {"centroid": {}, "tsf": {"n_estimators": [50, 200]}})
    loop, engine = alone(plain_loop, study), through_engine(study, 1)["all s"]
    row = {"plain loop s": loop, "engine s": engine, "overhead %": 100 * (engine / loop - 1)}
    show("2,000 tiny datasets, one worker", [row])


def scale() -> None:
    show("100,000 tasks that do almost nothing", [through_engine(tiny(10_000, CHEAPEST), 2)])


def dask() -> None:
    from distributed import Client

    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        show("The same tasks on Dask", [through_engine(tiny(300, CHEAPEST), 1, client)])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, views, lone, scale, overhead, dask)}
    for name in sys.argv[1:] or parts:
        parts[name]()
