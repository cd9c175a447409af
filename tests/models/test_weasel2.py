import numpy as np
import pytest
from aeon.transformations.collection.dictionary_based import SFAFast
from numpy.testing import assert_array_equal
from sklearn.feature_selection import chi2

from tsclab.models import WEASEL_V2
from tsclab.models.dictionary.weasel2.algorithm import choose_words, draw_members
from tsclab.models.dictionary.weasel2.words import Alphabets, Member, as_lines, count_words


@pytest.mark.parametrize(
    ("window", "dilation", "differenced", "by_median"),
    [(4, 1, 0, True), (7, 5, 1, False), (9, 3, 0, False), (24, 2, 1, True), (40, 1, 0, True)],
)
def test_the_words_are_aeon_s(window, dilation, differenced, by_median):
    rng = np.random.default_rng(window)
    X = rng.normal(size=(16, 1, 90)).cumsum(axis=2)
    theirs = SFAFast(
        word_length=min(window - 2, 8),
        alphabet_size=2,
        window_size=window,
        binning_method="equi-depth" if by_median else "equi-width",
        variance=True,
        dilation=dilation,
        first_difference=bool(differenced),
        return_sparse=False,
    )
    theirs.fit_transform(X[:12])
    member = Member(differenced, window, dilation, by_median)
    alphabets = Alphabets.learn([member], as_lines(X[:12]), rng)
    n_letters = len(theirs.breakpoints)
    assert alphabets.breakpoints[0, :n_letters] == pytest.approx(theirs.breakpoints[:, 0], abs=2e-4)
    # Rounding decides aeon's words for windows of padding that hold at most one value.
    expected, counts = theirs.transform(X[12:]), count_words(alphabets, as_lines(X[12:]))
    assert_array_equal(counts.sum(axis=1), expected.sum(axis=1))
    missed = np.maximum(expected - counts[:, : 2**n_letters].astype(int), 0).sum(axis=1)
    assert missed.max() <= (16 if window == 4 else 1)


def test_each_member_keeps_the_words_of_highest_chi_squared():
    rng = np.random.default_rng(0)
    counts, y = rng.poisson(9, (30, 512)), rng.integers(3, size=30)
    counts[:, 300:500] = 0
    best = np.sort(np.argsort(chi2(counts[:, :256], y)[1])[:100])
    assert_array_equal(choose_words(counts, y, 100), np.r_[best, 256:300, 500:512])
    assert_array_equal(choose_words(counts, y, 256), np.r_[:300, 500:512])


def test_channels_take_equal_turns_and_windows_fit_the_series():
    members = draw_members((300, 7, 120), 4, np.random.default_rng(0))
    lines, windows, dilations, _ = np.transpose(members)
    assert_array_equal(np.bincount(lines), [22] * 14)
    assert 4 <= windows.min() < 8 < 80 < windows.max() <= 84
    assert (dilations >= 1).all() and ((windows - 1) * dilations < 120).all()


def test_a_large_training_set_is_counted_beyond_the_sample_that_chose_the_words(monkeypatch):
    monkeypatch.setattr("tsclab.models.dictionary.weasel2.algorithm.SAMPLE_CASES", 10)
    X, y = np.random.default_rng(0).normal(size=(40, 1, 30)), np.arange(40) % 2
    X[y == 1] = X[y == 1].cumsum(axis=2)
    assert WEASEL_V2(random_state=0).fit(X, y).score(X, y) == 1
