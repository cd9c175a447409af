"""The scaling that models learn from their training cases."""

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from tsclab.models.scaling import Scaling

SERIES = np.random.default_rng(0).normal(size=(30, 3, 20))


def test_columns_are_standardised_as_scikit_learn_does():
    train, test = 7 * SERIES[:, 0] + 3, SERIES[:, 1]
    expected = StandardScaler().fit(train).transform(test)
    np.testing.assert_allclose(Scaling.learn(train)(test), expected)


@pytest.mark.parametrize(("gain", "offset"), [(1e-200, 0), (1e200, 0), (50, 1000), (1, 1e8)])
def test_each_channel_loses_its_own_units(gain, offset):
    X = SERIES.copy()
    X[:, 1] = gain * X[:, 1] + offset
    expected = (SERIES - SERIES.mean((0, 2), keepdims=True)) / SERIES.std((0, 2), keepdims=True)
    np.testing.assert_allclose(Scaling.learn(X)(X), expected, atol=1e-6)


def test_a_channel_that_never_varied_in_training_is_ignored():
    X = SERIES.copy()
    X[:, 2] = 0.1
    assert not Scaling.learn(X)(SERIES)[:, 2].any()


def test_extremes_are_brought_near_one_and_the_rest_is_untouched():
    X = SERIES * [[1e-9], [20], [1]] + [[0], [300], [1e9]]
    scaled = Scaling.of_extremes(X)(X)
    np.testing.assert_array_equal(scaled[:, 1], X[:, 1])
    np.testing.assert_array_equal(Scaling.none()(X), X)
    for channel in (0, 2):
        assert abs(scaled[:, channel].mean()) < 0.1
        assert 0.4 < scaled[:, channel].std() < 1.1
