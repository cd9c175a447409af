"""What was read from one source, with or without labels, and the checks that make it a dataset."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from tsclab.data.dataset import Dataset, Places, Series
from tsclab.data.files.limits import check_values
from tsclab.data.files.questions import not_applicable
from tsclab.data.files.schema import Schema
from tsclab.data.files.tables.cells import is_number, listing
from tsclab.data.files.tables.names import find_name
from tsclab.errors import InputError


@dataclass
class About:
    """What is known of each case. `ids` has the columns that identify it, as they were written."""

    ids: dict[str, np.ndarray]
    y: np.ndarray | None = None
    groups: np.ndarray | None = None
    is_test: np.ndarray | None = None

    def __getitem__(self, cases: np.ndarray) -> "About":
        others = (self.y, self.groups, self.is_test)
        ids = {name: values[cases] for name, values in self.ids.items()}
        return About(ids, *(None if values is None else values[cases] for values in others))

    @property
    def names(self) -> np.ndarray | None:
        """One name for each case, made of its ids."""
        rows = zip(*(values.astype(str).tolist() for values in self.ids.values()), strict=True)
        return np.array(["/".join(row) for row in rows]) if self.ids else None


@dataclass
class Reading:
    """The cases of a source, which need not have labels, and the schema that they were read by."""

    X: Series
    about: About
    channels: tuple[str, ...] = ()
    schema: Schema | None = None
    places: Places | None = None
    name: str = "data"
    notes: list[str] = field(default_factory=list)

    @property
    def ids(self) -> pd.DataFrame:
        """A row per case, with the source's own id columns and, for windows, where each starts."""
        return pd.DataFrame(self.about.ids)

    def check(self) -> None:
        """Refuse what no classifier can be given."""
        if len(self.X) == 0:
            raise InputError("There are no cases.")
        for what, values in {"labels": self.about.y, "groups": self.about.groups}.items():
            if values is not None and len(values) != len(self.X):
                raise InputError(f"There are {len(self.X)} series but {len(values)} {what}.")
        is_array = isinstance(self.X, np.ndarray)
        check_values(np.size(self.X) if is_array else sum(case.size for case in self.X))
        if is_array and np.size(self.X) and np.isfinite(self.X).all():
            return
        for number, case in enumerate(self.X):
            if problem := _problem(case, len(self.X[0])):
                ids = [f"{name} {values[number]}" for name, values in self.about.ids.items()]
                raise InputError(f"Case {number + 1} ({', '.join(ids) or 'from 1'}) {problem}")

    def as_it_is(self) -> Dataset:
        """The cases as a dataset, whether or not they can be classified."""
        X = self.X
        if isinstance(X, np.ndarray) or len({case.shape[1] for case in X}) == 1:
            X = np.ascontiguousarray(X)
        else:
            X = [case.copy() for case in X]
        y = np.full(len(X), "") if self.about.y is None else self.about.y
        if y.dtype.kind == "f" and (y % 1 != 0).any():  # classifiers take fractions for targets
            y = y.astype(str)
        ids = self.about.names
        if self.places is not None:
            ids = np.char.add(
                np.char.add(self.places.recording, "@"), self.places.start.astype(str)
            )
        return Dataset(
            X,
            y,
            self.about.groups,
            self.about.is_test,
            self.name,
            tuple(dict.fromkeys([*self.notes, *_lookalike_labels(y)])),
            channels=self.channels,
            rate=self.schema.rate if self.schema else None,
            ids=ids,
            places=self.places,
            schema=self.schema.to_dict() if self.schema else None,
        )

    def to_dataset(self) -> Dataset:
        """The cases as a dataset, if they have classes to tell apart."""
        data = self.as_it_is()
        notes = check_classes(data)
        return replace(data, notes=(*data.notes, *notes))

    def with_test(self, test: "Reading") -> "Reading":
        """These cases for training, and after them some for testing."""
        ours, theirs = self.about, test.about
        if ours.is_test is not None or theirs.is_test is not None:
            raise not_applicable("test", "the data already says which cases are for testing")
        n_train, n_test = len(self.X), len(test.X)
        is_test = np.arange(n_train + n_test) >= n_train
        about = About({"id": _joined_names(ours.names, theirs.names)}, is_test=is_test)
        if ours.y is not None and theirs.y is not None:
            about.y = np.concatenate([ours.y, theirs.y])
        if ours.groups is not None:
            strangers = np.array([f"test case {i + 1}" for i in range(n_test)])
            given = strangers if theirs.groups is None else theirs.groups
            about.groups = np.concatenate([ours.groups, given])
        places = None
        if (one := self.places) is not None and (other := test.places) is not None:
            places = Places(
                _joined_names(one.recording, other.recording),
                np.concatenate([one.start, other.start]),
                np.concatenate([one.stop, other.stop]),
            )
        X = [*self.X, *test.with_channels(self.channels, len(self.X[0]), "training").X]
        notes = [*self.notes, *(f"Test file: {n}" for n in test.notes if n not in self.notes)]
        return replace(self, X=X, about=about, places=places, notes=notes)

    def with_channels(self, names: tuple[str, ...], count: int, whose: str) -> "Reading":
        """These cases with the channels of others: matched by name, where both have names."""
        if names and self.channels and max(count, len(self.channels)) > 1:
            found = [find_name(name, self.channels) for name in names]
            if None in found or len(set(found)) < len(found):
                raise InputError(
                    f"The {whose} channels are {listing(names)}, but these are "
                    f"{listing(self.channels)}. Give both the same."
                )
            order = [self.channels.index(str(name)) for name in found]
            if order == list(range(len(self.channels))):
                return replace(self, channels=names)
            X = self.X[:, order] if isinstance(self.X, np.ndarray) else [c[order] for c in self.X]
            return replace(self, X=X, channels=names)
        if count != len(self.X[0]):
            raise InputError(
                f"The {whose} cases have {count} channels, but these {len(self.X[0])}."
            )
        return replace(self, channels=names)


def check_classes(data: Dataset) -> list[str]:
    """Refuse labels that cannot be learnt or tested, and note what is odd about a given split."""
    classes = np.unique(data.y if data.is_test is None else data.y[~data.is_test])
    if len(classes) < 2:
        raise InputError(
            f"There is only one class to train on, {listing(classes)}. "
            "Classification needs at least two."
        )
    if data.is_test is None:
        return []
    unseen = np.setdiff1d(data.y[data.is_test], classes)
    if np.isin(data.y[data.is_test], unseen).all():
        raise InputError(
            f"The test labels ({listing(unseen)}) and the training labels "
            f"({listing(classes)}) have none in common. Spell them alike."
        )
    return [f"Only test cases have the labels {listing(unseen)}."] if len(unseen) else []


def _joined_names(train: np.ndarray | None, test: np.ndarray | None) -> np.ndarray:
    """Two files may both have a line 1, or a recording of one subject."""
    assert train is not None and test is not None
    clash = np.isin(test, train).any()
    return np.concatenate([train, np.char.add("test/", test) if clash else test])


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
        number = pd.to_numeric(word, errors="coerce") if is_number(word) else word
        spellings[number].append(label)
    return [
        f"The labels {listing(labels)} differ only in case or spelling, and are separate classes."
        for labels in spellings.values()
        if len(labels) > 1
    ]
