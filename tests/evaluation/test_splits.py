import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold

from tsclab import Dataset
from tsclab.data.dataset import Places
from tsclab.evaluation.splits import (
    independent_units,
    inner_folds,
    link_cases,
    make_folds,
    split_warnings,
)

rng = np.random.default_rng(0)
X, y = rng.normal(size=(30, 1, 5)), np.arange(30) % 3
PROTOCOLS = ["kfold", "holdout", "leave-one-out"]
LENGTH = 24


def cut(labels, step=6, ready_cut=False, **fields):
    """Shuffled windows of noise; `labels` has a row per recording and a column per window.

    Returns the data, linked, and the numbers of the points in each window.
    """
    rng, (n_recordings, n_windows) = np.random.default_rng(1), np.shape(labels)
    order = rng.permutation(n_recordings * n_windows)
    recording, start = order // n_windows, order % n_windows * step
    points = 10_000 * recording[:, None] + start[:, None] + np.arange(LENGTH)
    series = sliding_window_view(rng.normal(size=10_000 * n_recordings), LENGTH)[points[:, 0], None]
    places = None if ready_cut else Places(recording.astype(str), start, start + LENGTH)
    fields = {name: np.ravel(values)[order] for name, values in fields.items()}
    return link_cases(Dataset(series, np.ravel(labels)[order], places=places, **fields)), points


def rows_of(*values, n=60):
    return np.repeat(np.array(values)[:, None], n, axis=1)


LAYOUTS = {
    "a recording per class": rows_of("a", "b", "c"),
    "one log, in episodes": [np.arange(240) // 20 % 2],
    "one log, one class after another": [np.arange(240) // 60],
    "one log, labels at random": [rng.integers(3, size=240)],
    "two recordings per class": rows_of("a", "a", "b", "b"),
    "one class in one recording": rows_of("a", "b", "b", "b", "c", "c"),
}


@pytest.mark.parametrize(
    ("repeats", "splitter"),
    [
        (1, StratifiedKFold(5, shuffle=True, random_state=7)),
        (3, RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=7)),
    ],
)
def test_folds_of_separate_cases_are_scikit_learns(repeats, splitter):
    data = link_cases(Dataset(X, y))
    ours = make_folds(data, "auto", 5, repeats, 7)
    for split, (train, test) in zip(ours, splitter.split(X, y), strict=True):
        np.testing.assert_array_equal(split.test, test)
        np.testing.assert_array_equal(split.train(30), train)
    assert independent_units(data, ours) is None
    assert split_warnings(data, ours) == []


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_subjects_and_copies_never_straddle_a_split(protocol):
    series, subjects = X.copy(), np.array([f"s{case // 3}" for case in range(30)])
    series[29] = series[0]
    data = link_cases(Dataset(series, y, subjects))
    np.testing.assert_array_equal(data.groups, subjects)
    for test, _ in make_folds(data, protocol, 4, 2, 0):
        assert not set(subjects[test]) & set(np.delete(subjects, test))
        assert (0 in test) == (29 in test)


def test_groups_are_dealt_evenly_by_class_and_afresh_for_each_seed():
    groups = np.repeat(np.arange(20), np.arange(20) % 5 + 6)
    data, seen = Dataset(np.zeros((len(groups), 1, 2)), groups % 2, groups), set()
    for seed in range(100):
        tests = [split.test for split in make_folds(data, "kfold", 5, 1, seed)]
        assert sorted(np.concatenate(tests)) == list(range(len(groups)))
        assert all(abs(data.y[test].mean() - 0.5) < 0.15 for test in tests)
        seen.add(frozenset(tuple(test) for test in tests))
    assert len(seen) > 90


def test_few_groups_get_a_fold_each():
    groups = np.arange(30) // 10
    tests = [split.test for split in make_folds(Dataset(X, y, groups), "kfold", 5, 1, 0)]
    assert sorted(tuple(set(groups[test])) for test in tests) == [(0,), (1,), (2,)]


def test_folds_are_fewer_rather_than_lack_a_class():
    data = Dataset(X, y, np.arange(30) % 6)  # two subjects per class
    tests = [split.test for split in make_folds(data, "kfold", 5, 1, 0)]
    assert [list(np.bincount(y[test])) for test in tests] == [[5, 5, 5]] * 2


@pytest.mark.parametrize("ready_cut", [False, True])
@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_fold_or_inner_fold_trains_on_a_point_that_it_tests(layout, protocol, ready_cut):
    data, points = cut(LAYOUTS[layout], ready_cut=ready_cut)
    splits = make_folds(data, protocol, 5, 2, 0)
    assert len(splits) >= 2
    for split in splits:
        train = split.train(len(points))
        assert set(data.y[train]) == set(data.y)
        assert not np.isin(points[split.test], points[train]).any()
    inner = inner_folds(data, np.unique(data.y, return_inverse=True)[1], train, 0)
    assert inner
    for rest, held_out in inner:
        assert set(rest) | set(held_out) <= set(train)
        assert not np.isin(points[held_out], points[rest]).any()


@pytest.mark.parametrize(("step", "n_dropped"), [(6, 4), (24, 1)])
def test_blocks_are_stretches_of_time_that_lose_only_their_neighbours(step, n_dropped):
    data, _ = cut(rows_of("a", "b"), step)
    number = data.places.start // step
    for block, split in zip([4, 3, 2, 1, 0], make_folds(data, "auto", 5, 1, 0), strict=True):
        assert sorted(split.test) == list(np.flatnonzero(number // 12 == block))
        distance = np.maximum(12 * block - number, number - 12 * block - 11)
        assert list(split.gap) == list(np.flatnonzero((distance > 0) & (distance <= n_dropped)))


@pytest.mark.parametrize("copy_is_a_recording", [False, True])
def test_a_log_that_was_saved_twice_does_not_leak_into_itself(copy_is_a_recording):
    start = np.tile(np.arange(0, 1400, LENGTH), 2)  # the copy is cut 4 points further on
    y = np.repeat([0, 1], len(start) // 2)
    points = 700 * y[:, None] + (start[:, None] + np.arange(LENGTH)) % 700
    recording = y + 2 * (copy_is_a_recording & (start >= 700))
    places = Places(recording.astype(str), start, start + LENGTH)
    data = link_cases(Dataset(rng.normal(size=1400)[points][:, None], y, places=places))
    assert "windows recur elsewhere" in data.notes[0]
    for split in make_folds(data, "auto", 5, 1, 0):
        shared = np.isin(points[split.test], points[split.train(len(y))])
        assert shared.sum(axis=1).max() < 8  # the shortest overlap that can be found


def test_overlaps_that_the_places_explain_are_no_news():
    data, _ = cut(rows_of("a", "b"))
    assert data.links is None
    assert data.notes == ()


def test_repeats_move_the_edges_of_blocks():
    splits = make_folds(cut(rows_of("a", "b"))[0], "kfold", 5, 3, 0)
    assert len({tuple(split.test) for split in splits}) == 15


def test_recordings_stay_whole_where_each_class_has_several():
    data, points = cut(rows_of(*"aaabbb"), ready_cut=True)
    splits, recording = make_folds(data, "auto", 5, 1, 0), points[:, 0] // 10_000
    for test, gap in splits:
        assert not len(gap)
        assert not set(recording[test]) & set(np.delete(recording, test))
    assert len(set(zip(independent_units(data, splits), recording, strict=True))) == 6
    assert split_warnings(data, splits) == []


def test_only_the_class_that_lacks_recordings_is_cut_and_named():
    data, _ = cut(LAYOUTS["one class in one recording"])
    splits = make_folds(data, "auto", 5, 1, 0)
    assert all(set(data.y[split.gap]) == {"a"} for split in splits)
    (warning,) = split_warnings(data, splits)
    assert warning.startswith("Class 'a' comes from one recording")
    assert "cannot tell the class from the recording" in warning


def test_one_subjects_recordings_stay_whole():
    data, _ = cut(rows_of(*"aaabbb"), groups=rows_of(*["ann"] * 6))
    splits, recording = make_folds(data, "auto", 3, 1, 0), data.places.recording
    assert [len(set(recording[split.test])) for split in splits] == [2, 2, 2]
    assert "cannot tell the class from the subject" in split_warnings(data, splits)[0]


def test_a_stray_label_does_not_part_a_subject():
    labels, subjects = rows_of(*"aabb"), rows_of(*"wxyz")
    labels[0, 5] = "A"
    data, _ = cut(labels, groups=subjects)
    for test, _ in make_folds(data, "auto", 5, 1, 0):
        assert not set(data.groups[test]) & set(np.delete(data.groups, test))


def test_intervals_count_blocks_of_neighbouring_windows_as_one():
    data, _ = cut(rows_of("a", "b", n=400))  # 101 windows end to end
    units = independent_units(data, make_folds(data, "auto", 5, 1, 0))
    assert len(set(units)) == 20
    assert len(set(zip(units, data.y, data.places.start // (6 * 40), strict=True))) == 20


def test_a_test_set_of_one_recording_is_counted_in_blocks():
    data, _ = cut([np.arange(200) // 20 % 2] * 2, is_test=rows_of(False, True, n=200))
    splits = make_folds(data, "auto", 5, 1, 0)
    assert len(set(independent_units(data, splits)[data.is_test])) == 10
    assert split_warnings(data, splits) == []


def test_a_given_split_is_used_unless_folds_are_asked_for():
    data = Dataset(X, y, is_test=np.arange(30) >= 20)
    np.testing.assert_array_equal(make_folds(data, "auto", 5, 1, 0)[0].test, range(20, 30))
    assert len(make_folds(data, "kfold", 5, 1, 0)) == 5


def test_a_given_split_that_shares_subjects_or_points_is_flagged():
    is_test = [np.arange(60) >= 40] * 2
    data, _ = cut(rows_of("a", "b"), ready_cut=True, is_test=is_test, groups=rows_of("ann", "bob"))
    subjects, overlaps = split_warnings(data, make_folds(data, "auto", 5, 1, 0))
    assert subjects.startswith("40 of the 40 given test cases share a subject")
    assert overlaps.startswith("6 of the 40 given test cases overlap")
