from itertools import combinations

import numpy as np
import pytest
from aeon.transformations.collection.shapelet_based._dilated_shapelet_transform import (
    compute_shapelet_features,
)
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal

from tsclab.models.shapelets.rdst.sampling import draw_shapelets, shapelet_length
from tsclab.models.shapelets.rdst.transform import transform


def windows(series, dilation, normalised):
    """(position, channel, point)"""
    span = (shapelet_length(series.shape[1]) - 1) * dilation + 1
    cut = sliding_window_view(series, span, axis=1)[..., ::dilation].transpose(1, 0, 2)
    if normalised:
        sd = cut.std(axis=2, keepdims=True)
        cut = (cut - cut.mean(axis=2, keepdims=True)) / np.where(sd > 1e-4, sd, np.inf)
    return np.array(cut, order="C")


def each_shapelet(shapelets, n_channels):
    """Its values, the distance below which it is close, its dilation and its scaling."""
    groups = np.repeat(np.arange(len(shapelets.dilations)), np.diff(shapelets.edges))
    for i, group in enumerate(groups):
        values = shapelets.values[:, i].astype(float).reshape(n_channels, -1)
        threshold = 2 * shapelets.close_gaps[i] - values.sum()
        yield values, threshold, shapelets.dilations[group], shapelets.normalised[group]


def walks(n_channels, length):
    return np.random.default_rng(length).normal(size=(7, n_channels, length)).cumsum(axis=2) / 4


@pytest.mark.parametrize(("n_channels", "length"), [(1, 70), (3, 33), (2, 8)])
def test_the_features_are_aeon_s(n_channels, length):
    X = walks(n_channels, length)
    X[6, 0, : length // 2] = 1.0
    shapelets, _ = draw_shapelets(X[:5], np.arange(5) % 2, 60, 0.8, seed=0)
    features = transform(shapelets, X[5:]).reshape(2, 3, -1)
    for i, (values, threshold, *kind) in enumerate(each_shapelet(shapelets, n_channels)):
        for series, found in zip(X[5:], features, strict=True):
            expected = compute_shapelet_features(windows(series, *kind), values, threshold)
            assert_allclose(found[:, i], expected, atol=1e-4)


def test_a_shapelet_is_a_window_and_is_close_to_a_few_windows_of_another_case_of_its_class():
    X, y = walks(2, 90), np.array([1, 0, 1, 2, 0, 1, 0])
    shapelets, origins = draw_shapelets(X, y, 200, 0.8, seed=0)
    assert_array_equal(y[origins.cases], y[origins.partners])
    assert_array_equal(origins.cases == origins.partners, origins.cases == 3)
    drawn = list(each_shapelet(shapelets, 2))
    assert np.mean([normalised for *_, normalised in drawn]) == pytest.approx(0.8, abs=0.1)
    for (values, threshold, *kind), case, position, partner in zip(drawn, *origins, strict=True):
        assert_allclose(values, windows(X[case], *kind)[position], atol=1e-5)
        distances = np.abs(windows(X[partner], *kind) - values).sum(axis=(1, 2))
        low, high = np.percentile(distances, [5, 10])
        assert low - 1e-4 < threshold < high + 1e-4


def test_shapelets_of_a_kind_share_at_most_half_their_points_and_run_out_only_when_they_must():
    X = walks(1, 40)[:2]
    shapelets, origins = draw_shapelets(X, np.arange(2), 5000, 0.5, seed=0)
    assert set(shapelets.dilations) == {1, 2}
    for group, dilation in enumerate(shapelets.dilations):
        members = slice(*shapelets.edges[group : group + 2])
        starts = 100 * origins.cases[members] + origins.positions[members]
        points = [set(start + dilation * np.arange(11)) for start in starts]
        assert max(len(a & b) for a, b in combinations(points, 2)) <= 5
        for start in np.add.outer([0, 100], np.arange(40 - 10 * dilation)).ravel():
            assert max(len(a & set(start + dilation * np.arange(11))) for a in points) > 5
