"""Real studies: datasets made from the same cases are one unit, and "clean" means one thing."""

import numpy as np
import pytest
from studies import run_here, small

import tsclab

MODELS = {
    "nearest": {"estimator": "sklearn.neighbors:KNeighborsClassifier", "n_neighbors": 1},
    "bayes": {"estimator": "sklearn.naive_bayes:GaussianNB"},
}


def test_corruptions_of_one_draw_are_no_new_evidence(tmp_path):
    def ranked(n_levels):
        draw = {"generator": "waves", "noise": 1e6, "length": 40, "cases": 60}
        data = [draw | {"added_noise": [1e-6 * (i + 1) for i in range(n_levels)]}]
        return run_here(small(MODELS, data, folds=2), tmp_path / str(n_levels)).ranking()

    one, eight = ranked(1), ranked(8)
    assert "group" not in eight
    assert eight[["low", "high"]].to_numpy() == pytest.approx(one[["low", "high"]].to_numpy())


def test_the_ranking_and_the_answer_agree_on_what_is_clean(tmp_path):
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 30)) + 8 * np.outer(y, np.arange(30) == 12)
    data = [{"dataset": tsclab.from_arrays(X, y), "missing": [0, 0.7], "missing_block": 3}]
    results = run_here(small(MODELS, data, folds=2), tmp_path)
    clean = results.summary.query("missing == 0").set_index("model")["accuracy"].to_dict()
    answered = results.answer().estimates.query("quantity == 'accuracy'").set_index("model")
    assert answered["value"].to_dict() == pytest.approx(clean)
    assert results.ranking().set_index("model")["accuracy"].to_dict() == pytest.approx(clean)
