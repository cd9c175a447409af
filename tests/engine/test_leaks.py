"""Data that holds nothing to learn, but that shuffled folds would let a model remember."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from studies import run_here, small

from tsclab import Dataset

REMEMBERS_VALUES = make_pipeline(FunctionTransformer(np.sort), KNeighborsClassifier(1))


def noise(recordings, each, step, seed):
    """Shuffled windows of 32 points of noise, labelled by their recording."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(size=(recordings, 32 + step * each))
    recording, number = np.divmod(rng.permutation(recordings * each), each)
    X = sliding_window_view(logs, 32, axis=1)[recording, step * number, None]
    return Dataset(X + 1e-6 * rng.normal(size=X.shape), recording % 2)


@pytest.mark.parametrize(
    ("recordings", "each", "step"),
    [(100, 2, 0), (40, 5, 1), (2, 400, 2)],
    ids=["near copies", "short recordings", "a recording per class"],
)
def test_a_model_that_remembers_scores_chance(recordings, each, step, tmp_path):
    blocks = [{"dataset": noise(recordings, each, step, seed)} for seed in range(3)]
    data, shuffled = blocks[0]["dataset"], StratifiedKFold(3, shuffle=True, random_state=0)
    assert cross_val_score(REMEMBERS_VALUES, data.X[:, 0], data.y, cv=shuffled).mean() > 0.75
    results = run_here(small([REMEMBERS_VALUES], blocks), tmp_path)
    assert results.summary["accuracy"].mean() == pytest.approx(0.5, abs=0.1)


def test_blocks_of_time_reach_the_results_as_units_and_as_a_warning(tmp_path):
    results = run_here(small([REMEMBERS_VALUES], [{"dataset": noise(2, 100, 4, 0)}]), tmp_path)
    assert results.predictions["group"].nunique() == 10
    assert "cannot tell the class from the recording" in results._run.warnings[0]
