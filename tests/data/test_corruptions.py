"""Each corruption's defining property, on equal and unequal lengths."""

from dataclasses import replace

import numpy as np
import pytest

from tsclab.data.corruptions import CORRUPTIONS, Corruptions
from tsclab.data.corruptions.base import Labels, Outline
from tsclab.data.corruptions.missing import draw_gaps
from tsclab.data.dataset import Dataset
from tsclab.errors import InputError


@pytest.fixture(params=["equal", "unequal, with gaps"])
def data(request):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 2, 200)) * [[1], [1000]] + 50
    if request.param != "equal":
        X[::7, :, 3] = np.nan
        X = [case[:, : 200 - i % 50] for i, case in enumerate(X)]
    return Dataset(X, np.repeat(["a", "b", "c"], [70, 40, 10]))


def views(data, seed=0, **factors):
    """The cases to train on, and those to test on."""
    outline = Outline.of(2, data.class_counts, ("acc", "Gyro"))
    corruptions = Corruptions.build(factors).bind(outline, seed)[0]
    return corruptions.in_training.apply(data, seed), replace(
        data, X=corruptions.series(data.X, seed)
    )


def values(data):
    """A row per channel."""
    return np.concatenate(list(data.X), axis=1)


def change(data, **factors):
    """What a corruption adds to each value, in standard deviations of its channel."""
    before = values(data)
    return (values(views(data, **factors)[1]) - before) / np.nanstd(before, axis=1, keepdims=True)


def test_series_are_not_copied_unless_they_are_corrupted(data):
    assert all(view.X is data.X for view in views(data, train_fraction=0.5, label_noise=0.2))


def test_a_factor_that_does_nothing_leaves_the_data_clean():
    idle = {"missing": 0, "missing_block": 5, "outlier_size": 9, "noise_on": "test"}
    assert Corruptions.build(idle) == Corruptions()


def test_the_original_is_left_alone(data):
    before = values(data)
    views(data, added_noise=1, outliers=0.1, missing=0.1, length_fraction=0.5)
    np.testing.assert_array_equal(values(data), before)


def test_added_noise_is_in_units_of_each_channel(data):
    added = change(data, added_noise=0.5)
    assert np.nanstd(added, axis=1) == pytest.approx([0.5, 0.5], rel=0.02)
    assert (np.isnan(added) == np.isnan(values(data))).all()
    np.testing.assert_allclose(change(data, added_noise=2), 4 * added, atol=1e-9)
    assert not np.allclose(change(data, added_noise=0.5, seed=1), added, equal_nan=True)


@pytest.mark.parametrize("name", [n for n, kind in CORRUPTIONS.items() if kind.side == "series"])
def test_every_corruption_of_the_series_can_spare_training(data, name):
    level = {name: 2 if name in ("dead_channel", "downsample") else 0.3}
    train, test = views(data, noise_on="test", label_noise=0.2, **level)
    assert train.X is data.X and (train.y != data.y).any()
    np.testing.assert_array_equal(values(test), values(views(data, **level)[0]))
    assert not np.array_equal(values(test), values(data), equal_nan=True)


def test_outliers_are_thrown_both_ways_and_nest(data):
    few, many = (np.nan_to_num(change(data, outliers=p, outlier_size=4)) for p in (0.02, 0.1))
    assert set(many.round(6).ravel()) == {-4, 0, 4}
    assert [(many > 1).mean(), (many < -1).mean()] == pytest.approx([0.05, 0.05], abs=0.005)
    assert (few[few != 0] == many[few != 0]).all()


@pytest.mark.parametrize("block", [1, 10])
def test_missing_values_have_their_share_and_nest(data, block):
    few, many = (np.isnan(change(data, missing=p, missing_block=block)) for p in (0.1, 0.3))
    assert many.mean() == pytest.approx(0.3, abs=0.02)
    assert many[few].all()


def test_gaps_come_in_whole_blocks():
    gaps = draw_gaps((50, 1, 300), 0.2, 7, np.random.default_rng(0))
    edges = [np.flatnonzero(np.diff(row)) for row in gaps[:, 0]]
    assert set(np.concatenate([np.diff(row) for row in edges]) % 7) == {0}
    assert len({row[0] % 7 for row in edges}) == 7


def test_shorter_series_are_the_start_of_the_longer(data):
    whole, cut = (views(data, added_noise=1, length_fraction=f)[0] for f in (1, 0.25))
    for long, short in zip(whole.X, cut.X, strict=True):
        np.testing.assert_array_equal(short, long[:, : round(long.shape[1] / 4)])
    assert Corruptions.build({"length_fraction": 0.01}).length_after(10) == 1


def test_label_noise_changes_its_share_of_each_class_in_training_only(data):
    (few, test), (many, _) = (views(data, label_noise=p) for p in (0.1, 0.4))
    assert test.y is data.y
    assert [(many.y != data.y)[data.y == label].sum() for label in "abc"] == [28, 16, 4]
    assert set(many.y[data.y == "a"]) == {"a", "b", "c"}
    changed = few.y != data.y
    assert changed.sum() == 12
    assert (few.y[changed] == many.y[changed]).all()


def test_thinning_is_stratified_and_nested(data):
    rows, labels = np.arange(0, 120, 2), Labels(data.y)
    kept = [
        Corruptions.build({"train_fraction": f}).keep("training", rows, labels, 0)
        for f in (0.01, 0.2, 0.6, 1)
    ]
    counts = [np.unique(data.y[subset], return_counts=True)[1].tolist() for subset in kept]
    assert counts == [[2, 2, 2], [7, 4, 2], [21, 12, 3], [35, 20, 5]]
    assert set(kept[0]) < set(kept[1]) < set(kept[2]) < set(rows)
    other = Corruptions.build({"train_fraction": 0.2}).keep("training", rows, labels, 1)
    assert set(other) != set(kept[1])


def test_gain_offset_and_drift_are_what_they_say(data):
    np.testing.assert_array_equal(values(views(data, gain=-2)[0]), -2 * values(data))
    assert np.nanmax(abs(change(data, offset=1.5) - 1.5)) < 1e-9
    sd = np.nanstd(values(data), axis=1)
    for before, after in zip(data.X, views(data, added_drift=3)[0].X, strict=True):
        trend = (after - before)[:, 4:] / sd[:, None]
        np.testing.assert_allclose(np.diff(trend), 3 / (before.shape[1] - 1))


def waves(*cycles, length=400):
    time = np.arange(length) / length
    X = np.tile([np.sin(2 * np.pi * each * time) for each in cycles], (30, 1, 1))
    return Dataset(X, np.arange(30) % 3)


def test_a_fast_clock_slows_the_signal_down():
    for clock in (1.25, 0.8):
        seen = views(waves(10, 5), clock=clock)[0].X
        np.testing.assert_allclose(
            seen[..., :320], waves(10 / clock, 5 / clock).X[..., :320], atol=0.01
        )


def test_each_case_shifts_as_a_whole_by_up_to_its_share():
    ramps = Dataset(np.tile(np.arange(100.0), (300, 2, 1)), np.arange(300) % 3)
    near, far = (50 - views(ramps, time_shift=share)[0].X[:, :, 50] for share in (0.1, 0.2))
    assert set(near[:, 0]) == set(range(-10, 11)) and (near[:, 0] == near[:, 1]).all()
    assert abs(far - 2 * near).max() <= 1
    assert (abs(np.diff(views(ramps, time_shift=1)[0].X)) == 1).all()


def test_downsampling_keeps_the_slow_wave_and_does_not_alias_the_fast_one(data):
    slow, fast = views(waves(10, 90), downsample=4)[0].X[0]
    np.testing.assert_allclose(slow[5:-5], waves(10, length=100).X[0, 0, 5:-5], atol=0.01)
    assert abs(fast[5:-5]).max() < 0.01
    for before, after in zip(data.X, views(data, downsample=3)[0].X, strict=True):
        np.testing.assert_array_equal(np.isnan(after), np.isnan(before[:, ::3]))


@pytest.mark.parametrize("factors", [{"clock": 3}, {"time_shift": 1}, {"downsample": 9}])
@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_constant_stays_constant_however_short(factors, length):
    constant = Dataset(np.full((4, 2, length), 7.0), np.arange(4) % 2)
    assert (views(constant, **factors)[0].X == 7).all()


def test_channels_go_by_name_in_any_case_or_by_number(data):
    for second in ("Gyro", "gyro", 2):
        dead = values(views(data, dead_channel=second)[0])
        np.testing.assert_array_equal(dead, [values(data)[0], np.zeros(dead.shape[1])])
        np.testing.assert_array_equal(
            values(views(data, keep_channels=[second])[0]), values(data)[1:]
        )
    assert views(data, keep_channels=[2, "acc"], dead_channel="none")[0].X is data.X
    for wrong in ("gyr", 0, 3):
        with pytest.raises(InputError, match="acc, Gyro"):
            views(data, dead_channel=wrong)


def test_kept_classes_are_whole_nested_and_drawn_afresh(data):
    kept = [views(data, seed, keep_classes=2)[0].class_counts for seed in range(20)]
    assert all(counts.items() <= data.class_counts.items() for counts in kept)
    assert {"".join(counts) for counts in kept} == {"ab", "ac", "bc"}
    with pytest.raises(InputError, match="only 3 classes"):
        views(data, keep_classes=4)
