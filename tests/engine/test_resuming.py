"""No finished work is lost, and no stale result is reported."""

import subprocess
import sys

import numpy as np
import pytest
from studies import WAVES, assert_same_results, fits_left, run, run_here, small

import tsclab
from tsclab.data.files import save

CONSTANT = """
from choice import LABEL

class Constant:
    def fit(self, X, y): pass
    def predict(self, X): return [{answer}] * len(X)
"""


def test_only_what_is_new_is_computed(tmp_path):
    models = {"tsf": {"n_estimators": [3]}}
    run_here(small(models), tmp_path)
    assert fits_left(small(models), tmp_path) == 0
    assert fits_left(small(models, selection="test"), tmp_path) == 0
    assert fits_left(small({"tsf": {"n_estimators": [5, 3]}}), tmp_path) == 3
    assert fits_left(small(models | {"naive": {}}), tmp_path) == 3
    assert fits_left(small(models, [WAVES | {"noise": [9, 4.0], "duty": 0.7}]), tmp_path) == 3
    assert fits_left(small(models, folds=4), tmp_path) == 4
    assert fits_left(small(models, train_scores=True), tmp_path) == 3
    assert fits_left(small(models).model_copy(update={"seed": 1}), tmp_path) == 3


def test_the_folder_shows_only_the_current_study(tmp_path):
    run_here(small(["centroid", "naive"]), tmp_path / "reused")
    changed = small(data=[WAVES | {"noise": 9}])
    assert_same_results(run_here(changed, tmp_path / "reused"), run_here(changed, tmp_path / "new"))


def test_a_file_is_known_by_its_contents(tmp_path):
    X, y = tsclab.simulate(classes=2, noise=1, length=20, cases=12)
    study, out = small(data=[{"file": "a.npz"}], folder=tmp_path), tmp_path / "out"
    save(tsclab.Dataset(X, y), tmp_path / "a.npz")
    run_here(study, out)
    save(tsclab.Dataset(X, y), tmp_path / "a.npz")
    assert fits_left(study, out) == 0
    X[0, 0, 0] += 1
    save(tsclab.Dataset(X, y), tmp_path / "a.npz")
    assert fits_left(study, out) == 3


def test_an_estimator_is_known_by_its_source_and_by_what_that_imports(tmp_path):
    study, out = small({"mine": {"estimator": "mine:Constant"}}, folder=tmp_path), tmp_path / "out"
    (tmp_path / "choice.py").write_text("LABEL = 0")
    for answer, expected in [("LABEL", "cos"), ("2    ", "sin")]:
        (tmp_path / "mine.py").write_text(CONSTANT.format(answer=answer))
        assert fits_left(study, out) == 3
        predictions = run_here(study, out).predictions
        assert predictions["predicted"].nunique() == 1
        assert predictions["predicted"][0].endswith(expected)
    assert fits_left(study, out) == 0
    (tmp_path / "choice.py").write_text("LABEL = 1")
    (tmp_path / "mine.py").write_text(CONSTANT.format(answer="LABEL"))
    assert set(run_here(study, out).predictions["predicted"]) == {"pwm"}


def test_a_scripts_class_is_known_by_its_code():
    script = """
from sklearn.base import BaseEstimator
from tsclab.study.fingerprint import fingerprint

def helper(X): return X * FACTOR
class Mine(BaseEstimator):
    def __init__(self, depth=1): self.depth = depth
    def fit(self, X, y, sample_weight=None): return helper(X) if y in {"a", "b"} else super()

FACTOR = 2
print(fingerprint(Mine()), fingerprint(Mine(depth=2)))
FACTOR = 3
print(fingerprint(Mine()))
def helper(X): return X + FACTOR
print(fingerprint(Mine()))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", "\n" * lines + script]) for lines in (0, 3)
    )
    assert first == second
    assert len(set(first.split())) == 4


@pytest.mark.parametrize("name", ["fits.jsonl", "datasets.jsonl", "manifest.json"])
def test_a_truncated_file_costs_only_what_was_cut(tmp_path, name):
    study = small(["centroid", "naive"])
    whole = run_here(study, tmp_path)
    path = tmp_path / "store" / name
    path.write_bytes(path.read_bytes()[:-20])
    assert fits_left(study, tmp_path) == (name == "fits.jsonl")
    again = run_here(study, tmp_path)
    assert_same_results(whole, again)
    assert np.isfinite(again.summary["ceiling"]).all()


def test_an_earlier_studys_report_does_not_outlive_it(tmp_path):
    run_here(small(["naive", "centroid"]), tmp_path).write_report()
    run(small(["naive", "centroid"]), tmp_path)
    assert (tmp_path / "report.html").exists()
    run(small(["centroid"]), tmp_path)
    assert not (tmp_path / "report.html").exists()
    assert not list(tmp_path.glob("figures/*"))


def test_going_back_to_a_grid_gives_its_first_results(tmp_path):
    grid = {"knn": {"estimator": "sklearn.neighbors:KNeighborsClassifier", "n_neighbors": [1, 3]}}
    one = {"knn": grid["knn"] | {"n_neighbors": 1}}
    data = [{"dataset": tsclab.Dataset(*tsclab.simulate(classes=2, length=20, cases=24))}]
    first = run_here(small(grid, data), tmp_path)
    for other in (small(grid, data, selection="test"), small(one, data)):
        run_here(other, tmp_path)
        run_here(
            small(other.models, data, **dict(other.evaluation) | {"train_scores": True}), tmp_path
        )
        assert fits_left(small(grid, data), tmp_path) == 0
        assert_same_results(first, tsclab.Results(run_here(small(grid, data), tmp_path).folder))
    assert len(run_here(small(grid, data, train_scores=True), tmp_path).summary) == 1


def test_only_code_and_libraries_that_compute_are_in_a_key(tmp_path, monkeypatch):
    study, out = small({"mine": {"estimator": "mine:Constant"}}, folder=tmp_path), tmp_path / "out"
    (tmp_path / "choice.py").write_text("LABEL = 0")
    (tmp_path / "mine.py").write_text(CONSTANT.format(answer="LABEL"))
    run_here(study, out)
    (tmp_path / "choice.py").write_text('"""Why."""\n\n# A remark.\nLABEL = (0)')
    assert fits_left(study, out) == 0
    from tsclab import code

    for package, left in {"psutil": 0, "pandas": 0, "orjson": 0, "pydantic": 0, "numpy": 3}.items():
        with monkeypatch.context() as patch:
            real = code.version
            patch.setattr(
                code, "version", lambda p, new=package, real=real: real(p) + "1" * (p == new)
            )
            assert fits_left(study, out) == left, package
