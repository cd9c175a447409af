import numpy as np
import pytest
import sklearn
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from tsclab.models.trees.columns import as_columns, sort_columns
from tsclab.models.trees.forest import Forest, grow_forest
from tsclab.models.trees.grow import grow_entropy_tree
from tsclab.models.trees.tiers import Tier, plan_tiers

SPLITS_TINY_GAPS = sklearn.__version__.startswith(("1.6.", "1.7."))
COARSE = pytest.param(
    True, marks=pytest.mark.skipif(SPLITS_TINY_GAPS, reason="this reference splits gaps under 1e-7")
)


def table(n_cases, n_features, n_classes, coarse=False, seed=0):
    """Noisy features. Coarse ones have ties, constants, and gaps too small to split."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(n_cases) % n_classes
    features = rng.normal(size=(n_cases, n_features))
    features[:, 0] += y
    if coarse:
        features = features.round()
        features[:, 1::3] = 1
        features[:, 2] *= 1e-8
    return features, y


def entropy_tree(features, y, seed):
    columns = as_columns(features)
    return grow_entropy_tree(columns, sort_columns(columns), y.astype(np.uint32), y.max() + 1, seed)


@pytest.mark.parametrize("coarse", [False, COARSE])
@pytest.mark.parametrize(
    "shape", [(2, 3, 2), (64, 5, 2), (180, 24, 6), (90, 300, 20), (5000, 4, 3)]
)
def test_forest_equals_scikit_learns(shape, coarse):
    features, y = table(*shape, coarse)
    unseen, _ = table(100, *shape[1:], coarse, seed=1)
    reference = RandomForestClassifier(8, random_state=7).fit(features, y)
    np.testing.assert_allclose(
        grow_forest(features, y, 8, seed=7).probabilities(unseen),
        reference.predict_proba(unseen),
        atol=1e-12,
    )


def test_forest_grown_in_tiers_on_threads_equals_one_grown_at_once():
    features, y = table(60, 9, 3)
    start = grow_forest(features, y, 4, seed=1)
    rest = grow_forest(features, y, 30, seed=1, n_threads=3, first_tree=4)
    whole = grow_forest(features, y, 30, seed=1)
    assert [t.tobytes() for t in start.trees + rest.trees] == [t.tobytes() for t in whole.trees]


def test_values_beyond_float32_still_separate_classes():
    y = np.arange(20) % 2
    features = np.where(y, 1e300, -np.inf)[:, None]
    np.testing.assert_array_equal(grow_forest(features, y, 5, 0).probabilities(features)[:, 1], y)


@pytest.mark.parametrize("coarse", [False, COARSE])
@pytest.mark.parametrize("seed", range(5))
def test_entropy_tree_equals_scikit_learns_on_two_classes(seed, coarse):
    features, y = table(150, 12, 2, coarse, seed)
    reference = DecisionTreeClassifier(criterion="entropy", random_state=seed).fit(features, y)
    tree = entropy_tree(features, y, seed)
    splits, expected = tree[tree["link"] > 0], reference.tree_.feature >= 0
    np.testing.assert_array_equal(splits["column"], reference.tree_.feature[expected])
    np.testing.assert_array_equal(splits["value"], reference.tree_.threshold[expected])
    np.testing.assert_allclose(
        Forest([tree], 2).probabilities(features), reference.predict_proba(features)
    )


@pytest.mark.parametrize("coarse", [False, COARSE])
def test_every_entropy_split_is_as_good_as_scikit_learns_on_many_classes(coarse):
    """With more classes, rounding decides which of two equal splits scikit-learn takes."""
    features, y = table(120, 7, 6, coarse)
    features = features.astype(np.float32)
    tree = entropy_tree(features, y, seed=0)

    def weighted_entropy(rows):
        counts = np.unique(y[rows], return_counts=True)[1]
        return -counts @ np.log2(counts / len(rows))

    pending = [(0, np.arange(len(y)))]
    while pending:
        at, rows = pending.pop()
        stump = DecisionTreeClassifier(criterion="entropy", max_depth=1)
        best = stump.fit(features[rows], y[rows]).tree_
        column, link, threshold = tree[at]
        assert (link > 0) == (best.node_count > 1)
        if link > 0:
            goes_left = features[rows, column] <= threshold
            left, right = rows[goes_left], rows[~goes_left]
            assert weighted_entropy(left) + weighted_entropy(right) == pytest.approx(
                best.impurity[1:] @ best.n_node_samples[1:]
            )
            pending += [(at + 1, left), (at + link, right)]


def test_columns_sort_across_signs_zeros_and_extremes():
    values = [0.0, -0.0, 1e-45, -1e-45, 3e38, -3e38, 1.0, 1.0000001, -1.0, -1.0000001]
    columns = np.random.default_rng(0).choice(values, size=(4, 300)).astype(np.float32)
    order = sort_columns(columns)
    np.testing.assert_array_equal(np.take_along_axis(columns, order, 1), np.sort(columns))
    assert (np.sort(order) == np.arange(300)).all()


def test_each_setting_pays_for_its_own_trees():
    assert plan_tiers(["a", "b", "a", "a"], [100, 30, 50, 100]) == [
        Tier("a", range(50), (0, 2, 3)),
        Tier("a", range(50, 100), (0, 3)),
        Tier("b", range(30), (1,)),
    ]
