"""Each corruption's defining property, on equal and unequal lengths."""

from dataclasses import replace

import numpy as np
import pytest

from tsclab.data.corruptions import CORRUPTIONS, Corruptions
from tsclab.data.corruptions.missing import draw_gaps
from tsclab.data.dataset import Dataset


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
    corruptions = Corruptions.build(factors)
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
    train, test = views(data, noise_on="test", label_noise=0.2, **{name: 0.3})
    assert train.X is data.X and (train.y != data.y).any()
    np.testing.assert_array_equal(values(test), values(views(data, **{name: 0.3})[0]))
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
    rows = np.arange(0, 120, 2)
    kept = [
        Corruptions.build({"train_fraction": f}).keep(rows, data.y, 0) for f in (0.01, 0.2, 0.6, 1)
    ]
    counts = [np.unique(data.y[subset], return_counts=True)[1].tolist() for subset in kept]
    assert counts == [[2, 2, 2], [7, 4, 2], [21, 12, 3], [35, 20, 5]]
    assert set(kept[0]) < set(kept[1]) < set(kept[2]) < set(rows)
    assert set(Corruptions.build({"train_fraction": 0.2}).keep(rows, data.y, 1)) != set(kept[1])
