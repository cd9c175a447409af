import tracemalloc

import numpy as np
import pytest
from aeon.classification import interval_based

from tsclab.errors import InputError
from tsclab.models import TimeSeriesForestClassifier
from tsclab.models.intervals.tsf.intervals import draw_intervals, interval_features


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


def plain_features(X, intervals):
    for channel, start, end in intervals:
        window = X[:, channel, start:end]
        shifted = window - window[:, :1]
        t = np.arange(end - start) - (end - start - 1) / 2
        yield from (window.mean(axis=1), shifted.std(axis=1), shifted @ t / (t @ t))


@pytest.mark.parametrize(
    "distort",
    [
        pytest.param(lambda X: X, id="plain"),
        pytest.param(lambda X: X + 1e12, id="offset"),
        pytest.param(lambda X: X + 1e9 * (np.arange(300) > 100), id="level shift"),
        pytest.param(lambda X: X + 1e9 * (np.arange(300) == 0), id="spike"),
        pytest.param(lambda X: 50 * X * (np.arange(300) < 200), id="ends in zeros"),
        pytest.param(lambda X: np.full_like(X, 0.1), id="constant"),
    ],
)
def test_features_equal_numpys(distort):
    X, rows = distort(noise(7, 2, 300)), np.array([5, 0, 3])
    intervals = draw_intervals(0, 200, 3, 2, 300)
    np.testing.assert_allclose(
        interval_features(X, rows, intervals, np.zeros(2), np.ones(2)),
        list(plain_features(X[rows], intervals)),
        rtol=1e-6,
        atol=1e-9,
    )


@pytest.mark.parametrize(
    ("shape", "parameters"),
    [
        ((1, 100), {}),
        ((3, 24), {}),
        ((1, 3), {}),
        ((1, 5), {"n_intervals": 12}),
        ((2, 40), {"min_interval_length": 25}),
        ((1, 10), {"min_interval_length": 25}),
    ],
)
def test_probabilities_equal_aeons(shape, parameters):
    X, y = noise(80, *shape), np.arange(50) % 2
    ours, aeons = (
        model(n_estimators=6, random_state=3, **parameters).fit(X[:50], y).predict_proba(X[50:])
        for model in (TimeSeriesForestClassifier, interval_based.TimeSeriesForestClassifier)
    )
    np.testing.assert_allclose(ours, aeons)


@pytest.mark.filterwarnings("ignore:.*very little variation")
@pytest.mark.parametrize("scale", [1e-200, 1e-23, 1e30])
def test_a_channel_is_learnt_at_any_scale(scale):
    X, y = noise(60, 2, 30), np.arange(60) % 2
    X[:, 1] = scale * (X[:, 1] + 5 * y[:, None])
    model = TimeSeriesForestClassifier(20, random_state=0).fit(X[:40], y[:40])
    assert model.score(X[40:], y[40:]) == 1


def test_values_beyond_float32_are_refused():
    with pytest.raises(InputError, match="Rescale"):
        TimeSeriesForestClassifier(2, rescale=False).fit(1e60 * noise(6, 1, 10), np.arange(6) % 2)


def test_fit_holds_the_features_of_few_trees_at_once():
    X, y = noise(300, 1, 1000), np.arange(300) % 2
    model = TimeSeriesForestClassifier(60, random_state=0).fit(X[:4], y[:4])
    tracemalloc.start()
    model.fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * X.nbytes


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_estimators", 0), ("n_intervals", "log"), ("n_intervals", 0.5), ("min_interval_length", 2)],
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(InputError, match=f"{name} = {value!r}"):
        TimeSeriesForestClassifier(**{name: value}).check_parameters()
