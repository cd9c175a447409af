"""A fit fails alone."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from studies import WAVES, fits_left, run, small

from tsclab import Dataset, InputError, dry_run, machine
from tsclab.engine import memory


class Unruly:
    """Misbehaves once for each file that it finds in `orders`."""

    def __init__(self, orders="", how="behave"):
        self.orders, self.how = orders, how

    def fit(self, X, y):
        print("chatter must not reach the supervisor's pipe")
        order = Path(self.orders, self.how)
        if self.how == "always":
            with order.open("a") as log:
                log.write("tried\n")
            raise RuntimeError("never works")
        if self.how == "spike":
            np.ones(200 * 2**20, dtype=np.uint8)
        if order.exists():
            order.unlink()
            getattr(self, self.how)()

    def predict(self, X):
        return np.zeros(len(X), dtype=int)

    def raises(self):
        raise RuntimeError("as ordered")

    def hangs(self):
        time.sleep(600)

    def dies(self):
        os.kill(os.getpid(), signal.SIGKILL)

    def exits(self):
        sys.exit(3)

    def swells(self):
        self.hoard = np.ones(2**30, dtype=np.uint8)
        time.sleep(600)


def test_each_failure_is_recorded_alone_and_retried(tmp_path):
    causes = {
        "raises": "error",
        "hangs": "timeout",
        "dies": "crash",
        "exits": "error",
        "swells": "memory",
    }
    for how in causes:
        (tmp_path / how).touch()
    models = {how: Unruly(str(tmp_path), how) for how in causes} | {"centroid": {}}
    study = small(models, time_limit=5, memory_limit_gb=0.9)
    failed = run(study, tmp_path / "out", jobs=1)
    assert dict(zip(failed.failures["model"], failed.failures["cause"], strict=True)) == causes
    assert "as ordered" in failed.failures.set_index("model")["message"]["raises"]
    assert list(failed.summary["model"]) == ["centroid"]
    assert set(failed.missing["reason"]) == {"failed"}
    assert fits_left(study, tmp_path / "out") == len(causes)
    retried = run(study, tmp_path / "out")
    assert retried.failures.empty
    assert len(retried.summary) == len(models)


def test_a_setting_that_fails_everywhere_is_given_up_and_the_others_compete(tmp_path):
    grid = {"estimator": Unruly, "orders": str(tmp_path), "how": ["always", "behave"]}
    results = run(small({"m": grid}, [WAVES | {"replicates": 30}], folds=10), tmp_path / "out")
    assert len(results.failures) == 300
    assert len((tmp_path / "always").read_text().split()) < 40
    assert set(results.scores.query("selected")["setting"]) == {f"orders={tmp_path} how=behave"}
    assert len(results.summary) == 30


def test_a_shared_task_that_fails_is_split_until_the_fault_stands_alone(tmp_path):
    X = np.random.default_rng(0).normal(size=(9, 1, 8))
    data = Dataset(X, np.array([0] * 7 + [1] * 2))
    blocks = [{"dataset": data, "label_noise": 0.3, "replicates": 12}]
    results = run(small(data=blocks), tmp_path)
    assert results.failures["message"].str.contains("one class").all()
    per_dataset = results.failures.groupby("dataset").size()
    assert per_dataset.between(1, 2).any()
    assert len(results.failures) + len(results.scores) == 36


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can restart the mark")
def test_peak_memory_sees_a_brief_allocation_and_not_the_imports(tmp_path):
    study = small({"spike": Unruly(how="spike"), "naive": {}}, measure_memory=True)
    peaks = run(study, tmp_path, jobs=2).memory.set_index("model")["peak_mib"]
    assert peaks["spike"] == pytest.approx(200, abs=10)
    assert peaks["naive"] < 10
    assert memory.reset_peak() == pytest.approx(memory.read_peak(), rel=0.05)


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(f"""
import tsclab

class Mine:
    def fit(self, X, y): pass
    def predict(self, X): return [0] * len(X)

print("started")
study = tsclab.Study(data={WAVES}, models=[Mine()], evaluation={{"measure_memory": False}})
print(len(tsclab.run(study, report=False, quiet=True).scores))
""")
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, timeout=120)
    assert output.split() == [b"started", b"10"]


def test_slurm_and_control_groups_limit_the_machine(monkeypatch, tmp_path):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "300")
    assert (machine.usable_cpus(), machine.usable_memory.__wrapped__()) == (1, 300 * 2**20)
    for path, text in {
        "proc/self/cgroup": "0::/job/step\n",
        "sys/fs/cgroup/job/step/memory.max": "max\n",
        "sys/fs/cgroup/job/memory.max": "1000\n",
    }.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    assert machine._cgroup_limits(tmp_path) == [1000]


class Spawns(Unruly):
    def fit(self, X, y):
        hoard = f"import time; hoard = b'1' * {self.orders} * 2**20; time.sleep({self.how})"
        subprocess.run([sys.executable, "-c", hoard], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can restart the mark")
def test_the_memory_of_processes_that_an_estimator_starts_is_counted(tmp_path):
    models = {"modest": Spawns("150", "0.4"), "greedy": Spawns("900", "5")}
    study = small(models, protocol="holdout", measure_memory=True, memory_limit_gb=0.9)
    results = run(study, tmp_path)
    assert list(results.memory["peak_mib"]) == pytest.approx([150], abs=20)
    assert results.failures[["model", "cause"]].to_numpy().tolist() == [["greedy", "memory"]]


def test_a_worker_has_one_thread_and_none_of_dasks_allocator_settings(tmp_path, monkeypatch):
    class Inspects(Unruly):
        def fit(self, X, y):
            import numba

            assert numba.get_num_threads() == 1
            assert "MALLOC_TRIM_THRESHOLD_" not in os.environ

    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    assert list(run(small([Inspects()]), tmp_path).failures["message"]) == []


def test_what_memory_cannot_hold_is_refused_before_it_starts(tmp_path):
    rng = np.random.default_rng(0)
    series = [*rng.normal(size=(2000, 1, 20)), rng.normal(size=(1, 3_000_000))]
    ragged = small(data=[{"dataset": Dataset(series, np.arange(2001) % 2)}])
    with pytest.raises(InputError, match=r"centroid needs about .* 3,000,000 points"):
        dry_run(ragged, tmp_path)
    many = small(["rocket"], [WAVES | {"cases": 6000}], memory_limit_gb=0.3)
    with pytest.raises(InputError, match=r"rocket needs about .* may use 0\.3 GB"):
        run(many, tmp_path / "out")
    assert not (tmp_path / "out").exists()
