"""The data that a study reads, as sources with their folds."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from tsclab.data.dataset import Dataset
from tsclab.data.files import load, overview
from tsclab.data.files.options import READ_OPTIONS
from tsclab.errors import InputError
from tsclab.evaluation.splits import Split, link_cases, make_folds, split_warnings
from tsclab.hashing import digest
from tsclab.study.dataset_spec import Folding
from tsclab.study.grid import label
from tsclab.study.spec import Study

READING_KEYS = ("file", "dataset", *READ_OPTIONS)


@dataclass(frozen=True)
class FileSource:
    """A `Source` whose cases were read, from a file or from the user's arrays."""

    name: str
    key: str
    sample: str
    shape: tuple[int, int, int]
    class_counts: tuple[int, ...]
    factors: dict[str, Any] = field(default_factory=dict)

    generated = False
    modules = ()

    def load(self, file: bytes) -> Dataset:
        return pickle.loads(file)

    def fresh_cases(self, n_cases: int) -> None:
        return None

    def facts(self, corruptions: object) -> dict[str, float]:
        return {}


class Files:
    """Reads and splits each of a study's files once. `data` holds them by their source's key."""

    def __init__(self, study: Study) -> None:
        self.data: dict[str, Dataset] = {}
        self.overviews: list[str] = []
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self._study = study
        self._sources: dict[str, FileSource] = {}
        self._samples: dict[object, str] = {}
        self._foldings: dict[tuple[str, int], Folding] = {}

    def source(self, reading: dict[str, Any]) -> FileSource:
        """The source that a block's `file` and reading options, or its `dataset`, stand for."""
        request = digest({k: id(v) if k == "dataset" else str(v) for k, v in reading.items()})
        if request not in self._sources:
            data = _read(reading, self._study.folder)
            key, series = content_key(data), _checksum(data)
            if key not in self.data:
                self._admit(key, data)
            path = (self._study.folder / str(reading.get("file", series))).resolve()
            sample = self._samples.get(path) or self._samples.get(series, key)
            self._samples |= {path: sample, series: sample}
            counts = tuple(data.class_counts.values())
            self._sources[request] = FileSource(
                self.data[key].name, key, sample, data.shape, counts
            )
        return self._sources[request]

    def folding(self, source: FileSource, seed: int) -> Folding:
        """The folds of one replicate."""
        if (source.key, seed) not in self._foldings:
            self._foldings[source.key, seed] = self._fold(self.data[source.key], seed)
        return self._foldings[source.key, seed]

    def _admit(self, key: str, data: Dataset) -> None:
        if any(other.name == data.name for other in self.data.values()):
            data = replace(data, name=f"{data.name} ({len(self.data) + 1})")
        self.overviews.append(overview(data))
        self.data[key] = data = link_cases(data)
        self.notes += [f"{data.name}: {note}" for note in data.notes]
        if np.ptp(data.lengths):
            policy = {"pad": "padded with their mean", "stretch": "stretched"}
            self.notes.append(
                f"{data.name}: series are {policy[self._study.evaluation.unequal_lengths]} "
                "to the length of the longest training series."
            )

    def _fold(self, data: Dataset, seed: int) -> Folding:
        evaluation, n_cases = self._study.evaluation, len(data.y)
        splits = make_folds(data, evaluation.protocol, evaluation.folds, evaluation.repeats, seed)
        codes, lengths = np.unique(data.y, return_inverse=True)[1], data.lengths
        trains = (split.train(n_cases) for split in splits)
        longest = [lengths[rows].max() for rows in trains if len(rows) and np.ptp(codes[rows])]
        if not splits or len(longest) < len(splits):
            raise InputError(
                f"{data.name} cannot be split so that every fold trains on two classes. It has "
                f"{label(data.class_counts)} cases, and a subject's cases or identical series "
                "stay together."
            )
        self.notes += [f"{data.name}: {n}" for n in _rare_classes(data, splits, evaluation.folds)]
        self.warnings += [f"{data.name}: {warning}" for warning in split_warnings(data, splits)]
        tested = np.concatenate([split.test for split in splits])
        chance = float(np.bincount(codes[tested]).max() / len(tested))
        return Folding(
            splits, len(splits), len(np.unique(tested)), chance, min(longest), max(longest)
        )


def content_key(data: Dataset) -> str:
    """A key for what was read, whatever the file's name, format or date."""
    columns = [data.y, data.groups, data.is_test, data.lengths]
    columns += vars(data.places).values() if data.places is not None else []
    texts = [None if column is None else list(map(str, column)) for column in columns]
    return digest(_checksum(data), texts)


def _checksum(data: Dataset) -> str:
    checksum = sha256()
    for series in data.X:
        checksum.update(np.ascontiguousarray(series, dtype=np.float64).data)
    return checksum.hexdigest()


def _read(reading: dict[str, Any], folder: Path) -> Dataset:
    options = {key: reading[key] for key in READ_OPTIONS if key in reading}
    if "dataset" in reading:
        if not isinstance(reading["dataset"], Dataset):
            raise InputError("dataset takes a tsclab.Dataset. For a path, write file.")
        if options:
            raise InputError(f"{', '.join(options)}: a dataset has been read already.")
        return reading["dataset"]
    if "test" in options:
        options["test"] = folder / str(options["test"])
    name = str(reading["file"])
    is_path = Path(name).suffix or (folder / name).is_file()
    return load(folder / name if is_path else name, **options)


def _rare_classes(data: Dataset, splits: list[Split], folds: int) -> Iterator[str]:
    for name, count in data.class_counts.items():
        if count < min(folds, max(len(splits), 2)):
            yield (
                f"class {name!r} has only {count} case{'s' * (count > 1)}, "
                "so some folds test or train on none."
            )
