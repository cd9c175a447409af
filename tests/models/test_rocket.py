import numpy as np
import pytest
from aeon.classification.convolution_based import RocketClassifier as AeonRocketClassifier
from aeon.datasets import load_italy_power_demand
from aeon.transformations.collection.convolution_based import Rocket as AeonRocket
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import get_scorer, roc_auc_score

from tsclab.errors import InputError
from tsclab.models import RocketClassifier
from tsclab.models.convolution.rocket import algorithm
from tsclab.models.convolution.rocket.transform import Kernels, normalise, transform


def waves(n_cases, n_channels, n_timepoints, n_classes=3):
    y = np.arange(n_cases) % n_classes
    noise = np.random.default_rng(0).normal(size=(n_cases, n_channels, n_timepoints))
    return noise + np.sin(0.3 * np.arange(n_timepoints) * (1 + y[:, None, None])), y


def features_of(X, n_kernels, seed=5):
    kernels = Kernels.draw(n_kernels, *X.shape[1:], seed)
    return transform(kernels, normalise(X), np.arange(len(X)))


@pytest.mark.parametrize("shape", [(19, 1, 7), (3, 1, 24), (33, 1, 301), (5, 3, 50), (2, 13, 12)])
def test_features_equal_aeons(shape):
    X, _ = waves(*shape)
    ours, theirs = features_of(X, 150), AeonRocket(150, random_state=5).fit_transform(X)
    assert_allclose(ours[:, 1::2], theirs[:, 1::2], atol=2e-5, rtol=1e-5)
    # An output within rounding of zero may fall on either side of it.
    assert np.mean(ours[:, ::2] != theirs[:, ::2]) < 1e-3


def test_features_are_the_positive_share_and_maximum_of_a_dilated_convolution():
    X, _ = waves(1, 1, 90)
    weights, lengths, biases, dilations, paddings, *_ = (
        AeonRocket(20, random_state=5).fit(X).kernels
    )
    series, expected = (X[0, 0] - X.mean()) / X.std(), []
    for k, taps in enumerate(np.split(weights, np.cumsum(lengths)[:-1])):
        dilated = np.zeros((len(taps) - 1) * dilations[k] + 1)
        dilated[:: dilations[k]] = taps
        outputs = biases[k] + np.correlate(np.pad(series, paddings[k]), dilated)
        expected += [np.mean(outputs > 0), outputs.max()]
    assert_allclose(features_of(X, 20)[0], expected, atol=1e-5)


@pytest.mark.parametrize("scale", [1e-200, 1e-23, 1e30, 1e200])
def test_normalising_ignores_the_scale(scale):
    X, _ = waves(4, 2, 30)
    assert_allclose(normalise(X * scale), normalise(X), atol=1e-6)


def test_a_constant_normalises_to_zeros():
    assert not normalise(np.array([0.0, 0.1, 1e9 / 3])[:, None, None] * np.ones(47)).any()


@pytest.mark.parametrize("n_cases", [1, 2, 3, 5])
def test_a_few_cases_get_the_features_that_they_get_among_many(n_cases):
    X, _ = waves(16, 3, 203)
    assert_array_equal(features_of(X[:n_cases], 100), features_of(X, 100)[:n_cases])


@pytest.mark.parametrize("n_kernels", [20, 500])
def test_predictions_equal_aeons(n_kernels):
    X, y = load_italy_power_demand("train")
    unseen = load_italy_power_demand("test")[0][:300]
    ours = RocketClassifier(n_kernels, random_state=3).fit(X, y)
    theirs = AeonRocketClassifier(n_kernels, random_state=3).fit(X, y)
    assert_array_equal(ours.predict(unseen), theirs.predict(unseen))


@pytest.mark.parametrize("n_kernels", [10, 300])
def test_features_too_many_to_store_give_the_same_scores(monkeypatch, n_kernels):
    X, y = waves(45, 2, 40)
    model = RocketClassifier(n_kernels, random_state=0)
    stored = model.fit(X, y).decision_function(X[::-1])
    monkeypatch.setattr(algorithm, "LARGEST_TABLE", 0)
    assert_allclose(model.fit(X, y).decision_function(X[::-1]), stored, atol=1e-12)


def test_probabilities_sum_to_one_and_keep_the_order_of_the_scores():
    X, y = waves(60, 1, 40)
    model = RocketClassifier(50, random_state=0).fit(X[:30], y[:30])
    probabilities = model.predict_proba(X[30:])
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(probabilities.argsort(), model.decision_function(X[30:]).argsort())


def test_scikit_learn_scores_two_classes_by_the_decision_function():
    X, y = waves(80, 1, 9, n_classes=2)
    model = RocketClassifier(50, random_state=0).fit(X[:30], y[:30])
    expected = roc_auc_score(y[30:], model.predict_proba(X[30:])[:, 1])
    assert get_scorer("roc_auc")(model, X[30:], y[30:]) == pytest.approx(expected)


def test_a_bad_kernel_count_is_refused_by_name():
    with pytest.raises(InputError, match="n_kernels = 0"):
        RocketClassifier(0).fit(*waves(6, 1, 20))


def test_unequal_lengths_are_continued_with_their_means_or_cut():
    X, y = waves(20, 2, 40)
    ragged = [case[:, : 25 + i] for i, case in enumerate(X)]
    padded = np.array([np.pad(c, [(0, 0), (0, 40 - c.shape[1])], "mean") for c in ragged])
    model = RocketClassifier(50, random_state=0)
    expected = model.fit(padded[:12, :, :36], y[:12]).decision_function(padded[:, :, :36])
    assert_allclose(model.fit(ragged[:12], y[:12]).decision_function(ragged), expected)
