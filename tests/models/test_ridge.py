import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.linear_model import Ridge, RidgeClassifierCV
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.preprocessing import StandardScaler

from tsclab.models.ridge import classifier, exact, large
from tsclab.models.ridge.calibration import Calibration
from tsclab.models.ridge.classifier import PENALTIES, fit_ridge, sample_of
from tsclab.models.ridge.features import ColumnScaling, Features


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(exact, "BLOCK", 128)


def blobs(n_rows, n_columns, n_classes=2, apart=0.5, seed=1):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.minimum(np.arange(n_rows) % (n_classes + 1), n_classes - 1))
    centres = apart * rng.normal(size=(n_classes, n_columns))
    return (50 + centres[y] + rng.normal(size=(n_rows, n_columns))).astype(np.float32), y


def fit(table, y, n_train, **options):
    return fit_ridge(Features.of(table), np.arange(n_train), y[:n_train], **options)


def scores_from(first, ridge, table):
    return ridge.scores(Features.of(table), np.arange(first, len(table)))


def both_columns(scores):
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("shape", [(12, 6), (40, 60), (50, 50), (60, 700), (300, 30), (160, 150)])
def test_it_equals_scikit_learns(shape, n_classes):
    n = shape[0]
    table, y = blobs(n + 9, shape[1], n_classes)
    table[:, 1], table[3] = 0.1, table[4]
    ridge = fit(table, y, n, dtype=np.float64)
    scaled = StandardScaler().fit(table[:n].astype(float)).transform(table.astype(float))
    reference = RidgeClassifierCV(alphas=PENALTIES).fit(scaled[:n], y[:n])
    assert ridge.penalty == reference.alpha_
    expected = both_columns(reference.decision_function(scaled[n:]))
    assert_allclose(scores_from(n, ridge, table), expected, atol=1e-7)


@pytest.mark.parametrize("n_columns", [20, 200])
def test_it_takes_other_penalties_and_scalings(n_columns):
    table, y = blobs(70, n_columns, 3)
    table[np.random.default_rng(0).random(table.shape) < 0.3] = 0
    scaling = ColumnScaling(np.full(n_columns, 48.0), np.linspace(0.1, 1, n_columns), n_sparse=12)
    scaled = (table - 48.0) * scaling.factors * ((table != 0) | (np.arange(n_columns) >= 12))
    penalties = np.logspace(-1, 5, 7)
    ridge = fit(table, y, 60, penalties=penalties, scale=lambda _: scaling, dtype=np.float64)
    reference = RidgeClassifierCV(alphas=penalties).fit(scaled[:60], y[:60])
    assert_allclose(
        scores_from(60, ridge, table), reference.decision_function(scaled[60:]), 0, 1e-5
    )


def test_float32_is_close_even_where_cases_repeat_with_other_labels():
    table, y = blobs(100, 3000, 3, apart=0.1)
    table[:10] = table[10:20]
    single, double = (
        scores_from(80, fit(table, y, 80, penalties=PENALTIES[:1], dtype=dtype), table)
        for dtype in (np.float32, np.float64)
    )
    assert_allclose(single, double, atol=1e-4)


@pytest.mark.parametrize("n_columns", [5, 60])
def test_held_out_probabilities_are_those_of_a_fit_without_the_case(n_columns):
    table, y = blobs(25, n_columns, 3, apart=0.3)
    ridge = fit(table, y, 25, scale=ColumnScaling.centred, dtype=np.float64)
    scores = [
        RidgeClassifierCV(alphas=[ridge.penalty])
        .fit(np.delete(table, i, 0).astype(float), np.delete(y, i))
        .decision_function(table[[i]].astype(float))[0]
        for i in range(25)
    ]
    assert_allclose(ridge.held_out, ridge.calibration(np.array(scores)), atol=1e-7)


def test_threads_change_nothing():
    table, y = blobs(90, 700, 3)
    one, two = (fit(table, y, 70, n_threads=n) for n in (1, 2))
    assert_array_equal(one.weights, two.weights)


def test_constant_features_give_the_class_shares():
    table, y = np.ones((61, 80), np.float32), (np.arange(61) % 4 == 0).astype(int)
    ridge = fit(table, y, 60)
    assert_allclose(ridge.calibration(scores_from(60, ridge, table)), [[0.75, 0.25]], atol=0.03)


def test_calibration_finds_the_true_slope():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(5000, 4))
    y = (softmax(1.7 * scores, axis=1).cumsum(axis=1) < rng.random((5000, 1))).sum(axis=1)
    assert Calibration.learn(scores, y).slope == pytest.approx(1.7, abs=0.1)


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("apart", [0, 0.1, 0.2])
def test_mean_confidence_is_the_accuracy(apart, n_classes):
    table, y = blobs(2300, 400, n_classes, apart)
    ridge = fit(table, y, 300)
    probabilities = ridge.calibration(scores_from(300, ridge, table))
    accuracy = np.mean(probabilities.argmax(axis=1) == y[300:])
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.06)


@pytest.mark.parametrize("n", [2, 8, 100])
def test_cases_without_an_error_give_laplaces_confidence(n):
    y = np.arange(n) % 2
    scores = 2 * np.eye(2)[y] - 1
    assert_allclose(Calibration.learn(scores, y)(scores).max(axis=1), (n + 1) / (n + 2), 1e-4)


def test_calibration_keeps_every_label_and_with_two_classes_the_order_of_the_cases():
    scores = np.random.default_rng(0).normal(size=(500, 4))
    probabilities = Calibration(3.0, np.array([0, 5, -2, 9]))(scores)
    assert_array_equal(probabilities.argmax(axis=1), scores.argmax(axis=1))
    probabilities = Calibration(3.0, np.array([0, 5]))(both_columns(scores[:, 0]))
    assert_array_equal(probabilities[:, 1].argsort(), scores[:, 0].argsort())


def test_dividing_by_the_class_shares_finds_a_rare_class():
    rng = np.random.default_rng(0)
    y = (np.arange(2300) % 25 == 0).astype(int)
    table = (rng.normal(size=(2300, 2000)) + 0.18 * y[:, None]).astype(np.float32)
    ridge = fit(table, y, 300)
    probabilities = ridge.calibration(scores_from(300, ridge, table))
    assert balanced_accuracy_score(y[300:], probabilities.argmax(axis=1)) < 0.6
    assert balanced_accuracy_score(y[300:], (probabilities / [0.96, 0.04]).argmax(axis=1)) > 0.9


@pytest.fixture
def solve_in_blocks(monkeypatch):
    def start():
        monkeypatch.setattr(classifier, "MOST_EXACT_CASES", 0)
        monkeypatch.setattr(classifier, "MOST_EXACT_COLUMNS", 0)
        monkeypatch.setattr(classifier, "SAMPLE", 300)
        monkeypatch.setattr(large, "CASES_PER_BLOCK", 100)

    return start


def curved(n_rows, n_columns, n_classes):
    """Features that are as alike as a convolution's, sorted by class in the first 900 rows."""
    points, y = blobs(n_rows, 8, n_classes, apart=0.6)
    order = np.r_[y[:900].argsort(), 900:n_rows]
    directions = np.random.default_rng(2).normal(size=(8, n_columns))
    return np.maximum((points[order] - 50) @ directions, 1).astype(np.float32), y[order]


def test_the_solver_for_many_cases_converges_to_the_exact_ridge(solve_in_blocks, monkeypatch):
    table, y = blobs(350, 600, 3, apart=0.1)
    scaling = ColumnScaling.centred(table[:300])
    options = {"penalties": np.array([300.0]), "scale": lambda _: scaling}
    expected = scores_from(300, fit(table, y, 300, **options), table)
    solve_in_blocks()
    monkeypatch.setattr(classifier, "SAMPLE", 100)
    monkeypatch.setattr(large, "PASSES", 60)
    # The mean of the weights still holds the early passes, so it closes in as 1 / passes.
    assert_allclose(scores_from(300, fit(table, y, 300, **options), table), expected, atol=5e-3)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_solver_for_many_cases_is_as_accurate_and_knows_it(solve_in_blocks, n_classes):
    table, y = curved(4000, 1000, n_classes)
    expected = np.mean(scores_from(900, fit(table, y, 900), table).argmax(axis=1) == y[900:])
    solve_in_blocks()
    ridge = fit(table, y, 900)
    probabilities = ridge.calibration(scores_from(900, ridge, table))
    assert np.mean(probabilities.argmax(axis=1) == y[900:]) > expected - 0.01
    assert probabilities.max(axis=1).mean() == pytest.approx(expected, abs=0.04)
    assert np.mean(ridge.held_out.argmax(axis=1) == y[:900]) == pytest.approx(expected, abs=0.05)
    assert_array_equal(fit(table, y, 900, n_threads=2).weights, ridge.weights)


def test_the_solver_for_many_cases_does_not_flatter_noise(solve_in_blocks):
    solve_in_blocks()
    table, y = blobs(900, 1500, 2, apart=0)
    assert roc_auc_score(y, fit(table, y, 900).held_out_scores[:, 1]) < 0.56


@pytest.mark.parametrize(("n", "n_columns"), [(40, 10), (40, 200), (400, 10), (400, 500)])
def test_leaving_a_group_out_equals_fitting_without_it(monkeypatch, n, n_columns):
    for name, value in {"MOST_EXACT_CASES": 50, "MOST_EXACT_COLUMNS": 50, "SAMPLE": 45}.items():
        monkeypatch.setattr(classifier, name, value)
    table, y = blobs(n, n_columns, 3, apart=0.3)
    sample = sample_of(y)
    groups = np.random.default_rng(0).integers(5, size=len(sample))
    options = {"scale": ColumnScaling.centred, "dtype": np.float64}
    ridge, plain = (fit(table, y, n, groups=given, **options) for given in (groups, None))
    assert_array_equal(ridge.weights, plain.weights)
    assert ridge.calibration.slope == plain.calibration.slope
    table, targets = table[sample].astype(float), 2 * np.eye(3)[y[sample]] - 1
    for out in groups == np.arange(5)[:, None]:
        expected = Ridge(ridge.penalty).fit(table[~out], targets[~out]).predict(table[out])
        assert_allclose(ridge.held_out_scores[out], expected, atol=1e-5)


def test_a_model_may_keep_the_exact_solver_for_more_cases(solve_in_blocks):
    table, y = blobs(350, 400, 3)
    expected = fit(table, y, 350).weights
    solve_in_blocks()
    assert_array_equal(fit(table, y, 350, exact_up_to=350).weights, expected)
    assert not np.allclose(fit(table, y, 350, exact_up_to=349).weights, expected)


def test_the_sample_of_many_cases_has_every_class_in_its_share():
    sizes = np.array([30000, 9000, 997, 2, 1])
    y = np.repeat(np.arange(5), sizes)
    sample = sample_of(y)
    counts = np.bincount(y[sample])
    assert len(set(sample)) == classifier.SAMPLE and counts.min() > 0
    assert_allclose(counts, sizes / sizes.sum() * len(sample), atol=3)


def test_keeping_the_features_of_the_blocks_only_spares_reading_them(solve_in_blocks, monkeypatch):
    solve_in_blocks()
    (table, y), reads = blobs(600, 400, 3), []
    features = Features(lambda rows: reads.extend(rows) or table[rows], 400)
    kept = fit_ridge(features, np.arange(600), y)
    assert sorted(reads) == list(range(600))
    monkeypatch.setattr(large, "MOST_KEPT_CASES", 0)
    assert_array_equal(fit_ridge(features, np.arange(600), y).weights, kept.weights)


def test_many_cases_are_fitted_and_scored_without_holding_their_features(solve_in_blocks):
    solve_in_blocks()
    table, y = curved(5000, 1000, 2)
    features, rows = Features(table.__getitem__, 1000), np.arange(5000)
    fit_ridge(features, rows[::10], y[::10])  # compile
    tracemalloc.start()
    fit_ridge(features, rows, y).scores(features, rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < table.nbytes / 2
