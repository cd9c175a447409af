"""How work is batched, divided and placed changes no result."""

import os

import numpy as np
import pytest
from studies import WAVES, assert_same_results, run, run_here, small

from tsclab.engine import backends, backlog, plan
from tsclab.engine.work import Fit, Prepare
from tsclab.machine import GB


@pytest.fixture
def batches(monkeypatch):
    """Every batch of tasks that is sent to a local worker."""
    import pickle

    sent, submit = [], backends.LocalBackend.submit

    def spy(self, request, data):
        sent.append(pickle.loads(request.call)[1][0])
        return submit(self, request, data)

    monkeypatch.setattr(backends.LocalBackend, "submit", spy)
    return sent


def test_tiny_tasks_travel_together(tmp_path, batches):
    study = small(["naive"], [WAVES | {"replicates": 60}])
    assert_same_results(run(study, tmp_path / "a"), run_here(study, tmp_path / "b"))
    assert sum(map(len, batches)) == 120
    assert max(map(len, batches)) > 3


def test_workers_share_the_first_stage_of_a_lone_task(tmp_path, batches, monkeypatch):
    study = small({"rocket": {"n_kernels": [30, 60]}})
    whole = run_here(study, tmp_path / "whole")
    monkeypatch.setattr(backlog, "_LEAST_TASK_SECONDS", 1e-9)
    assert_same_results(whole, run(study, tmp_path / "divided", jobs=2))
    tasks = [task for batch in batches for task in batch]
    assert sum(isinstance(task, Prepare) for task in tasks) == 8
    assert [len(task.parts) for task in tasks if isinstance(task, Fit)] == [8, 8]


def test_the_models_memory_sets_the_number_of_workers(monkeypatch):
    monkeypatch.setattr(plan, "usable_cpus", lambda: 64)
    monkeypatch.setattr(plan, "usable_memory", lambda: 16 * GB)
    workers = {}
    for model in ("centroid", "rocket"):
        with plan.planned(small([model], [WAVES | {"cases": 6000}])) as planned:
            workers[model] = planned.most_workers()
    assert workers["centroid"] > 25 and workers["rocket"] < 16


class Reports:
    def __init__(self, log):
        self.log = log

    def fit(self, X, y):
        with self.log.open("a") as lines:
            print(os.getpid(), file=lines)

    def predict(self, X):
        return np.zeros(len(X), dtype=int)


def test_a_worker_serves_the_next_run_unless_its_code_has_changed(tmp_path):
    study = small([Reports(tmp_path / "pids")])
    for out in "ab":
        run(study, tmp_path / out)
    assert len(set((tmp_path / "pids").read_text().split())) == 1

    study = small({"mine": {"estimator": "edited:Constant"}}, folder=tmp_path)
    for code, label in [(0, "cos"), (1, "pwm")]:
        source = f"class Constant:\n  fit = print\n  def predict(_, X): return [{code}] * len(X)"
        (tmp_path / "edited.py").write_text(source.replace("print", "lambda *_: None"))
        assert set(run(study, tmp_path / "c").predictions["predicted"]) == {label}


def test_the_hardware_is_that_of_the_workers(tmp_path, monkeypatch):
    from tsclab.engine import manifest

    monkeypatch.setattr(manifest, "hardware", lambda: {"processor": "the coordinator's"})
    environment = run(small(), tmp_path).tables()["environment"]
    assert "coordinator" not in environment.to_string()
    assert "cores" in environment.to_string().lower()
