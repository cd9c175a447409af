"""Which cases train and which test."""

import warnings
from dataclasses import replace
from hashlib import sha256
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from tsclab.data.dataset import Dataset

Protocol: TypeAlias = Literal["auto", "kfold", "holdout", "leave-one-out"]


INNER_FOLDS = 3
"""The folds into which a file's training cases are split to compare settings."""


class Split(NamedTuple):
    """One fold's test cases, and the `gap`: cases too near to them to be trained on."""

    test: np.ndarray
    gap: np.ndarray = np.empty(0, dtype=int)

    def train(self, n_cases: int) -> np.ndarray:
        """All other cases."""
        return np.delete(np.arange(n_cases), np.concatenate([self.test, self.gap]))


def make_folds(
    data: Dataset, protocol: Protocol, folds: int, repeats: int, seed: int
) -> list[Split]:
    """Each fold's split. "auto" is the data's own split, or else K-fold."""
    if protocol == "auto" and data.is_test is not None:
        return [Split(np.flatnonzero(data.is_test))]
    if protocol == "leave-one-out":
        groups = np.arange(len(data.y)) if data.groups is None else data.groups
        return [Split(np.flatnonzero(groups == group)) for group in np.unique(groups)]
    shuffler = np.random.RandomState(seed)  # one stream, as in RepeatedStratifiedKFold
    rounds = [stratified_folds(data.y, data.groups, folds, shuffler) for _ in range(repeats)]
    kept = 1 if protocol == "holdout" else None
    return [Split(test) for tests in rounds for test in tests[:kept]]


def inner_folds(
    data: Dataset, y: np.ndarray, train: np.ndarray, seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows to fit on and to compare settings on, within `train`. `y` labels all cases."""
    groups = None if data.groups is None else data.groups[train]
    tests = stratified_folds(y[train], groups, INNER_FOLDS, np.random.RandomState(seed))
    folds = [(np.delete(train, test), train[test]) for test in tests]
    return [(rest, held_out) for rest, held_out in folds if np.ptp(y[rest])]


def split_warnings(data: Dataset, splits: list[Split]) -> list[str]:
    """What makes a score on these splits doubtful."""
    groups, first = data.groups, splits[0]
    if groups is None:
        return []
    shared = np.isin(groups[first.test], groups[first.train(len(groups))]).sum()
    warning = (
        f"{shared} of the given test cases share a subject or an identical series with a "
        'training case. protocol = "kfold" keeps them apart.'
    )
    return [warning] if shared else []


def stratified_folds(
    y: np.ndarray, groups: np.ndarray | None, folds: int, shuffler: np.random.RandomState
) -> list[np.ndarray]:
    """Shuffled, stratified test folds that keep groups whole; fewer where cases are too few."""
    folds = min(folds, np.unique(y, return_counts=True)[1].max())
    if groups is not None:
        folds = min(folds, len(np.unique(groups)))
    if folds < 2:
        return []
    kind = StratifiedKFold if groups is None else StratifiedGroupKFold
    splitter = kind(folds, shuffle=True, random_state=shuffler)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the plan names it
        return [test for _, test in splitter.split(y, y, groups) if len(test)]


def link_cases(data: Dataset) -> Dataset:
    """Put identical series in one group, joining the groups that they belong to already."""
    n_cases = len(data.y)
    checksums = [sha256((series + 0.0).tobytes()).hexdigest() for series in data.X]  # -0.0 is 0.0
    twins = _first_of_kind(np.array(checksums))
    n_copies = int((twins != np.arange(n_cases)).sum())
    if n_copies == 0:
        return data
    subjects = twins if data.groups is None else _first_of_kind(data.groups)
    links = (np.tile(np.arange(n_cases), 2), np.concatenate([twins, subjects]))
    graph = coo_array((np.ones(2 * n_cases), links), shape=(n_cases, n_cases))
    note = f"{n_copies} series repeat another one exactly. Folds keep identical series together."
    groups = connected_components(graph, directed=False)[1]
    return replace(data, groups=groups, notes=(*data.notes, note))


def _first_of_kind(values: np.ndarray) -> np.ndarray:
    _, first, kind = np.unique(values, return_index=True, return_inverse=True)
    return first[kind]
