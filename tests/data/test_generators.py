"""Each generator's defining property, and the factors that they share."""

import numpy as np
import pytest
from scipy import signal, stats

from tsclab.data.generators.catalog import GENERATORS
from tsclab.data.generators.shapes import SHAPES, sampled
from tsclab.data.simulation import build_recipe, simulate

PAPER = ["pwm", "cos", "sin", "triangle", "sawtooth", "inverted_sawtooth"]
NOISE_TYPES = ["normal", "uniform", "laplace", "student-t", "autoregressive"]


def clean(generator="waves", **factors):
    X, y = simulate(generator, noise=0, **factors)
    return X[:, 0], y


def lag_one(series):
    return np.mean(series[..., 1:] * series[..., :-1]) / np.mean(series**2)


def test_shared_noise_is_the_published_recipe():
    x = 2 * np.pi * 8 * np.arange(1000) / 1000
    waves = [signal.square(x, 0.7), np.cos(x), np.sin(x), signal.sawtooth(x, 0.5)]
    waves += [signal.sawtooth(x), -signal.sawtooth(x)]
    noise = np.random.RandomState(123).normal(0, 5, size=(1000, 33)).T
    data = build_recipe("waves", {"classes": 6, "noise": 5, "shared_noise": True}, 122, 1)[0].draw()
    expected = np.concatenate([2 * wave + 4 + noise for wave in waves])
    np.testing.assert_allclose(data.X[:, 0], expected, rtol=0, atol=1e-12)
    assert data.y.tolist() == np.repeat(PAPER, 33).tolist()


def test_the_first_published_values():
    X, _ = simulate(noise=5, shared_noise=True, seed=123)
    assert X[0, 0, :3] == pytest.approx([0.571847, 9.210273, 9.516551], abs=1e-6)


def test_noise_is_independent_between_classes_and_channels():
    X, _ = simulate(amplitude=0, channels=2, cases=20)
    correlations = np.corrcoef(X.reshape(40, -1))[np.triu_indices(40, 1)]
    assert np.abs(correlations).max() < 0.15


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("kind", NOISE_TYPES)
def test_noise_is_the_standard_deviation_whatever_its_type(kind, shared):
    factors = {"noise_type": kind, "noise_df": 8, "noise_mean": 2, "shared_noise": shared}
    X, _ = simulate(min=0, max=0, noise=3, cases=10_000, length=20, **factors)
    assert X.mean() == pytest.approx(2, abs=0.1)
    assert X.std() == pytest.approx(3, rel=0.02)
    assert X[..., 0].std() == pytest.approx(3, rel=0.04)
    assert lag_one(X - 2) == pytest.approx(0.8 * (kind == "autoregressive"), abs=0.02)
    law = {"uniform": stats.uniform(-0.5), "laplace": stats.laplace(), "student-t": stats.t(8)}
    law = law.get(kind, stats.norm())
    assert stats.kstest((X[:5000, 0, 5] - 2) / 3 * law.std(), law.cdf).pvalue > 0.001


@pytest.mark.parametrize("generator", GENERATORS)
def test_snr_is_signal_variance_over_noise_variance(generator):
    power = clean(generator, cases=600)[0].var(axis=1).mean()
    X, _ = simulate(generator, snr=0.5, channels=2, informative_channels=1)
    assert power / X[:, 1].var() == pytest.approx(0.5, rel=0.06)
    assert build_recipe(generator, {"snr": 0.5}, 0)[0].factors["noise"] is None


def test_imbalance_is_the_largest_class_over_the_smallest():
    recipe = build_recipe("waves", {"classes": 3, "cases": 210, "imbalance": 4}, 0)[0]
    assert recipe.class_counts == (120, 60, 30)
    assert recipe.draw().class_counts == {"pwm": 120, "cos": 60, "sin": 30}


def test_only_informative_channels_carry_the_signal():
    X, _ = simulate(noise=0, channels=3, informative_channels=2, phase_jitter=1)
    assert X[:, 0].std() > 1
    assert (X[:, 0] == X[:, 1]).all()
    assert not X[:, 2].any()


def test_each_class_can_have_its_own_frequency_amplitude_and_duty():
    X, y = clean(classes=["sin", "sin"], frequency=[5, 25], amplitude=[1, 3], cases=2)
    assert y.tolist() == ["sin_1", "sin_2"]
    assert np.abs(np.fft.rfft(X - 4)).argmax(axis=1).tolist() == [5, 25]
    assert X.max(axis=1) == pytest.approx([5, 7])
    X, _ = clean(classes=["pwm", "pwm", "square"], duty=[0.2, 0.9, 0.9], cases=3)
    assert (X == 6).mean(axis=1) == pytest.approx([0.2, 0.9, 0.5], abs=0.01)


@pytest.mark.parametrize("jitter", [0.01, 0.3, 1])
def test_phase_is_uniform_over_its_share_of_a_cycle(jitter):
    X, _ = clean(classes=["cos", "cos"], phase_jitter=jitter, length=64, cases=2000)
    phases = np.angle(np.fft.rfft(X)[:, 8]) / (2 * np.pi)
    assert np.abs(phases).max() == pytest.approx(jitter / 2, rel=0.02)
    assert phases.std() == pytest.approx(jitter / np.sqrt(12), rel=0.05)


def test_frequency_and_amplitude_stay_within_their_jitter():
    X, _ = clean(classes=["sin", "sin"], frequency=50, frequency_jitter=0.2, amplitude_jitter=0.5)
    peaks = np.abs(np.fft.rfft(X - 4)).argmax(axis=1)
    assert (peaks.min(), peaks.max()) == (40, 60)
    heights = (X - 4).max(axis=1)
    assert (heights.min(), heights.max()) == pytest.approx((1, 3), abs=0.06)


def test_warped_time_keeps_its_ends_and_its_speed_limit():
    ramps, _ = clean(classes=["sawtooth"] * 2, frequency=1, min=0, max=1000, warp=0.4)
    speed = np.diff(ramps)
    assert 0.6 - 1e-6 <= speed.min() < 0.65
    assert 1.35 < speed.max() <= 1.4 + 1e-6
    assert ramps[:, [0, -1]] == pytest.approx(np.tile([0, 999], (200, 1)), abs=0.5)


def test_drift_is_a_straight_line_of_random_slope():
    X, _ = clean(amplitude=0, drift=3, cases=2000, length=50)
    assert np.abs(np.diff(X, 2)).max() < 1e-12
    assert (X[:, -1] - X[:, 0]).std() == pytest.approx(3, rel=0.05)


def test_a_shapelet_falls_anywhere_and_once():
    X, y = clean("shapelet", classes=5, length=40, cases=500)
    windows = np.lib.stride_tricks.sliding_window_view(X, 29, axis=1)
    shapes = np.array([2 * sampled(name, 29) for name in y])
    cases, starts = np.nonzero((windows == shapes[:, None]).all(axis=2))
    assert cases.tolist() == list(range(500))
    assert set(starts) == set(range(12))
    assert (X**2).sum(axis=1) == pytest.approx((shapes**2).sum(axis=1))


def test_shapes_differ_even_at_their_shortest():
    assert len({sampled(name, 5).round(6).tobytes() for name in SHAPES}) == len(SHAPES)


def test_intervals_are_fixed_for_the_dataset_and_its_validation_cases():
    recipe = build_recipe("interval", {"noise": 0, "classes": ["step", "sine"]}, 0)[0]
    steps = np.concatenate([recipe.draw().X[:100, 0], recipe.fresh_cases(100).X[:50, 0]])
    assert (steps == steps[0]).all()
    assert steps[0][steps[0] != 0].tolist() == np.tile(2 * sampled("step", 33), 3).tolist()
    assert (recipe.clean_examples()[0][0, 0] == steps[0]).all()
    assert (clean("interval", classes=["step", "sine"], seed=1)[0][0] != steps[0]).any()


def test_dictionary_classes_differ_only_in_how_often_each_shape_appears():
    X, y = clean("dictionary", shapes=["step", "triangle"], cases=20)
    windows = np.lib.stride_tricks.sliding_window_view(X, 29, axis=1)
    steps, triangles = ((windows == 2 * sampled(s, 29)).all(axis=2) for s in ("step", "triangle"))
    assert [f"{a}_to_{b}" for a, b in zip(steps.sum(1), triangles.sum(1), strict=True)] == list(y)
    assert set(y) == {"5_to_10", "10_to_5"}
    assert len(set(steps.argmax(axis=1) < triangles.argmax(axis=1))) == 2


def test_an_elastic_shape_starts_in_the_first_and_ends_in_the_last_two_fifths():
    filled = clean("elastic", classes=["step", "step"], cases=1000)[0] != 0
    assert set(filled.argmax(axis=1)) == set(filled[:, ::-1].argmax(axis=1)) == set(range(40))
    assert filled[:, 40:60].all()


def test_autoregressive_classes_differ_in_autocorrelation_alone():
    X, y = clean("autoregressive", classes=3, cases=900)
    classes = [X[y == label] for label in np.unique(y)]
    assert [lag_one(series) for series in classes] == pytest.approx([0.2, 0.35, 0.5], abs=0.015)
    assert [series.std() for series in classes] == pytest.approx([1, 1, 1], abs=0.015)


def test_cylinders_are_flat_bells_rise_and_funnels_fall():
    X, y = clean("cbf", cases=3000)
    cylinders = X[y == "cylinder"]
    assert set((cylinders != 0).argmax(axis=1) + 1) == set(range(16, 33))
    assert set((cylinders != 0).sum(axis=1) - 1) == set(range(32, 97))
    assert (X.max(axis=1).mean(), X.max(axis=1).std()) == pytest.approx((6, 1), abs=0.06)
    for label, slope in {"cylinder": 0, "bell": 1, "funnel": -1}.items():
        assert (np.sign(np.diff(X[y == label, 32:47])) == slope).all()
