import numpy as np
import pytest
from aeon.classification import feature_based
from aeon.testing.expected_results import _write_estimator_results as stored
from aeon.testing.expected_results.expected_classifier_results import multivariate_expected_results

from tsclab.errors import InputError
from tsclab.models import Catch22Classifier
from tsclab.models.features.catch22.algorithm import FeatureSet


@pytest.mark.parametrize(
    ("shape", "parameters"),
    [((1, 1000), {"outlier_norm": False}), ((2, 30), {}), ((1, 60), {"catch24": False})],
)
def test_probabilities_equal_aeons(shape, parameters):
    X, y = np.random.default_rng(0).normal(3, 5, size=(70, *shape)), np.arange(50) % 3
    ours, aeons = (
        model(random_state=3, **parameters).fit(X[:50], y).predict_proba(X[50:])
        for model in (Catch22Classifier, feature_based.Catch22Classifier)
    )
    np.testing.assert_allclose(ours, aeons, atol=1e-12)


@pytest.mark.parametrize("length", [3, 4, 8, 64])
def test_constant_series_are_told_apart_by_their_level(length):
    y = np.arange(12) % 2
    X = np.tile(0.1 * y[:, None, None], length)
    assert Catch22Classifier(10, random_state=0).fit(X, y).score(X, y) == 1


def test_series_too_large_for_aeon_get_the_features_of_smaller_ones_in_their_own_unit():
    X, gain = np.random.default_rng(0).normal(size=(4, 2, 50)), 2.0**30
    extract = FeatureSet(catch24=True, outlier_norm=True).extract
    small, smaller = extract(X * 2**38), extract(X * 2**37)
    degrees = np.round(np.log2(np.abs(small) + 1e-9) - np.log2(np.abs(smaller) + 1e-9))
    np.testing.assert_allclose(extract(X * 2**38 * gain), small * gain**degrees, 1e-6, 1e-9)


@pytest.mark.parametrize(("outlier_norm", "scale"), [(False, 1e9), (False, -1e9)])
def test_values_that_would_overrun_a_buffer_are_refused(outlier_norm, scale):
    X, y = np.random.default_rng(0).random((6, 1, 20)), np.arange(6) % 2
    model = Catch22Classifier(2, outlier_norm=outlier_norm).fit(X, y)
    with pytest.raises(InputError, match="Rescale"):
        model.predict(scale * X)


@pytest.mark.parametrize(
    ("name", "value"), [("n_estimators", 2.5), ("catch24", 1), ("outlier_norm", "no")]
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(InputError, match=f"{name} = {value!r}"):
        Catch22Classifier(**{name: value}).check_parameters()


def test_aeons_stored_probabilities_are_reproduced():
    """aeon's check seeds its classifier with the second draw from 42, after the inner forest."""
    seed = np.random.RandomState(42).randint(2**31 - 1, size=2)[1]
    model = Catch22Classifier(10, random_state=seed).fit(stored.X_bm_train, stored.y_bm_train)
    np.testing.assert_allclose(
        model.predict_proba(stored.X_bm_test), multivariate_expected_results["Catch22Classifier"]
    )
