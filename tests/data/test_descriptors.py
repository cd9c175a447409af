"""The entropies against antropy, and on series that have none."""

import numpy as np
import pytest

from tsclab.data.dataset import Dataset
from tsclab.data.descriptors import DESCRIPTORS, describe
from tsclab.data.simulation import build_recipe, simulate

OF_SERIES = ["permutation_entropy", "spectral_entropy", "sample_entropy"]


def described(X):
    return describe(Dataset(X, np.arange(len(X)) % 2))


@pytest.mark.parametrize("length", [200, 301])
def test_entropies_equal_antropys(length):
    import antropy

    X, _ = simulate(cases=6, length=length, noise=1)
    expected = [
        [
            antropy.perm_entropy(series, normalize=True),
            antropy.spectral_entropy(series, sf=1, normalize=True),
            antropy.sample_entropy(series),
        ]
        for series in X[:, 0]
    ]
    assert [described(X)[name] for name in OF_SERIES] == pytest.approx(np.mean(expected, axis=0))


def test_noise_raises_every_entropy_and_scale_changes_none():
    quiet, loud = (simulate(noise=noise, cases=50)[0] for noise in (0.05, 5))
    assert all(described(quiet)[name] < described(loud)[name] for name in OF_SERIES)
    for scale in 1e-200, 1e200:
        assert described(loud * scale) == pytest.approx(described(loud))


def test_every_channel_and_class_is_sampled():
    for shape in (24, 2, 100), (2, 48, 100), (500, 6, 100):
        for axis in 0, 1:
            X = np.random.default_rng(0).normal(size=shape)
            np.moveaxis(X, axis, 0)[: shape[axis] // 2] = np.arange(100)
            assert described(X)["permutation_entropy"] == pytest.approx(0.5, abs=0.02)


def test_gaps_are_closed_up():
    X, _ = simulate(cases=4, length=100)
    gappy = [np.insert(case, [5] * i, np.nan, axis=1) for i, case in enumerate(X)]
    assert described(gappy) == described(X)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("X", "defined"),
    [
        (np.zeros((4, 1, 50)), {"permutation_entropy": 0}),
        (np.full((4, 1, 50), 0.1), {"permutation_entropy": 0}),
        (np.full((4, 1, 50), np.nan), {}),
        (np.arange(4.0).reshape(4, 1, 1), {}),
        (np.arange(12.0).reshape(4, 1, 3), {}),
    ],
)
def test_an_undefined_entropy_is_nan(X, defined):
    found = {name: value for name, value in described(X).items() if not np.isnan(value)}
    assert found == pytest.approx(defined | {"label_entropy": 1})


def test_every_descriptor_has_a_title():
    recipe, clean = build_recipe("waves", {"length": 50}, 0)
    assert (describe(recipe.draw()) | recipe.facts(clean)).keys() == {"ceiling", *DESCRIPTORS}
