"""Every feature equals tsfresh's own."""

import numpy as np
import pytest

from tsclab.models.features.tsfresh import extraction, library
from tsclab.models.features.tsfresh.extraction import REPLACEMENTS, extract

CALCULATORS = library.feature_set("comprehensive")


def awkward_series() -> dict[str, np.ndarray]:
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(3, 151))
    wave = np.sin(np.arange(151) / 5)
    return {
        "noise": 4 + 20 * rng.normal(size=(2, 301)),
        "walk": noise.cumsum(axis=1),
        "constant": np.full((3, 64), [[0.0], [3.0], [-0.1]]),
        "ends in zeros": np.pad(noise[:, :60], [(0, 0), (0, 40)]),
        "ties": np.vstack([rng.integers(-2, 3, size=(2, 151)), noise.round(1)]),
        "noise-free": np.array([wave, np.sign(wave), np.arange(151.0)]),
        **{f"length {n}": rng.normal(size=(3, n)) for n in (1, 2, 3, 4, 8, 11, 21, 22, 24, 51)},
    }


SERIES = awkward_series()


def features(name: str, X: np.ndarray, n_threads: int = 1) -> np.ndarray:
    return extract(name, CALCULATORS[name], X[:, None], n_threads)[:, 0]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", REPLACEMENTS)
@pytest.mark.parametrize("kind", SERIES)
def test_replacement_equals_tsfresh(name, kind):
    expected = np.array([library.calculate(name, x, CALCULATORS[name]) for x in SERIES[kind]])
    np.testing.assert_allclose(features(name, SERIES[kind]), expected, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("name", REPLACEMENTS)
@pytest.mark.parametrize("length", [24, 300, 1300])
def test_a_series_features_do_not_depend_on_its_block_or_thread(name, length, monkeypatch):
    X = np.random.default_rng(1).normal(size=(9, length))
    together = features(name, X)
    monkeypatch.setattr(extraction, "BLOCK_POINTS", 1)
    np.testing.assert_array_equal(features(name, X, n_threads=2), together)


def test_leading_digits_are_those_of_the_decimal_form():
    X = np.array([[0.3, 0.1 + 0.2, 0.7 - 0.4, 1000.0, np.nextafter(1000, 0), 1e-23, 9e30, 0, -0.6]])
    expected = library.calculate("benford_correlation", X[0], [{}])
    np.testing.assert_allclose(features("benford_correlation", X)[0], expected)


def test_a_series_that_a_calculator_refuses_gets_nan():
    X = np.array([[1e30] * 8, range(8)])
    assert np.isnan(features("binned_entropy", X)[:, 0]).tolist() == [True, False]
