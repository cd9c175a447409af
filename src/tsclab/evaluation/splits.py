"""Which cases train and which test, so that no test case has a relative in training."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from sklearn.model_selection import StratifiedKFold

from tsclab.data.dataset import Dataset
from tsclab.evaluation.overlaps import find_overlaps
from tsclab.evaluation.resamples import resampled_test_cases
from tsclab.evaluation.units import Units, codes, near, timelines, units_of

Protocol: TypeAlias = Literal["auto", "kfold", "holdout", "leave-one-out"]

INNER_FOLDS = 3
"""The folds into which a file's training cases are split to compare settings."""

MOST_NAMED = 4


class Split(NamedTuple):
    """One fold's test cases, and the `gap`: cases too near to them to be trained on."""

    test: np.ndarray
    gap: np.ndarray = np.empty(0, dtype=int)

    def train(self, n_cases: int) -> np.ndarray:
        """All other cases."""
        return np.delete(np.arange(n_cases), np.concatenate([self.test, self.gap]))


def link_cases(data: Dataset) -> Dataset:
    """Find the cases that overlap or copy each other, and record them as the data's `links`."""
    links, places = find_overlaps(data), data.places
    # Cases that are known to share a recording, and were found just as far apart, are no news.
    found = [links.recording, np.arange(len(data.y))]
    if places is not None:
        found[1:] = codes(places.recording), links.start - places.start
    pieces = np.bincount(np.unique(found, axis=1)[0], minlength=len(data.y))
    if not (n_linked := np.count_nonzero(pieces[links.recording] > 1)):
        return data
    what = "series overlap or copy another" if places is None else "windows recur elsewhere"
    note = f"{n_linked:,} {what}. Cross-validation never trains on points that it tests."
    return replace(data, links=links, notes=(*data.notes, note))


def make_folds(
    data: Dataset, protocol: Protocol, folds: int, repeats: int, seed: int, resample: int = 0
) -> list[Split]:
    """Each fold's split. "auto" is the data's own split or a `resample` of it, or else K-fold."""
    if protocol == "auto" and data.is_test is not None:
        return [Split(resampled_test_cases(data.y, data.is_test, resample))]
    cases = np.arange(len(data.y))
    units = units_of(data, cases)
    if protocol == "leave-one-out":
        return _splits(data, cases, units, units.unit)
    shuffler = np.random.RandomState(seed)  # one stream, as in RepeatedStratifiedKFold
    rounds = [
        _splits(data, cases, units, _deal(data.y, units, folds, shuffler, turn=repeat / repeats))
        for repeat in range(repeats)
    ]
    kept = 1 if protocol == "holdout" else None
    return [split for splits in rounds for split in splits[:kept]]


def inner_folds(
    data: Dataset, y: np.ndarray, train: np.ndarray, seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows to fit on and to compare settings on, within `train`. `y` labels all cases."""
    units = units_of(data, train)
    fold = _deal(y[train], units, INNER_FOLDS, np.random.RandomState(seed))
    rows = [(train[s.train(len(train))], train[s.test]) for s in _splits(data, train, units, fold)]
    return [(rest, held_out) for rest, held_out in rows if np.ptp(y[rest])]


def independent_units(data: Dataset, splits: list[Split]) -> np.ndarray | None:
    """A number for each tested case, shared by those that an interval must count as one.

    Other cases get -1. None means that every case stands alone.
    """
    tested = np.unique(np.concatenate([split.test for split in splits]))
    units = units_of(data, tested)
    if units.are_cases:
        return None
    unit = np.full(len(data.y), -1)
    unit[tested] = units.unit
    return unit


def split_warnings(data: Dataset, splits: list[Split]) -> list[str]:
    """What makes a score on these splits doubtful."""
    is_given = (
        data.is_test is not None
        and len(splits) == 1
        and np.array_equal(splits[0].test, np.flatnonzero(data.is_test))
    )
    return list(_leaks(data, splits[0]) if is_given else _confounds(data))


def _deal(
    y: np.ndarray, units: Units, folds: int, shuffler: np.random.RandomState, turn: float = 0
) -> np.ndarray:
    """Each case's fold, stratified. There are no more folds than some class can fill.

    Blocks of time are dealt from the last, and `turn` moves their edges by that share of a block.
    """
    y, fold, whole = codes(y), np.zeros(len(y), int), ~units.in_blocks
    if whole.all():
        n_classes = y.max() + 1
        folds = min(folds, np.bincount(np.unique(units.unit * n_classes + y) % n_classes).max())
    if folds < 2:
        return fold
    if units.are_cases:
        return _deal_cases(y, folds, shuffler)
    fold[~whole] = folds - 1 - (units.along[~whole] * folds + turn + 1e-9).astype(int) % folds
    if whole.any():
        fold[whole] = _deal_units(y[whole], codes(units.unit[whole]), folds, shuffler)
    return fold


def _deal_cases(y: np.ndarray, folds: int, shuffler: np.random.RandomState) -> np.ndarray:
    fold = np.empty(len(y), int)
    splitter = StratifiedKFold(folds, shuffle=True, random_state=shuffler)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the plan names it
        for number, (_, test) in enumerate(splitter.split(y, y)):
            fold[test] = number
    return fold


def _deal_units(
    y: np.ndarray, unit: np.ndarray, folds: int, shuffler: np.random.RandomState
) -> np.ndarray:
    """Give each unit, roughly from the largest, to the fold that has least of its classes.

    scikit-learn's `StratifiedGroupKFold` does the like, but takes a minute for 100,000 groups, and
    in version 1.6 stops stratifying when it shuffles.
    """
    shares = np.zeros((unit.max() + 1, y.max() + 1))
    np.add.at(shares, (unit, y), 1 / np.bincount(y)[y])
    shares = np.column_stack([shares, 1e-4 * shares.sum(axis=1)])  # ties go to the smaller fold
    held, fold = np.zeros((folds, shares.shape[1])), np.empty(len(shares), int)
    for one in np.argsort(-shares[:, -1] * shuffler.uniform(1, 2, len(shares))):
        fold[one] = (held @ shares[one]).argmin()
        held[fold[one]] += shares[one]
    return shuffler.permutation(folds)[fold[unit]]


def _splits(data: Dataset, cases: np.ndarray, units: Units, fold: np.ndarray) -> list[Split]:
    """A split of the rows of `cases` for each fold, unless its gap leaves one class to train on."""
    sizes = np.bincount(codes(fold))
    tests = np.split(np.argsort(fold, kind="stable"), np.cumsum(sizes)[:-1])
    if len(tests) < 2:
        return []
    if not units.parted.any():
        return [Split(test) for test in tests]
    y, known, splits = codes(data.y[cases]), timelines(data, cases), []
    for test in tests:
        too_near = np.any([near(time, test, within=1) for time in known], axis=0)
        splits.append(Split(test, np.setdiff1d(np.flatnonzero(too_near), test)))
    return [split for split in splits if len(np.unique(y[split.train(len(y))])) > 1]


def _confounds(data: Dataset) -> Iterator[str]:
    units = units_of(data, np.arange(len(data.y)))
    in_blocks = np.unique(data.y[units.in_blocks])
    by_recording = np.setdiff1d(data.y[units.parted], in_blocks)
    if len(in_blocks):
        yield (
            f"{_classes(in_blocks, data)} from one recording, so folds are blocks of time with a "
            "gap between them. The result cannot tell the class from the recording, and may not "
            "hold for a new one."
        )
    if len(by_recording):
        yield (
            f"{_classes(by_recording, data)} from one subject, so folds keep only its recordings "
            "whole. The result cannot tell the class from the subject, and may not hold for a "
            "new one."
        )


def _classes(labels: np.ndarray, data: Dataset) -> str:
    if len(labels) == len(data.class_counts):
        return "Each class comes"
    if len(labels) == 1:
        return f"Class {str(labels[0])!r} comes"
    names = [repr(str(label)) for label in labels]
    if len(names) > MOST_NAMED:
        names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more"]
    return f"Classes {', '.join(names[:-1])} and {names[-1]} each come"


def _leaks(data: Dataset, given: Split) -> Iterator[str]:
    n_cases = len(data.y)
    train, known = given.train(n_cases), timelines(data, np.arange(n_cases))
    shared = {}
    if data.groups is not None:
        shared["share a subject with"] = np.isin(data.groups, data.groups[train])
    elif data.places is not None:
        recording = data.places.recording
        shared["share a recording with"] = np.isin(recording, recording[train])
    if known:
        shared["overlap or copy"] = np.any([near(time, train, within=0) for time in known], axis=0)
    for relation, has_it in shared.items():
        if count := np.count_nonzero(has_it[given.test]):
            yield (
                f"{count} of the {len(given.test)} given test cases {relation} a training case, "
                'which can flatter the scores. protocol = "kfold" keeps them apart.'
            )
