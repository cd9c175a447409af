import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import uniform_filter1d
from scipy.stats import kstest
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier

from tsclab.models.intervals.quant.quantiles import plan_intervals, transform
from tsclab.models.trees.extra import grow_extra_trees


def quantiles(values, divisor):
    n_quantiles = 1 + (len(values) - 1) // divisor
    if n_quantiles == 1:
        return [np.median(values)]
    result = np.quantile(values, np.linspace(0, 1, n_quantiles))
    result[1::2] -= values.mean()
    return list(result)


def plain_features(x, depth, divisor):
    features = []
    smoothed = uniform_filter1d(np.diff(x), 5, mode="nearest")
    for view in x, smoothed, np.diff(x, 2), np.abs(np.fft.rfft(x)):
        for n_parts in 2 ** np.arange(min(depth, int(np.log2(len(view))) + 1)):
            edges = np.linspace(0, len(view), n_parts + 1).astype(int)
            parts = np.split(view, edges[1:-1])
            if np.quantile(np.diff(edges), 0.5, method="lower") > 1:
                parts += np.split(view, edges[:-1] + int(np.ceil(len(view) / n_parts / 2)))[1:-1]
            features += [value for part in parts for value in quantiles(part, divisor)]
    return features


@pytest.mark.parametrize(
    ("length", "depth", "divisor"), [(3, 6, 4), (8, 6, 4), (24, 6, 1), (49, 3, 7), (150, 6, 4)]
)
def test_the_features_are_the_quantiles_of_dyadic_intervals(length, depth, divisor):
    X = np.random.default_rng(length).normal(size=(2, 2, length))
    features = transform(plan_intervals(length, depth, divisor), X).reshape(4, -1)
    expected = [plain_features(x, depth, divisor) for x in X.reshape(4, -1)]
    assert_allclose(np.sort(features), np.sort(expected), atol=1e-12)


def test_extra_trees_vote_as_scikit_learn_s_do_and_are_as_large():
    X, y = make_classification(500, 200, n_informative=20, n_classes=4, class_sep=2, random_state=0)
    ours = grow_extra_trees(X[:200].__getitem__, y[:200], 0.1, range(400), seed=0)
    theirs, again = (
        ExtraTreesClassifier(400, criterion="entropy", max_features=0.1, random_state=seed)
        for seed in (0, 1)
    )
    expected = theirs.fit(X[:200], y[:200]).predict_proba(X[200:])
    chance = np.std(again.fit(X[:200], y[:200]).predict_proba(X[200:]) - expected)
    assert np.std(ours.probabilities(X[200:]) - expected) < 1.3 * chance
    size = np.mean([tree.tree_.node_count for tree in theirs.estimators_])
    assert np.mean([len(tree) for tree in ours.trees]) == pytest.approx(size, rel=0.03)
    assert_array_equal(ours.probabilities(X[:200]), np.eye(4)[y[:200]])


def test_the_one_feature_that_varies_is_found_and_cut_uniformly():
    X, y = np.zeros((4, 95)), np.array([0, 1, 1, 0])
    X[:, 40] = [2, 2, 5, 2]
    forest = grow_extra_trees(X.__getitem__, y, 0.1, range(300), seed=0)
    assert {tree[0]["column"] for tree in forest.trees} == {40}
    assert kstest([tree[0]["value"] for tree in forest.trees], "uniform", (2, 3)).pvalue > 0.01
    assert_allclose(forest.probabilities(X)[:, 1], [1 / 3, 1 / 3, 1, 1 / 3])


def test_trees_on_many_sorted_cases_are_as_accurate_and_still_find_a_lone_case():
    X, y = make_classification(9000, 30, n_informative=8, n_classes=3, random_state=0)
    y[0], train = 3, y[:6000].argsort()
    ours = grow_extra_trees(X[train].__getitem__, y[train], 0.1, range(30), seed=0)
    theirs = ExtraTreesClassifier(30, criterion="entropy", max_features=0.1, random_state=0)
    expected = theirs.fit(X[train], y[train]).score(X[6000:], y[6000:])
    assert np.mean(ours.probabilities(X[6000:]).argmax(axis=1) == y[6000:]) > expected - 0.02
    assert_array_equal(ours.probabilities(X[:6000]), np.eye(4)[y[:6000]])
    lone = np.arange(6000) == 17
    forest = grow_extra_trees((lone[:, None] * 1.0).__getitem__, lone * 1, 1, range(5), seed=0)
    assert_array_equal(forest.probabilities(np.array([[0.0], [1.0]])), np.eye(2))
