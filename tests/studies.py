"""Small studies, and ways to run and compare them."""

import pickle
import subprocess
import sys
import time

import pandas as pd

import tsclab
from tsclab.engine.backlog import Backlog
from tsclab.engine.manifest import manifest_of
from tsclab.engine.plan import planned
from tsclab.engine.work import Fit, perform
from tsclab.results.store import Store, Writer

COMMAND = [sys.executable, "-m", "tsclab"]
WAVES = {"generator": "waves", "classes": 3, "noise": 4, "length": 40, "cases": 36}


def small(models=("centroid",), data=None, folder=".", **evaluation):
    return tsclab.Study(
        data=data or [WAVES],
        models=models,
        evaluation={"folds": 3, "measure_memory": False} | evaluation,
        folder=folder,
    )


def run(study, out, **options):
    return tsclab.run(study, out, **{"report": False, "quiet": True, "jobs": 1} | options)


def run_here(study, out):
    """Results from the work function alone, in this process, which saves starting workers."""
    store = Store(out)
    with planned(study) as plan, store.locked():
        writer = Writer(store, manifest_of(plan))
        for task in Backlog(plan, store).tasks():
            file = pickle.dumps(plan.data(task.dataset))
            writer.append(task.log, perform([task], study.evaluation, file)[0][0])
    return tsclab.Results(out)


def fits_left(study, out):
    with planned(study) as plan:
        return sum(t.n_fits for t in Backlog(plan, Store(out)).tasks() if isinstance(t, Fit))


def command(*words, cwd=None):
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, text=True, cwd=cwd)


def n_stored(out):
    path = Store(out).path("fits")
    return path.read_bytes().count(b"\n") if path.exists() else 0


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def assert_same_results(first, second):
    timed = ["fit_seconds", "predict_seconds", "best_on_test"]
    for name in ("scores", "summary", "predictions"):
        a, b = (getattr(r, name).drop(columns=timed, errors="ignore") for r in (first, second))
        assert len(a)
        pd.testing.assert_frame_equal(a, b, check_exact=True)
