"""However a run is spread or stopped, it ends in the same results."""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import psutil
import pytest
from studies import COMMAND, assert_same_results, command, n_stored, run, wait_until

import tsclab
from tsclab.results.store import Store

STUDY = """
[[data]]
generator = "waves"
classes = [2, 3]
noise = [2, 6]
length = 40
cases = 30
replicates = 4

[[data]]
generator = "beside:steps"

[[data]]
file = "GunPoint"
length_fraction = 0.2

[evaluation]
folds = 5
measure_memory = false

[models.tsf]
n_estimators = [3, 6]

[models.slow]
estimator = "beside:Slow"
"""
BESIDE = """
import time
from functools import partial
import numpy as np
from sklearn.tree import ExtraTreeClassifier

class Slow(ExtraTreeClassifier):
    def fit(self, X, y):
        time.sleep(0.03)
        return super().fit(X, y)

def steps(rng):
    y = np.arange(20) % 2
    return rng.normal(size=(20, 1, 12)) + y[:, None, None], y
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "beside.py").write_text(BESIDE)
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


@pytest.fixture(scope="module")
def undisturbed(study):
    results = run(study, study.parent / "undisturbed", jobs=1)
    assert results.failures.empty
    return results


def start(study, out, **options):
    """A run that has stored something new."""
    before = n_stored(out)
    words = [*COMMAND, "run", study, "--out", out, "--jobs", "2"]
    process = psutil.Popen(words, stdout=subprocess.DEVNULL, **options)
    wait_until(lambda: n_stored(out) > before)
    return process


def gone(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(running, processes))


def test_a_run_killed_at_random_moments_loses_nothing(study, undisturbed, tmp_path):
    moments = random.Random(0)
    for _ in range(int(os.environ.get("TSCLAB_TEST_KILLS", 4))):
        process = start(study, tmp_path)
        time.sleep(moments.uniform(0, 0.03))
        workers = process.children(recursive=True)
        process.kill()
        process.wait()
        wait_until(lambda workers=workers: gone(workers), 20)
    assert len(tsclab.Results(tmp_path).missing)
    assert_same_results(undisturbed, run(study, tmp_path, jobs=2))
    assert n_stored(tmp_path) == len(undisturbed.scores)


def test_ctrl_c_leaves_no_process_and_says_how_to_go_on(study, tmp_path):
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    process = start(study, tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heed)
    workers = process.children(recursive=True)
    process.send_signal(signal.SIGINT)
    _, message = process.communicate(timeout=20)
    assert process.returncode == 130
    assert "same command" in message and "Traceback" not in message
    assert workers and gone(workers)


def test_a_second_run_on_one_folder_is_refused(study, tmp_path):
    with Store(tmp_path).locked():
        second = command("run", study, "--out", tmp_path)
    assert second.returncode == 2
    assert "Another run" in second.stderr


def test_a_full_disk_costs_only_the_tasks_in_flight(study, undisturbed, tmp_path):
    resource = pytest.importorskip("resource")
    full = subprocess.run(
        [*COMMAND, "run", study, "--out", tmp_path],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000)),
    )
    assert full.returncode == 2
    assert "same command" in full.stderr and "Traceback" not in full.stderr
    assert n_stored(tmp_path)
    assert_same_results(undisturbed, run(study, tmp_path, jobs=2))


@pytest.fixture
def cluster(tmp_path):
    """A scheduler on loopback, and two worker processes that cannot see the study's folder."""
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as scheduler, distributed.Client(scheduler) as client:
        words = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        words += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [psutil.Popen(words, cwd=tmp_path, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=60)
            yield client, workers
        finally:
            for worker in workers:
                if worker.poll() is None:
                    worker.kill()
                worker.wait()


def test_dask_gives_the_same_results_also_when_a_worker_is_killed(
    study, undisturbed, cluster, tmp_path
):
    client, workers = cluster
    assert_same_results(undisturbed, run(study, tmp_path / "a", scheduler=client.scheduler.address))
    assert not any(worker.children() for worker in workers)

    def kill_one():
        wait_until(lambda: n_stored(tmp_path / "b") > 40)
        workers[0].kill()

    threading.Thread(target=kill_one).start()
    results = run(study, tmp_path / "b", scheduler=client)
    assert workers[0].poll() is not None
    assert results.failures.empty
    assert_same_results(undisturbed, results)
