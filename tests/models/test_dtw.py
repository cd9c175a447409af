import numpy as np
import pytest
from aeon.distances import dtw_cost_matrix
from numpy.testing import assert_allclose, assert_array_equal
from studies import run_here, small

from tsclab.data.dataset import Dataset
from tsclab.models import DTWClassifier
from tsclab.models.clock import Clock
from tsclab.models.distances.dtw.search import Packed, find_nearest


def walks(lengths, n_channels=1, seed=0):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(n_channels, n)).cumsum(axis=1).astype(np.float32) for n in lengths]


def warped(a, b, window):
    n, m = a.shape[1], b.shape[1]
    radius = int(window * min(n, m))
    costs = np.square(a.T[:, None] - b.T).sum(axis=2)
    total = np.full((n + 1, m + 1), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(n, m):
        if min(m - n, 0) - radius <= j - i <= max(m - n, 0) + radius:
            total[i + 1, j + 1] = costs[i, j] + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return total[n, m]


@pytest.mark.parametrize("n_channels", [1, 3])
@pytest.mark.parametrize("window", [0.0, 0.2, 1.0])
def test_the_pruned_search_gives_the_full_search_s_neighbour_and_distance(window, n_channels):
    rng = np.random.default_rng(0)
    queries = walks([1, 2, 3, 4, 5, 11, 14, 16], n_channels, seed=1)
    references = walks(rng.integers(1, 18, size=37), n_channels, seed=2)
    distances = np.array([[warped(q, r, window) for r in references] for q in queries])
    bounds = np.zeros(distances.shape, np.float32)
    for _ in range(2):  # the second time from what the first learnt
        order = rng.random(distances.shape).argsort(axis=1)
        nearest = find_nearest(Packed.of(queries), Packed.of(references), window, order, bounds)
        assert_array_equal(nearest, distances.argmin(axis=1))
        assert_allclose(bounds.min(axis=1), distances.min(axis=1), rtol=1e-5)
        assert (bounds <= distances * (1 + 1e-5)).all()


@pytest.mark.parametrize("window", [1.0, 0.1])
def test_it_finds_aeon_s_neighbours(window):
    X, y = np.array(walks([45] * 80, n_channels=2), float), np.arange(40)
    theirs = [[dtw_cost_matrix(a, b, window)[-1, -1] for b in X[:40]] for a in X[40:]]
    ours = DTWClassifier(window, rescale=False).fit(X[:40], y)
    assert_array_equal(ours.predict(X[40:]), np.argmin(theirs, axis=1))


def test_unequal_lengths_are_warped_as_they_are():
    X, y = walks(range(10, 30)), np.arange(20)
    slowed = [np.repeat(series, 5, axis=1) for series in X]
    assert_array_equal(DTWClassifier().fit(X, y).predict(slowed), y)


def test_of_equally_near_series_the_first_wins():
    X = np.array(walks([12]) * 40)
    assert_array_equal(DTWClassifier().fit(X, np.arange(40)[::-1]).predict(X[:3] + 1), 39)


def test_folds_that_share_distances_predict_labels_alone_as_separate_fits_do():
    X, y = walks(np.arange(60) % 7 + 20), np.arange(60) % 30
    settings, clock = [DTWClassifier(), DTWClassifier(0.1)], Clock(2)
    algorithm = DTWClassifier.algorithm(settings, (1, 26), seed=0)
    prepared, rng = algorithm.prepare(X, clock), np.random.default_rng(0)
    for _ in range(6):
        train = np.arange(30) + 30 * rng.integers(2, size=30)
        test = (train + 30) % 60
        fitted = algorithm.fit(prepared, train, y[train], clock)
        predictions = algorithm.predict(fitted, prepared, test, clock)
        for setting, prediction in zip(settings, predictions, strict=True):
            alone = setting.fit([X[i] for i in train], y[train]).predict([X[i] for i in test])
            assert_array_equal(prediction.labels, alone)
            assert prediction.kind == "labels"
    assert (prepared.memories[0].bounds > 0).mean() > 0.5


@pytest.mark.parametrize("window", [-0.1, 5, "wide", True, np.nan])
def test_a_window_is_a_share(window):
    with pytest.raises(ValueError, match="from 0 to 1"):
        DTWClassifier(window).fit(walks([5] * 4), np.arange(4))


def test_a_study_fills_gaps_but_keeps_lengths_and_records_no_scores(tmp_path):
    # Each test series is a training series slowed down, which cutting would leave unrecognisable.
    X, y = walks([12] * 20), np.arange(20) % 2
    slowed = [np.repeat(series, 9, axis=1) for series in X]
    for series in slowed:
        series[0, 4] = np.nan
    data = Dataset(X + slowed, np.tile(y, 2), is_test=np.arange(40) >= 20)
    results = run_here(small(["dtw"], [{"dataset": data}]), tmp_path)
    assert results.summary["accuracy"].item() == 1
    assert results.scores["log_loss"].isna().all()
