"""What every reader returns, and the checks that make a dataset of it."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tsclab.data.dataset import Dataset, Series
from tsclab.data.files.cells import is_value, listing, tidy
from tsclab.data.files.options import check_values
from tsclab.errors import InputError


@dataclass
class Cases:
    """The cases of one source. `channels` has their names, where the source gives any."""

    X: Series
    y: np.ndarray
    groups: np.ndarray | None = None
    is_test: np.ndarray | None = None
    channels: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def check(self) -> None:
        """Refuse what no classifier can be given."""
        if len(self.X) == 0:
            raise InputError("There are no cases.")
        per_case = {"labels": self.y, "groups": self.groups, "test marks": self.is_test}
        for what, values in per_case.items():
            if values is not None and len(values) != len(self.X):
                raise InputError(f"There are {len(self.X)} series but {len(values)} {what}.")
        check_values(sum(case.size for case in self.X))
        for number, case in enumerate(self.X, start=1):
            if problem := _problem(case, len(self.X[0])):
                raise InputError(f"Case {number} (counting from 1) {problem}")

    def to_dataset(self, name: str) -> Dataset:
        """The checked cases, in one array where their lengths agree."""
        trained = self.y if self.is_test is None else self.y[~self.is_test]
        classes = np.unique(trained)
        if len(classes) < 2:
            raise InputError(
                f"There is only one class to train on, {listing(classes)}. "
                "Classification needs at least two."
            )
        notes = [*self.notes, *_lookalike_labels(self.y), *self._split_notes(classes)]
        same_length = len({case.shape[1] for case in self.X}) == 1
        X = np.ascontiguousarray(self.X) if same_length else [case.copy() for case in self.X]
        return Dataset(X, self.y, self.groups, self.is_test, name, tuple(dict.fromkeys(notes)))

    def _split_notes(self, classes: np.ndarray) -> list[str]:
        if self.is_test is None:
            return []
        unseen = np.setdiff1d(self.y[self.is_test], classes)
        if np.isin(self.y[self.is_test], unseen).all():
            raise InputError(
                f"The test labels ({listing(unseen)}) and the training labels "
                f"({listing(classes)}) have none in common. Spell them alike."
            )
        notes = [f"Only test cases have the labels {listing(unseen)}."] if len(unseen) else []
        if self.groups is not None:
            both = np.intersect1d(self.groups[self.is_test], self.groups[~self.is_test])
            if len(both):
                notes.append(
                    f"The given split has the groups {listing(both)} on both sides, "
                    "so its scores do not speak for new groups."
                )
        return notes


def strip_padding(X: Series) -> Series:
    """Drop the time points at the end of each case at which every channel is NaN."""
    lengths = [np.flatnonzero(~np.isnan(case).all(axis=0)).max(initial=-1) + 1 for case in X]
    if all(length == case.shape[1] for case, length in zip(X, lengths, strict=True)):
        return X
    return [case[:, :length] for case, length in zip(X, lengths, strict=True)]


def stack_channels(channels: list[np.ndarray]) -> np.ndarray:
    """One case from its channels. Those that end early end in gaps."""
    shape = len(channels), max(map(len, channels))
    check_values(shape[0] * shape[1])
    case = np.full(shape, np.nan)
    for row, values in zip(case, channels, strict=True):
        row[: len(values)] = values
    return case


def as_names(values: pd.Series, what: str, unit: str) -> np.ndarray:
    """Labels, groups or ids as a plain array. Numbers stay numbers; the rest becomes text.

    A missing one is refused by its `unit`, such as "Line", and its index in `values`.
    """
    codes, distinct = pd.factorize(values)
    names = np.asarray(pd.Series(np.asarray(distinct)).infer_objects())
    is_missing = codes < 0
    if names.dtype.kind not in "biuf":
        text = [
            name.decode(errors="replace") if isinstance(name, bytes) else name for name in names
        ]
        names = np.array([tidy(name) for name in text], dtype=str)
        is_missing |= np.isin(codes, np.flatnonzero(np.isin(names, ["", "?"])))
    if is_missing.any():
        place = values.index[is_missing.argmax()]
        raise InputError(f"{unit} {place} has no {what}. Fill it in, or remove it.")
    return names[codes]


def _problem(case: np.ndarray, n_channels: int) -> str | None:
    if len(case) != n_channels:
        return f"has {len(case)} channels, but the first has {n_channels}."
    if np.isinf(case).any():
        return "holds an infinity. Replace it with a number, or with NaN for a gap."
    if np.isnan(case).all():
        return "has no values, only gaps. Remove it."
    return None


def _lookalike_labels(y: np.ndarray) -> list[str]:
    spellings = defaultdict(list)
    for label in map(str, np.unique(y)):
        word = label.casefold().rstrip(".")
        is_number = is_value(word) and word[-1:].isdigit()
        spellings[pd.to_numeric(word, errors="coerce") if is_number else word].append(label)
    return [
        f"The labels {listing(labels)} differ only in case or spelling, and are separate classes."
        for labels in spellings.values()
        if len(labels) > 1
    ]
