"""MiniRocket, MultiRocket, Hydra and MR-Hydra."""

from itertools import combinations, groupby

import numpy as np
import pytest
from aeon.transformations.collection.convolution_based import _minirocket as aeon_mini
from aeon.transformations.collection.convolution_based import _multirocket as aeon_multi
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeClassifierCV

from tsclab import models
from tsclab.errors import InputError
from tsclab.models.convolution.fixed_kernels import ORDER, FixedKernels, share_dilations
from tsclab.models.convolution.pooling import pool
from tsclab.models.convolution.transform import Design, Transform
from tsclab.models.scaling import Scaling

NAMES = ["MiniRocket", "MultiRocket", "Hydra", "MultiRocketHydra"]


def waves(n_cases, n_channels, n_timepoints):
    y = np.arange(n_cases) % 3
    noise = np.random.default_rng(0).normal(size=(n_cases, n_channels, n_timepoints))
    return noise + np.sin(0.3 * np.arange(n_timepoints) * (1 + y[:, None, None])), y


def small(name, **parameters):
    kind = getattr(models, f"{name}Classifier")
    return kind(random_state=0, **kind._get_test_params() | parameters)


def learn(design, X):
    return Transform.learn(design, X, Scaling.none(), seed=5)


def convolved(series, weights, dilation):
    padded = np.pad(series, 4 * dilation)
    return sum(w * padded[k * dilation :][: len(series)] for k, w in enumerate(weights))


def in_aeons_order(values, kernels):
    """From (..., bias, kernel) to aeon's dilation, then kernel, then bias."""
    parts = np.split(values[..., np.argsort(ORDER)], kernels.first_bias[1:-1], axis=-2)
    return np.concatenate([p.swapaxes(-1, -2).reshape(*p.shape[:-2], -1) for p in parts], axis=-1)


def assert_nearly_all_close(ours, theirs):
    """An output within rounding of its bias may fall on either side of it."""
    assert ours.shape == theirs.shape
    assert np.isclose(ours, theirs, atol=1e-3, rtol=1e-4).mean() > 0.995


@pytest.fixture
def uncompiled_aeon(monkeypatch):
    """Compiling aeon's kernels would take a minute."""
    for module in aeon_mini, aeon_multi:
        for name, value in vars(module).items():
            if hasattr(value, "py_func"):
                monkeypatch.setattr(module, name, value.py_func)
    monkeypatch.setattr(aeon_mini, "_PPV", np.greater)


@pytest.mark.parametrize("n_biases", [84, 6250, 10_000])
def test_dilations_equal_aeons(n_biases):
    for length in [9, 10, 17, 24, 65, 129, 150, 1025, 2844, 200_000]:
        theirs = aeon_mini._fit_dilations(length, n_biases, 32)
        assert_array_equal(share_dilations(length, n_biases, 32), theirs)


@pytest.mark.usefixtures("uncompiled_aeon")
def test_minirockets_biases_and_features_equal_aeons():
    X, _ = waves(5, 1, 70)
    transform, theirs = learn(Design(0, 0, 840, 6), X), aeon_mini.MiniRocket(840, 6, 1, 5).fit(X)
    (kernels,) = transform.fixed
    assert_allclose(in_aeons_order(kernels.biases, kernels), theirs.parameters[-1], atol=1e-3)
    ours = in_aeons_order(transform(X).reshape(5, -1, 84), kernels)
    assert_nearly_all_close(ours, theirs.transform(X))


@pytest.mark.usefixtures("uncompiled_aeon")
def test_multirockets_features_of_the_series_equal_aeons():
    X, _ = waves(3, 1, 40)
    transform = learn(Design(0, 0, 252, 32, 4), X)
    ours = in_aeons_order(transform(X).reshape(3, 2, 4, -1, 84)[:, 0], transform.fixed[0])
    theirs = aeon_multi.MultiRocket(252, random_state=5).fit_transform(X).reshape(3, 2, 4, -1)[:, 0]
    assert_nearly_all_close(ours[:, [0, 2, 3]], theirs[:, [0, 2, 3]])
    # aeon counts one more for a run that touches neither end.
    assert np.isin(theirs[:, 1] - ours[:, 1], [-1, 0, 1]).mean() > 0.995


@pytest.mark.parametrize("length", [1, 2, 9, 15, 16, 17, 33, 100, 750])
@pytest.mark.parametrize("n_poolings", [1, 4])
def test_one_channel_gives_the_very_features_that_it_gives_beside_an_unused_one(length, n_poolings):
    X = waves(3, 2, length)[0].round(1).astype(np.float32)  # so that outputs tie with biases
    alone = FixedKernels.learn(X[:, :1].copy(), 840, 32, seed=0)
    beside = alone._replace(channels=np.pad(alone.channels, [(0, 0), (0, 1), (0, 0)]))
    ours, expected = np.empty((2, 3, n_poolings * alone.biases.size), np.float32)
    pool(alone, n_poolings, X[:, :1].copy(), ours)
    pool(beside, n_poolings, X, expected)
    assert_array_equal(ours, expected)


def fixed_outputs(case, kernels):
    """Each dilation's and kernel's rows of biases, and its outputs with and without trimming."""
    raised = list(combinations(range(9), 3))
    for j, dilation in enumerate(kernels.dilations):
        for k, number in enumerate(ORDER):
            weights = np.where(np.isin(range(9), raised[number]), 2, -1)
            whole = convolved(kernels.channels[j, :, k] @ case, weights, dilation)
            trim = (j + number) % 2 and len(whole) > 8 * dilation
            rows = range(*kernels.first_bias[j : j + 2])
            yield rows, k, whole, whole[4 * dilation : -4 * dilation] if trim else whole


@pytest.mark.parametrize("shape", [(1, 2), (2, 8), (1, 9), (12, 45), (1, 750)])
def test_multirocket_pools_the_outputs_above_each_bias(shape):
    X, _ = waves(3, *shape)
    transform = learn(Design(0, 0, 420, 3, 4), X[1:])
    ours = transform(X)[0].reshape(2, 4, -1, 84)
    expected = np.empty(ours.shape)
    for order, kernels in enumerate(transform.fixed):
        for rows, k, _, outputs in fixed_outputs(np.diff(X[0], order), kernels):
            for row in rows:
                bias = kernels.biases[row, k]
                above = outputs > bias
                longest = max(sum(run) for _, run in groupby(above.tolist()))
                means = (0, -1)
                if above.any():
                    means = outputs[above].mean() + bias, np.flatnonzero(above).mean()
                expected[order, :, row, k] = above.mean(), longest, *means
    assert_nearly_all_close(ours, expected)


def test_a_very_long_series_is_pooled_whole_but_its_longest_run_is_capped():
    X = np.zeros((1, 1, 70_000))
    transform = learn(Design(0, 0, 84, 1, 4), X)
    transform.fixed[0].biases[:] = -1
    pooled = transform(X).reshape(2, 4, 84)[0, :, 0]
    assert_allclose(pooled, [1, 65_535, -1, 69_999 / 2], rtol=1e-5)


def test_biases_of_several_channels_are_quantiles_of_a_training_cases_outputs():
    X, _ = waves(1, 12, 30)
    (kernels,) = learn(Design(0, 0, 420, 3), X).fixed
    levels = in_aeons_order(np.arange(420).reshape(5, 84), kernels).argsort().reshape(5, 84) + 1
    levels = levels * (1 + 5**0.5) / 2 % 1
    for rows, k, whole, _ in fixed_outputs(X[0], kernels):
        assert_allclose(kernels.biases[rows, k], np.quantile(whole, levels[rows, k]), atol=1e-3)
    assert set(kernels.channels.sum(axis=1).ravel()) == set(range(1, 10))


@pytest.mark.parametrize(
    ("n_groups", "n_kernels", "shape"),
    [(64, 8, (1, 8)), (5, 3, (1, 151)), (40, 2, (7, 69)), (1, 1, (2, 2))],
)
def test_hydra_adds_the_largest_outputs_and_counts_the_smallest(n_groups, n_kernels, shape):
    X, _ = waves(2, *shape)
    transform, expected = learn(Design(n_groups, n_kernels), X), []
    for order, kernels in enumerate(transform.competing):
        all_weights = -np.diff(kernels.taps, axis=2, prepend=0, append=0)[..., : kernels.n_groups]
        assert_allclose(np.abs(all_weights).sum(axis=2), 1, atol=0.02)
        assert len(all_weights) == max(int(np.log2((shape[1] - 1) / 8)), 0) + 1
        for j, weights in enumerate(all_weights):
            sums = np.empty((n_kernels, 2, kernels.n_groups))
            for group in range(kernels.n_groups):
                series = kernels.channels[j, :, group] @ np.diff(X[1], order)
                outputs = np.array([convolved(series, w, 2**j) for w in weights[..., group]])
                sums[:, 0, group] = np.bincount(outputs.argmax(0), outputs.max(0), n_kernels)
                sums[:, 1, group] = np.bincount(outputs.argmin(0), minlength=n_kernels)
            expected.append(np.sqrt(sums.clip(0)).ravel())
    assert_nearly_all_close(transform(X)[1], np.concatenate(expected))


def test_on_a_flat_stretch_hydras_first_kernel_is_the_smallest_and_none_gains():
    X = np.zeros((1, 1, 13))
    features = learn(Design(2, 3), X)(X).reshape(2, 3, 2)
    assert_allclose(features**2, [[[0, n], [0, 0], [0, 0]] for n in (13, 12)], rtol=1e-6)


def test_mr_hydra_scales_each_kind_of_feature_in_its_own_way():
    X, y = waves(30, 1, 10)
    model = small("MultiRocketHydra", n_groups=64).fit(X[:20], y[:20])
    transform = model._fitted[0].transform
    hydra, multi = np.hsplit(transform(X).astype(float), [1024])
    assert multi.shape[1] == 49_728
    spread = hydra[:20].std(axis=0, ddof=1) + (hydra[:20] == 0).mean(axis=0) ** 4
    hydra = (hydra - hydra[:20].mean(axis=0)) * (hydra != 0) / spread * (hydra[:20].std(0) > 0)
    multi = multi[:, np.ptp(multi[:20], axis=0) > 0]
    table = np.hstack([hydra, (multi - multi[:20].mean(axis=0)) / multi[:20].std(axis=0)])
    reference = RidgeClassifierCV(np.logspace(-3, 3, 10)).fit(table[:20], y[:20])
    assert_allclose(
        model.decision_function(X[20:]), reference.decision_function(table[20:]), 0, 1e-3
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_case_alone_gets_the_scores_that_it_gets_among_others(name):
    X, y = waves(40, 2, 30)
    model = small(name).fit(X[:20], y[:20])
    assert_allclose(model.decision_function(X[-1:]), model.decision_function(X)[-1:], atol=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_a_wild_test_value_still_gives_probabilities(name):
    X, y = waves(21, 1, 30)
    X[-1, 0, 9] = 1e150
    assert_allclose(small(name).fit(X[:20], y[:20]).predict_proba(X[20:]).sum(), 1)


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("MiniRocket", "n_kernels", 83),
        ("MultiRocket", "max_dilations_per_kernel", 0),
        ("Hydra", "n_groups", 2.5),
        ("MultiRocketHydra", "rescale", "no"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(name, parameter, value):
    with pytest.raises(InputError, match=f"{parameter} = "):
        small(name, **{parameter: value}).fit(*waves(6, 1, 20))
