"""The centroid baseline against the best possible rule."""

import numpy as np
import pytest
from aeon.datasets import load_arrow_head, load_gunpoint, load_italy_power_demand
from scipy import signal
from scipy.special import softmax
from sklearn.metrics import log_loss
from sklearn.neighbors import NearestCentroid

from tsclab.models import CentroidClassifier

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PHASE = 2 * np.pi * 8 * np.arange(1000) / 1000
RAMP = signal.sawtooth(PHASE)
WAVES = 4 + 2 * np.array(
    [
        signal.square(PHASE, 0.7),
        np.cos(PHASE),
        np.sin(PHASE),
        signal.sawtooth(PHASE, 0.5),
        RAMP,
        -RAMP,
    ]
)


def draw(sizes, sd, rng):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return (WAVES[y] + rng.normal(0, sd, (len(y), 1000)))[:, None], y


def true_posterior(X, sizes, sd):
    waves = WAVES[: len(sizes)]
    return softmax((X[:, 0] @ waves.T - (waves**2).sum(axis=1) / 2) / sd**2 + np.log(sizes), axis=1)


def test_accuracy_is_near_the_bayes_rules_over_the_papers_cells():
    rng = np.random.default_rng(0)
    gaps = []
    for n_classes in range(2, 7):
        sizes = [180 // n_classes] * n_classes
        for sd in range(5, 55, 5):
            model = CentroidClassifier().fit(*draw(sizes, sd, rng))
            X, y = draw(3 * np.array(sizes), sd, rng)
            best = true_posterior(X, sizes, sd).argmax(axis=1)
            gaps.append(np.mean(best == y) - model.score(X, y))
    assert 0 < np.mean(gaps) < 0.04


@pytest.mark.parametrize("sizes", [(100, 100, 100), (270, 30)])
def test_probabilities_are_near_the_true_posterior(sizes):
    rng = np.random.default_rng(0)
    model = CentroidClassifier().fit(*draw(sizes, 25, rng))
    X, y = draw(5 * np.array(sizes), 25, rng)
    assert log_loss(y, model.predict_proba(X)) < log_loss(y, true_posterior(X, sizes, 25)) + 0.06


def test_pure_noise_gives_the_class_shares():
    X = np.random.default_rng(0).normal(size=(400, 1, 500))
    model = CentroidClassifier().fit(X[:200], np.arange(200) < 40)
    assert np.abs(model.predict_proba(X[200:]) - [0.8, 0.2]).mean() < 0.06


@pytest.mark.filterwarnings("ignore:Data seen by")
@pytest.mark.parametrize("scales", [(1, 1e9), (1e-23, 1e30), (1e150, 1e-200)])
def test_the_units_of_a_channel_do_not_matter(scales):
    rng = np.random.default_rng(0)
    X, y = draw((30, 30, 30), 20, rng)
    X = np.hstack([X, rng.normal(size=X.shape)])
    plain, scaled = (
        CentroidClassifier().fit(Z[::2], y[::2]).predict_proba(Z[1::2])
        for Z in (X, (X + 5) * np.array(scales)[:, None])
    )
    np.testing.assert_allclose(scaled, plain, atol=1e-8)


@pytest.mark.parametrize("sizes", [(1, 1), (5, 2, 9, 3, 3, 4)])
def test_noise_free_training_data_give_the_nearest_wave(sizes):
    rng = np.random.default_rng(0)
    model = CentroidClassifier().fit(*draw(sizes, 0, rng))
    assert model.score(*draw(sizes, 0, rng)) == model.score(*draw(sizes, 1, rng)) == 1


def test_a_channel_that_was_constant_in_training_is_ignored():
    X, y = draw((20, 20), 20, np.random.default_rng(0))
    before, after = (np.hstack([X, np.full(X.shape, level)]) for level in (0.1, 1e9))
    model = CentroidClassifier().fit(before, y)
    np.testing.assert_array_equal(model.predict_proba(after), model.predict_proba(before))


@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_shortest_series_are_separated(length):
    y = np.arange(30) % 3
    X = np.random.default_rng(0).normal(10 * y[:, None, None], size=(30, 1, length))
    assert CentroidClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("load", [load_gunpoint, load_arrow_head, load_italy_power_demand])
def test_real_data_score_no_lower_than_with_plain_means(load):
    (X, y), (X_test, y_test) = load("train"), load("test")
    plain = NearestCentroid().fit(X[:, 0], y).score(X_test[:, 0], y_test)
    assert CentroidClassifier().fit(X, y).score(X_test, y_test) >= plain
