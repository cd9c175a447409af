"""The data that a study reads, as sources with their folds."""

import pickle
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from tsclab.code import module_key
from tsclab.data.corruptions import Corruptions
from tsclab.data.corruptions.base import Outline
from tsclab.data.dataset import Dataset
from tsclab.data.files import load, overview
from tsclab.data.files.options import NONE, PATH_OPTIONS, READ_OPTIONS
from tsclab.data.files.sources.finding import names_file
from tsclab.data.files.sources.paths import is_pattern
from tsclab.errors import InputError
from tsclab.evaluation.splits import Split, link_cases, make_folds, split_warnings
from tsclab.hashing import digest
from tsclab.study.dataset_spec import Folding
from tsclab.study.grid import label
from tsclab.study.spec import Study

READING_KEYS = ("file", "dataset", *READ_OPTIONS)
READING_FACTORS = ("window", "step", "rate")
"""The reading options that are factors: they make other cases of the same recordings."""

_MOST_NAMED = 6


@dataclass(frozen=True)
class FileSource:
    """A `Source` whose cases were read, from a file or from the user's arrays."""

    name: str
    key: str
    sample: str
    shape: tuple[int, int, int]
    outline: Outline
    factors: dict[str, Any] = field(default_factory=dict)

    generated = False
    modules = ()

    def load(self, file: bytes) -> Dataset:
        return pickle.loads(file)

    def fresh_cases(self, n_cases: int) -> None:
        return None

    def facts(self, corruptions: object) -> dict[str, float]:
        return {}


class Remarks(NamedTuple):
    """What a source holds, what was decided about it, and what makes its scores doubtful."""

    overviews: list[str]
    notes: list[str]
    warnings: list[str]


class Files:
    """Reads and splits each of a study's files once. `data` and `remarks` go by source key."""

    def __init__(self, study: Study) -> None:
        self.data: dict[str, Dataset] = {}
        self.remarks: dict[str, Remarks] = {}
        self.code_key = cache(module_key)
        self._study = study
        self._sources: dict[str, FileSource] = {}
        self._names: dict[str, str] = {}
        self._problems: set[str] = set()
        self._samples: dict[object, str] = {}
        self._foldings: dict[tuple[object, ...], Folding] = {}

    def source(
        self, reading: dict[str, Any], data: Dataset | None = None, name: str | None = None
    ) -> FileSource:
        """The source that a block's `file` and reading options, or its `dataset`, stand for.

        A caller that has read it already passes its `data`, and an archive its `name` for it.
        """
        request = digest({k: id(v) if k == "dataset" else str(v) for k, v in reading.items()})
        if request not in self._sources:
            data = data or _read(reading, self._study.folder)
            series = _checksum(data)
            key = content_key(data, series)
            self._problems |= {key} if name else set()
            if key not in self.data:
                self._admit(key, data, self._name(name or data.name, key, reading))
            path = (self._study.folder / str(reading.get("file", key))).resolve()
            # The archives hold some series several times, as problems with other labels.
            marks = [path, _labelled_cases_key(data), *[series] * (data.is_test is None)]
            sample = next(filter(None, map(self._samples.get, marks)), key)
            self._samples |= dict.fromkeys(marks, sample)
            outline = Outline.of(data.shape[1], data.class_counts, data.channels)
            if data.subjects is not None:
                outline = outline._replace(n_subjects=len(np.unique(data.subjects)))
            self._sources[request] = FileSource(
                self.data[key].name, key, sample, data.shape, outline
            )
        return self._sources[request]

    def folding(
        self,
        source: FileSource,
        corruptions: Corruptions,
        outline: Outline,
        seed: int,
        resample: int | None = None,
    ) -> Folding:
        """The folds of one replicate or resample, over the classes that the corruptions leave."""
        key = source.key, seed, resample, *outline.class_counts
        if key not in self._foldings:
            whole, remarks = self.data[source.key], self.remarks[source.key]
            if resample is not None:
                _check_resampling(whole, self._study.evaluation.protocol)
            folding = self._fold(corruptions.select(whole), seed, resample or 0, remarks)
            if folding.resample is not None:
                _note_leaks(whole, folding.resample, source.key in self._problems, remarks)
            self._foldings[key] = folding
        return self._foldings[key]

    def remarks_on(self, keys: Collection[str]) -> Remarks:
        """The remarks on some sources. One that holds for several is made once, and names them."""
        found = [(self.data[k].name, remarks) for k, remarks in self.remarks.items() if k in keys]
        return Remarks(
            list(dict.fromkeys(each for _, remarks in found for each in remarks.overviews)),
            _merged([(name, remarks.notes) for name, remarks in found]),
            _merged([(name, remarks.warnings) for name, remarks in found]),
        )

    def _name(self, name: str, key: str, reading: dict[str, Any]) -> str:
        """A name for each file, which all its windows share."""
        others = {k: str(v) for k, v in reading.items() if k not in (*READING_FACTORS, "dataset")}
        origin = digest(others) if others else key
        if origin not in self._names:
            is_taken = name in self._names.values()
            self._names[origin] = f"{name} ({len(self._names) + 1})" if is_taken else name
        return self._names[origin]

    def _admit(self, key: str, data: Dataset, name: str) -> None:
        data = replace(data, name=name)
        self.remarks[key] = remarks = Remarks([overview(data)], [], [])
        self.data[key] = data = link_cases(data)
        remarks.notes.extend(f"{data.name}: {note}" for note in data.notes)
        if np.ptp(data.lengths):
            policy = {"pad": "padded with their mean", "stretch": "stretched"}
            remarks.notes.append(
                f"{data.name}: series are {policy[self._study.evaluation.unequal_lengths]} "
                "to the length of the longest training series, for models that need one length."
            )

    def _fold(self, data: Dataset, seed: int, resample: int, remarks: Remarks) -> Folding:
        evaluation, n_cases = self._study.evaluation, len(data.y)
        keeps_split = data.is_test is not None and evaluation.protocol == "auto"
        if evaluation.repeats > 1 and (keeps_split or evaluation.protocol == "leave-one-out"):
            raise InputError(
                f"repeats = {evaluation.repeats} would repeat the very same folds of {data.name}. "
                'Leave it out, or give protocol = "kfold".'
                + " To split its cases afresh, give its block resamples."
                * keeps_split
            )
        rule = evaluation.protocol, evaluation.folds, evaluation.repeats
        splits = make_folds(data, *rule, seed, resample)
        codes, lengths = np.unique(data.y, return_inverse=True)[1], data.lengths
        trains = (split.train(n_cases) for split in splits)
        longest = [lengths[rows].max() for rows in trains if len(rows) and np.ptp(codes[rows])]
        if not splits or len(longest) < len(splits):
            raise InputError(
                f"{data.name} cannot be split so that every fold trains on two classes. It has "
                f"{label(data.class_counts)} cases, and a subject's cases, copies and windows "
                "that overlap stay together."
            )
        rare = _rare_classes(data, splits, evaluation.folds)
        remarks.notes.extend(f"{data.name}: {note}" for note in rare)
        tested = np.concatenate([split.test for split in splits])
        chance = float(np.bincount(codes[tested]).max() / len(tested))
        sizes = len(splits), len(np.unique(tested)), chance, min(longest), max(longest)
        if keeps_split:
            return Folding(None, *sizes, resample)
        remarks.warnings.extend(f"{data.name}: {each}" for each in split_warnings(data, splits))
        return Folding(splits, *sizes)


def _merged(by_source: list[tuple[str, list[str]]]) -> list[str]:
    """Each text once, after the names of the sources that it was said of."""
    sources: dict[str, dict[str, None]] = defaultdict(dict)
    for name, lines in by_source:
        for line in lines:
            text = line.removeprefix(f"{name}: ")
            sources[text] |= {} if text == line else {name: None}
    merged = []
    for text, said_of in sources.items():
        names = list(said_of)
        more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
        merged.append(f"{', '.join(names[:_MOST_NAMED])}{more}: {text}" if names else text)
    return merged


def _check_resampling(data: Dataset, protocol: str) -> None:
    if data.is_test is None:
        raise InputError(f"{data.name} has no split to resample. For fresh folds, give replicates.")
    if protocol != "auto":
        raise InputError(
            f'resamples redraws the given split, which protocol = "{protocol}" does not use. '
            "Leave out one of them."
        )
    if data.groups is not None or data.places is not None:
        raise InputError(
            f"A resample of {data.name} would train and test on one subject or recording. To keep "
            'them apart, give replicates with protocol = "holdout" or "kfold".'
        )


def _note_leaks(data: Dataset, resample: int, is_problem: bool, remarks: Remarks) -> None:
    """Warn where a given split or its resamples leak. An archive's problems share one warning."""
    assert data.is_test is not None
    leaks = split_warnings(data, [Split(np.flatnonzero(data.is_test))])
    (remarks.notes if is_problem else remarks.warnings).extend(f"{data.name}: {x}" for x in leaks)
    if is_problem if leaks else resample and data.links is not None:
        remarks.warnings.append(
            f"{data.name}: some test cases may share points or a subject with a training case, "
            "which can flatter every model's score."
        )


def content_key(data: Dataset, checksum: str | None = None) -> str:
    """A key for what was read, whatever the file's name, format or date."""
    columns = [data.y, data.groups, data.is_test, data.lengths]
    columns += vars(data.places).values() if data.places is not None else []
    texts = [None if column is None else list(map(str, column)) for column in columns]
    return digest(checksum or _checksum(data), texts, data.channels, data.rate)


def _labelled_cases_key(data: Dataset) -> str:
    """A key for the series with their labels, in whatever order and split."""
    sums = (crc32(np.ascontiguousarray(series, dtype=np.float64).data) for series in data.X)
    return digest(sorted(zip(sums, map(str, data.y), strict=True)))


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
    for key, value in options.items():
        is_path = key in PATH_OPTIONS or (key == "group" and names_file(str(value)))
        if is_path and isinstance(value, str | Path) and str(value).lower() != NONE:
            options[key] = folder / Path(value).expanduser()
    name = Path(str(reading["file"])).expanduser()
    is_bare = not name.suffix and len(name.parts) == 1 and not is_pattern(str(name))
    return load(name if is_bare and not (folder / name).exists() else folder / name, **options)


def _rare_classes(data: Dataset, splits: list[Split], folds: int) -> Iterator[str]:
    for name, count in data.class_counts.items():
        if count < min(folds, max(len(splits), 2)):
            yield (
                f"class {name!r} has only {count} case{'s' * (count > 1)}, "
                "so some folds test or train on none."
            )
