"""The resamples by which the field benchmarks on problems that come with a split.

Middlehurst, Schäfer and Bagnall (2024), Bake off redux.
"""

import numpy as np


def resampled_test_cases(y: np.ndarray, is_test: np.ndarray, number: int) -> np.ndarray:
    """The test cases of a resample, in which each class has as many as in the given split.

    Resample 0 is the given split. Any other has the cases that aeon's `stratified_resample_data`
    gives for that number as its seed.
    """
    if number == 0:
        return np.flatnonzero(is_test)
    shuffler, training_first = np.random.RandomState(number), np.argsort(is_test, kind="stable")
    tested = []
    for label in np.unique(y):
        cases = training_first[y[training_first] == label]
        tested.append(shuffler.permutation(cases)[np.count_nonzero(~is_test[cases]) :])
    return np.sort(np.concatenate(tested))
