"""Quick versions of the hardest cells of `benchmarks/calibration.py`. Each draw is one trial."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from stored_runs import grid, stored_run

from tsclab.analysis.overview import Analysis


def trials(analysis):
    return analysis.design[["draw"]]


def coverage(found, truth):
    return ((found["low"] <= truth) & (truth <= found["high"])).mean()


def test_cross_validation_at_chance_covers_the_truth(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    import calibration

    monkeypatch.setattr(calibration, "CHECKED", ("accuracy",))
    found = pd.DataFrame(calibration.intervals(calibration.Problem(40, 0), 120, tmp_path))
    assert found["coverage"].min() >= 0.92
    assert found["width"].max() <= 1.4


@pytest.mark.parametrize(
    ("recipe", "skill", "replicates"), [({"imbalance": 100}, 0.8, 1), ({"cases": 60}, 0.987, 3)]
)
def test_a_rare_class_and_replicates_near_one_cover_the_truth(recipe, skill, replicates):
    recipes = [recipe | draw for draw in grid(draw=range(200))]
    run = stored_run(recipes, {"m": skill}, cases=505, folds=1, replicates=replicates)
    analysis = Analysis(run, "balanced_accuracy")
    found = analysis.at(trials(analysis))
    assert coverage(found, skill) >= 0.92
    assert (found["high"] > found["low"]).all()


def test_the_luck_of_a_small_training_set_is_not_a_difference():
    rng = np.random.default_rng(0)
    models = dict.fromkeys("ab", lambda _: rng.normal(0.8, 0.03))
    analysis = Analysis(stored_run(grid(draw=range(100), train=[30]), models, cases=900, folds=1))
    assert coverage(analysis.leads(trials(analysis), ["a", "b"], within=["draw"]), 0) >= 0.93


def test_a_gap_of_a_tenth_on_500_cases_is_found():
    analysis = Analysis(stored_run(grid(draw=range(100)), {"a": 0.85, "b": 0.75}, cases=500))
    leads = analysis.leads(trials(analysis), ["a", "b"], within=["draw"]).query("model == 'a'")
    assert (leads["low"] > 0).mean() >= 0.8
