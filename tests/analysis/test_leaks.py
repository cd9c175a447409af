from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from stored_runs import grid, stored_run

from tsclab.analysis.overview import Analysis
from tsclab.analysis.statistics.leaks import leaks
from tsclab.report.wording.findings import findings

CASES, FOLDS = 200, 10


def centroid_on_noise(n_results, dimensions, rng):
    """Cross-validated accuracies on two classes of pure noise, whose lower tail is the longest."""
    per_class = CASES // FOLDS // 2
    X = rng.standard_normal((n_results, FOLDS, 2, per_class, dimensions))
    sums = X.sum(axis=3, keepdims=True)
    centroids = (sums.sum(axis=1, keepdims=True) - sums) / (per_class * (FOLDS - 1))
    own, other = (((X - c) ** 2).sum(axis=-1) for c in (centroids, centroids[:, :, ::-1]))
    return (own < other).mean(axis=(1, 2, 3))


def test_a_clean_study_of_the_papers_size_is_silent_on_19_of_20_seeds():
    run = stored_run(grid(draw=range(82)), {"m": 0.5}, cases=CASES, folds=1, ceiling=0.5)
    summary = pd.concat([run.summary] * 6, ignore_index=True)
    alarms = 0
    for seed in range(20):
        scores = centroid_on_noise(len(summary), 5, np.random.default_rng(seed))
        clean = replace(run, summary=summary.assign(accuracy=scores, balanced_accuracy=scores))
        alarms += len(leaks(clean)) > 0
    assert scores.var() > 1.4 * 0.25 / CASES  # a plain binomial test would not do
    assert alarms <= 1


def test_scores_past_either_limit_are_flagged():
    run = stored_run([{}], {"peeks": 0.99, "honest": 0.75, "twins": 0.17}, cases=200, ceiling=0.8)
    found = leaks(run).set_index("model")["finding"].to_dict()
    assert found == {"peeks": "above ceiling", "twins": "below chance"}


def test_the_flag_comes_first_with_its_cause_and_then_shared_noise():
    first, second, *_ = findings(Analysis(stored_run(None, {"m": 0.02}, shared_noise=True)))
    assert first.startswith("Leak check failed")
    assert "noise that the classes share" in first
    assert second.startswith("Shared noise")


def test_accuracy_below_the_largest_class_is_no_leak():
    run = stored_run([{"imbalance": 9}], {"m": 0.55}, cases=1000)
    assert (run.summary["accuracy"] < run.summary["chance"] - 0.3).all()
    assert leaks(run).empty


def test_models_that_guess_are_not_checked():
    run = stored_run([{}], {"m": 0.0})
    assert len(leaks(run)) == 1
    assert leaks(replace(run, models=run.models.assign(guesses=True))).empty


@pytest.mark.parametrize(("recipe", "folds"), [({"group_size": 20}, 3), ({}, 120)])
def test_few_groups_or_leave_one_out_may_score_nothing_honestly(recipe, folds):
    assert leaks(stored_run([recipe], {"m": 0.0}, folds=folds)).empty
