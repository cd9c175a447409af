"""WEASEL's words against aeon's, its counts against plain Python, its solver against liblinear."""

from collections import Counter

import numpy as np
import pytest
from aeon.transformations.collection.dictionary_based import SFAFast
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csc_array
from sklearn.feature_selection import chi2, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.tree import DecisionTreeClassifier

import tsclab
from tsclab.errors import InputError
from tsclab.models import WEASEL
from tsclab.models.dictionary.weasel import gram, grid
from tsclab.models.dictionary.weasel.bags import Bag, learn_vocabulary
from tsclab.models.dictionary.weasel.gram import DenseGram, SparseGram, lower_gram
from tsclab.models.dictionary.weasel.letters import (
    choose_letters,
    entropy_cuts,
    learn_speller,
    word_length,
)
from tsclab.models.dictionary.weasel.logistic import fit_logistic, probabilities
from tsclab.models.dictionary.weasel.words import Channel, Speller, disjoint_values


def waves(n_cases=45, length=120, n_classes=3, noise=1.0, seed=0):
    y = np.arange(n_cases) % n_classes
    signal = np.sin(np.outer(y + 2, np.arange(length)) / 9)
    return signal + np.random.default_rng(seed).normal(0.5, noise, signal.shape), y


def fourier_values(X, size):
    windows = sliding_window_view(X, size, axis=1)
    spectrum = np.ascontiguousarray(np.fft.rfft(windows).conj()).view(float)
    sd = windows.std(axis=2, keepdims=True)
    return spectrum / np.where(sd > 1e-8, sd, 1)


def same_grouping(first, second):
    pairs = set(zip(first.ravel(), second.ravel(), strict=True))
    return len(pairs) == len(np.unique(first)) == len(np.unique(second))


def term_counts(words, lag):
    return [Counter(row) + Counter(zip(row, row[lag:], strict=False)) for row in words.tolist()]


def matrix(bag, n_cases):
    return bag.weights(np.eye(n_cases)).T


def counted(vocabulary, words):
    return vocabulary.scores(words, [np.eye(len(vocabulary.terms))])[0]


def as_counters(vocabulary, counts):
    halves = [divmod(key, 2**32) for key in vocabulary.terms.tolist()]
    names = [(high - 1, low) if high else low for high, low in halves]
    return [+Counter(dict(zip(names, row, strict=True))) for row in counts.tolist()]


def random_counts(y):
    """Frequent and rare terms, at rates that depend a little on the class."""
    rng = np.random.default_rng(0)
    rates = rng.lognormal(-2.5, 2, 160) * rng.lognormal(0, 0.4, (y.max() + 1, 160))
    return rng.poisson(rates[y]).astype(float)


def two_bags(counts):
    halves = map(csc_array, np.hsplit(counts, 2))
    return [Bag(half.indptr.astype(np.uint64), half.indices, half.data) for half in halves]


@pytest.mark.parametrize(
    ("size", "alphabet_size"), [(6, 4), (25, 2), (7, 4), (14, 8), (33, 4), (98, 8)]
)
def test_words_and_their_selection_are_aeons(size, alphabet_size):
    X, y = waves()
    fresh, _ = waves(seed=1)
    reference = SFAFast(
        word_length=np.random.RandomState(size).choice([4, 6]),
        alphabet_size=alphabet_size,
        window_size=size,
        anova=True,
        binning_method="information-gain",
        feature_selection="chi2",
        save_words=True,
    )
    expected = np.vstack(
        [
            reference.fit_transform(X[:, None], y).toarray(),
            reference.transform(fresh[:, None]).toarray(),
        ]
    )
    speller = learn_speller(Channel(X), y, size, alphabet_size)
    words = speller.spell(Channel(X))
    vocabulary, bag = learn_vocabulary(words, y, speller.mask(alphabet_size), 0, 0.05)
    counts = np.vstack([matrix(bag, 45), counted(vocabulary, speller.spell(Channel(fresh)))])

    assert_array_equal(speller.letters, reference.support)
    assert same_grouping(words, reference.words)
    assert counts.shape[1] > 0
    assert sorted(counts.T.tolist()) == sorted(expected.T.tolist())


@pytest.mark.parametrize("size", [6, 13, 50, 119])
def test_sliding_words_bin_each_windows_own_transform(size):
    X, _ = waves(6)
    X[0, 60:], X[1], X[2, 20] = 0.0, 3.0, 1e7
    X[3] += 1e7
    letters = np.array([0, 2, 3, 5])
    cuts = np.tile([0.3, -2.1, 1.7], (4, 1))
    bins = np.digitize(fourier_values(X, size)[:, :, letters], np.sort(cuts[0]))
    words = Speller(size, letters, cuts).spell(Channel(X))
    assert same_grouping(words, bins @ 4 ** np.arange(4))


def test_disjoint_windows_cover_the_series_to_its_end():
    X, _ = waves(4, length=30)
    X[0, :15] = 2.0
    expected = fourier_values(X, 9)[:, [0, 9, 18, 21]]
    assert_allclose(disjoint_values(Channel(X), 9), expected, atol=1e-9)


def test_a_smaller_alphabet_is_the_low_bits_of_a_larger_one():
    X, y = waves()
    largest = learn_speller(Channel(X), y, 22, 32)
    for alphabet_size in (2, 4, 8, 16):
        words = learn_speller(Channel(X), y, 22, alphabet_size).spell(Channel(X))
        assert_array_equal(largest.spell(Channel(X)) & largest.mask(alphabet_size), words)
    assert len(largest.letters) == word_length(22)


def test_letters_are_the_varying_values_with_the_highest_f():
    y = np.array([0] * 5 + [1] * 12 + [2] * 8)
    values = np.random.default_rng(0).normal(size=(25, 3, 20)) + 1e8
    f, _ = f_classif(values.reshape(75, 20)[:, 1:] - 1e8, y.repeat(3))
    values[:, :, 0] = 1e-6 * y[:, None]
    assert_array_equal(choose_letters(values, y, 6), np.sort(1 + np.argsort(-f)[:6]))


@pytest.mark.parametrize("seed", range(5))
def test_cuts_are_those_of_an_entropy_tree(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(4, size=600)
    columns = np.array([rng.normal(y - 2, 2), rng.normal(y, 2).round(), y > 1, np.zeros(600)])
    for column, cuts in zip(columns, entropy_cuts(columns, y, 8), strict=True):
        tree = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(column[:, None], y)
        expected = tree.tree_.threshold[tree.tree_.children_left >= 0]
        assert_array_equal(np.sort(cuts[np.isfinite(cuts)]), np.sort(expected))


@pytest.mark.parametrize("n_words", [2, 40, 3000])
def test_every_word_and_bigram_is_counted_apart(n_words):
    """The words include 0, and some that differ only in the bits that a 32-bit bigram loses."""
    rng = np.random.default_rng(0)
    pool = np.arange(n_words, dtype=np.uint32) << 16
    words, fresh = rng.choice(pool, (2, 6, 300))
    vocabulary, bag = learn_vocabulary(words, np.arange(6) % 2, 2**30 - 1, 9, 1.0)
    expected = term_counts(words, 9)
    known = set().union(*expected)
    assert as_counters(vocabulary, matrix(bag, 6)) == expected
    assert as_counters(vocabulary, counted(vocabulary, fresh)) == [
        {term: n for term, n in row.items() if term in known} for row in term_counts(fresh, 9)
    ]


def test_counts_survive_a_growing_table_and_outgrow_narrow_types():
    words = np.random.default_rng(0).integers(2**18, size=(300, 400), dtype=np.uint32)
    words[:, :300] = 5
    vocabulary, bag = learn_vocabulary(words, np.arange(300) % 2, 2**18 - 1, 0, 1.0)
    terms, totals = np.unique(words, return_counts=True)
    order = vocabulary.terms.argsort()
    assert_array_equal(vocabulary.terms[order], terms)
    assert_array_equal(bag.weights(np.ones((300, 1)))[order, 0], totals)
    assert_array_equal(bag.cases[: bag.starts[1]], np.arange(300))


@pytest.mark.parametrize("p_threshold", [0.001, 0.05, 0.5])
def test_the_threshold_keeps_the_terms_that_pass_the_chi_squared_test(p_threshold):
    y = np.array([0, 1, 1, 2, 2, 2, 2] * 3)
    words = np.random.default_rng(0).poisson(5 + y[:, None], (21, 200)).astype(np.uint32)
    everything, bag = learn_vocabulary(words, y, 255, 6, 1.0)
    chosen, chosen_bag = learn_vocabulary(words, y, 255, 6, p_threshold)
    passes = chi2(matrix(bag, 21), y)[1] <= p_threshold
    assert 0 < passes.sum() < len(passes)
    assert_array_equal(chosen.terms, everything.terms[passes])
    assert_array_equal(matrix(chosen_bag, 21), matrix(bag, 21)[:, passes])


def test_both_forms_of_the_gram_matrix_are_the_product_of_the_counts():
    counts = random_counts(np.arange(70) % 2)
    bags = two_bags(counts)
    expected = counts @ counts.T + 1
    assert_array_equal(DenseGram(lower_gram(bags, 70)).matrix, expected)
    assert_allclose(SparseGram(bags, 70, 2).times(np.eye(70)), expected)


@pytest.mark.parametrize("dense", [True, False])
@pytest.mark.parametrize(("n_cases", "n_classes"), [(40, 2), (60, 5), (600, 3)])
def test_probabilities_are_those_of_converged_liblinear(dense, n_cases, n_classes):
    y = np.arange(2 * n_cases) % n_classes
    counts = random_counts(y)
    y, bags = y[:n_cases], two_bags(counts[:n_cases])
    reference = OneVsRestClassifier(LogisticRegression(solver="liblinear", tol=1e-12))
    expected = reference.fit(counts[:n_cases], y).predict_proba(counts)

    gram = DenseGram(lower_gram(bags, n_cases)) if dense else SparseGram(bags, n_cases, 1)
    scores = (counts @ counts[:n_cases].T + 1) @ fit_logistic(gram, y)
    assert_allclose(probabilities(scores), expected, atol=1e-3)


def test_the_solver_for_many_cases_gives_the_same_model(monkeypatch):
    X, y = waves(150, length=40, noise=3)
    expected = WEASEL().fit(X[:100], y[:100]).predict_proba(X[100:])
    monkeypatch.setattr(grid, "suits_dense", lambda n_cases, n_entries: False)
    assert_allclose(WEASEL().fit(X[:100], y[:100]).predict_proba(X[100:]), expected, atol=1e-3)


def test_the_words_of_every_channel_count_in_any_order():
    X, y = waves(90, noise=0.5)
    X = np.stack([np.random.default_rng(1).normal(size=X.shape), X], axis=1)
    first, second = (
        WEASEL(window_inc=8).fit(series[:45], y[:45]).predict_proba(series[45:])
        for series in (X, X[:, ::-1])
    )
    assert_allclose(first, second, atol=1e-9)
    assert (first.argmax(axis=1) == y[45:]).mean() > 0.9


@pytest.mark.filterwarnings("ignore:.*very little variation")
@pytest.mark.parametrize("scale", [1e-23, 1e30])
def test_the_unit_of_the_series_does_not_matter(scale):
    X, y = waves(60)
    expected = WEASEL(window_inc=8).fit(X[:30], y[:30]).predict_proba(X[30:])
    scaled = WEASEL(window_inc=8).fit(scale * X[:30], y[:30]).predict_proba(scale * X[30:])
    assert_allclose(scaled, expected, atol=1e-6)


def test_with_no_word_selected_only_the_intercept_is_left():
    X, y = waves(20)[0], np.array([0] * 5 + [1] * 15)
    expected = LogisticRegression(solver="liblinear", tol=1e-9).fit(np.zeros((20, 1)), y)
    model = WEASEL(window_inc=50, p_threshold=1e-300).fit(X, y)
    assert_allclose(model.predict_proba(X), expected.predict_proba(np.zeros((20, 1))), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("window_inc", 0),
        ("alphabet_size", 3),
        ("alphabet_size", 64),
        ("bigrams", "no"),
        ("p_threshold", 0),
        ("p_threshold", "0.05"),
        ("p_threshold", float("nan")),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(InputError, match=f"{name} = {value!r}"):
        WEASEL(**{name: value}).check_parameters()


def test_on_many_cases_a_budget_of_passes_keeps_the_predictions(monkeypatch):
    X, y = tsclab.simulate(classes=3, noise=2, length=24, cases=1200, seed=0)
    converged = WEASEL().fit(X[::2], y[::2]).predict(X[1::2])
    passes, times = [], SparseGram.times
    monkeypatch.setattr(SparseGram, "times", lambda *given: passes.append(1) or times(*given))
    monkeypatch.setattr(gram, "MANY_CASES", 100)
    monkeypatch.setattr(gram, "MOST_PASSES", 12)
    stopped = WEASEL().fit(X[::2], y[::2]).predict(X[1::2])
    assert len(passes) == 12 + gram.SKETCH_RANK // 16
    assert np.mean(stopped == converged) > 0.95


def test_values_whose_squares_would_overflow_are_refused():
    X, y = waves()
    with pytest.raises(InputError, match="Rescale"):
        WEASEL(rescale=False).fit(1e120 * X, y)
