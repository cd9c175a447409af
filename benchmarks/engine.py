"""What the engine itself costs: `python benchmarks/engine.py [start overhead scale dask]`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from common import alone, show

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


def start() -> None:
    def wall(*words: str) -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "tsclab", *words], check=True, capture_output=True)
        return time.perf_counter() - began

    with tempfile.TemporaryDirectory() as out:
        row = {"--help": min(wall("--help") for _ in range(5))}
        show("Seconds", [row | {"quick": wall("run", "quick", "--out", out)}])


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
    for part in sys.argv[1:] or ["start", "scale", "overhead", "dask"]:
        {"start": start, "overhead": overhead, "scale": scale, "dask": dask}[part]()
