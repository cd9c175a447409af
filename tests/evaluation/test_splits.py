import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold

from tsclab import Dataset
from tsclab.evaluation.selection import best_on_test, best_on_validation
from tsclab.evaluation.splits import link_cases, make_folds

rng = np.random.default_rng(0)
X, y = rng.normal(size=(30, 1, 5)), np.arange(30) % 3


@pytest.mark.parametrize(
    ("repeats", "splitter"),
    [
        (1, StratifiedKFold(5, shuffle=True, random_state=7)),
        (3, RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=7)),
    ],
)
def test_folds_are_scikit_learns(repeats, splitter):
    ours = make_folds(Dataset(X, y), "auto", 5, repeats, 7)
    np.testing.assert_array_equal(
        [split.test for split in ours], [test for _, test in splitter.split(X, y)]
    )


@pytest.mark.parametrize("protocol", ["kfold", "holdout", "leave-one-out"])
def test_subjects_and_identical_series_never_straddle_a_split(protocol):
    series, subjects = X.copy(), np.arange(30) // 3
    series[29] = series[0]
    for test, _ in make_folds(link_cases(Dataset(series, y, subjects)), protocol, 4, 2, 0):
        assert not set(subjects[test]) & set(np.delete(subjects, test))
        assert (0 in test) == (29 in test)


def test_a_given_split_is_used_unless_folds_are_asked_for():
    data = Dataset(X, y, is_test=np.arange(30) >= 20)
    np.testing.assert_array_equal(
        [s.test for s in make_folds(data, "auto", 5, 1, 0)], [range(20, 30)]
    )
    assert len(make_folds(data, "kfold", 5, 1, 0)) == 5


def test_ties_go_to_the_first_setting_or_the_quickest():
    fits = pd.DataFrame({"dataset": "d", "model": "m", "fold": [0, 0, 0]}).assign(
        validation=[0.5, 0.3 + 0.6, 0.9], accuracy=[0.8, 0.7, 0.8], fit_seconds=[3, 1, 2]
    )
    assert list(best_on_validation(fits)) == [False, True, False]
    assert list(best_on_test(fits)) == [False, False, True]
