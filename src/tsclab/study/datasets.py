"""A study's `[[data]]` blocks, expanded into problems and checked before anything runs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from tsclab.code import module_key
from tsclab.data.corruptions import Corruptions
from tsclab.data.dataset import Dataset
from tsclab.data.files import load, overview
from tsclab.data.recipe import Recipe
from tsclab.errors import InputError, unknown
from tsclab.evaluation.splits import group_twins, make_folds
from tsclab.hashing import digest
from tsclab.study.grid import combinations, label
from tsclab.study.problem import Loaded, Problem
from tsclab.study.spec import Study

SOURCES = ("generator", "file", "dataset")
READ_OPTIONS = ("test", "label", "group", "id", "time", "sheet")


def replicates_of(block: dict[str, Any]) -> int:
    """The number of independent draws that a block asks for."""
    count = block.get("replicates", 1)
    if isinstance(count, bool) or not isinstance(count, int) or count < 1:
        raise InputError(f"replicates = {count!r} is not valid: give a whole number from 1.")
    return count


def read_block(choice: dict[str, Any], folder: Path) -> Dataset:
    """The data that a block's `file` and reading options, or its `dataset`, stand for."""
    if "dataset" in choice:
        if not isinstance(choice["dataset"], Dataset):
            raise InputError("dataset takes a tsclab.Dataset. For a path, write file.")
        return choice["dataset"]
    options = {key: choice[key] for key in READ_OPTIONS if key in choice}
    if "test" in options:
        options["test"] = folder / str(options["test"])
    name = str(choice["file"])
    is_path = Path(name).suffix or (folder / name).is_file()
    return load(folder / name if is_path else name, **options)


@dataclass
class Expansion:
    """The problems of a study, with the data that was read for them.

    `code_key` stands for the code that turns a problem into results.
    """

    study: Study
    code_key: str
    problems: dict[str, Problem] = field(default_factory=dict)
    files: dict[str, Dataset] = field(default_factory=dict)
    overviews: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._read: dict[str, tuple[str, Dataset]] = {}
        self._origins: dict[tuple[str, int], Loaded] = {}
        self._generator_keys: dict[str, str] = {}
        self._names: Counter[str] = Counter()
        plan = self.study.evaluation
        self._split = (plan.protocol, plan.folds, plan.repeats)
        self._salt = digest(self.code_key, self._split, plan.unequal_lengths)
        for number, block in enumerate(self.study.data, 1):
            try:
                for problem in self._expand(block):
                    self._add(problem)
            except InputError as error:
                raise InputError(f"data block {number}: {error}") from error.__cause__

    def _add(self, problem: Problem) -> None:
        """Keep a problem once, however many blocks hold it, under a name of its own."""
        if problem.key not in self.problems:
            self._names[problem.name] += 1
            if (count := self._names[problem.name]) > 1:
                problem = replace(problem, name=f"{problem.name} ({count})")
            self.problems[problem.key] = problem

    def _expand(self, block: dict[str, Any]) -> Iterator[Problem]:
        if sum(source in block for source in SOURCES) != 1:
            raise InputError(f"give either generator or file. Found: {', '.join(block) or 'none'}.")
        make = self._generated if "generator" in block else self._loaded
        for choice in combinations({k: v for k, v in block.items() if k != "replicates"}):
            for replicate in range(replicates_of(block)):
                yield make(choice, replicate)

    def _generated(self, choice: dict[str, Any], replicate: int) -> Problem:
        generator = str(choice["generator"])
        generator = generator if ":" in generator else generator.lower()
        written = {key: value for key, value in choice.items() if key != "generator"}
        recipe = Recipe.build(generator, written, self.study.seed, replicate)
        name = _name(generator, written, replicate)
        shape, counts = recipe.shape, recipe.class_counts
        if shape is None or counts is None:
            drawn = recipe.draw()
            shape, counts = drawn.shape, tuple(drawn.class_counts.values())
        protocol, folds, repeats = self._split
        if min(counts) < (2 if protocol == "leave-one-out" else folds):
            raise InputError(
                f"{name} has a class of {min(counts)} cases, too few for folds = {folds}. "
                "Give more cases, fewer classes, less imbalance or fewer folds."
            )
        if ":" in generator and generator not in self._generator_keys:
            self._generator_keys[generator] = module_key(generator.partition(":")[0])
        n_folds = {"leave-one-out": shape[0], "holdout": repeats}.get(protocol, folds * repeats)
        return Problem(
            name=name,
            key=digest(recipe.identity, self._generator_keys.get(generator), self._salt),
            source=generator,
            written=written,
            replicate=replicate,
            seed=self.study.seed + replicate,
            origin=recipe,
            corruptions=recipe.corruptions,
            shape=(shape[0], shape[1], recipe.corruptions.length_after(shape[2])),
            class_counts=counts,
            n_folds=n_folds,
            n_tested=-(-shape[0] // folds) if protocol == "holdout" else shape[0],
        )

    def _loaded(self, choice: dict[str, Any], replicate: int) -> Problem:
        reading = {key: choice[key] for key in (*SOURCES, *READ_OPTIONS) if key in choice}
        written = {key: value for key, value in choice.items() if key not in reading}
        for key in written.keys() - Corruptions.model_fields.keys():
            raise unknown("key", key, [*READ_OPTIONS, "replicates", *Corruptions.model_fields])
        corruptions = Corruptions.build(written)
        content, data = self._read_once(reading)
        seed = self.study.seed + replicate
        if (content, seed) not in self._origins:
            self._origins[content, seed] = self._split_file(content, data, seed)
        origin = self._origins[content, seed]
        n_cases, n_channels, length = data.shape
        return Problem(
            name=_name(data.name, written, replicate),
            key=digest(content, corruptions.model_dump(exclude_defaults=True), seed, self._salt),
            source=data.name,
            written=written,
            replicate=replicate,
            seed=seed,
            origin=origin,
            corruptions=corruptions,
            shape=(n_cases, n_channels, corruptions.length_after(length)),
            class_counts=tuple(data.class_counts.values()),
            n_folds=len(origin.tests),
            n_tested=len(np.unique(np.concatenate(origin.tests))),
        )

    def _read_once(self, reading: dict[str, Any]) -> tuple[str, Dataset]:
        request = digest({k: id(v) if k == "dataset" else str(v) for k, v in reading.items()})
        if request not in self._read:
            data = read_block(reading, self.study.folder)
            content = content_key(data)
            if content not in self.files:
                self._admit(content, data)
            self._read[request] = content, self.files[content]
        return self._read[request]

    def _admit(self, content: str, data: Dataset) -> None:
        if any(other.name == data.name for other in self.files.values()):
            data = replace(data, name=f"{data.name} ({len(self.files) + 1})")
        self.overviews.append(overview(data))
        self.files[content] = data = group_twins(data)
        self.notes += [f"{data.name}: {note}" for note in data.notes]
        if np.ptp(data.lengths):
            policy = {"pad": "padded with their mean", "stretch": "stretched"}
            self.notes.append(
                f"{data.name}: series are {policy[self.study.evaluation.unequal_lengths]} "
                "to the length of the longest training series."
            )

    def _split_file(self, content: str, data: Dataset, seed: int) -> Loaded:
        tests = make_folds(data, *self._split, seed)
        if not tests or any(len(np.unique(np.delete(data.y, test))) < 2 for test in tests):
            raise InputError(
                f"{data.name} cannot be split so that every fold trains on two classes. It has "
                f"{label(data.class_counts)} cases, and a subject's cases or identical series "
                "stay together."
            )
        self.notes += [
            note
            for note in _split_notes(data, tests, self.study.evaluation.folds)
            if note not in self.notes
        ]
        shortest = min(np.delete(data.lengths, test).max() for test in tests)
        tested = np.unique(data.y[np.concatenate(tests)], return_counts=True)[1]
        return Loaded(content, tests, int(shortest), float(tested.max() / tested.sum()))


def content_key(data: Dataset) -> str:
    """A key for what was read, whatever the file's name, format or date."""
    checksum = sha256()
    for series in data.X:
        checksum.update(np.ascontiguousarray(series, dtype=np.float64).data)
    columns = [data.y, data.groups, data.is_test, data.lengths]
    texts = [None if column is None else list(map(str, column)) for column in columns]
    return digest(checksum.hexdigest(), texts)


def _split_notes(data: Dataset, tests: list[np.ndarray], folds: int) -> Iterator[str]:
    for name, count in data.class_counts.items():
        if count < min(folds, max(len(tests), 2)):
            yield (
                f"{data.name}: class {name!r} has only {count} case{'s' * (count > 1)}, "
                "so some folds test or train on none."
            )
    groups = data.groups
    if (
        groups is not None
        and (shared := np.isin(groups[tests[0]], np.delete(groups, tests[0]))).any()
    ):
        yield (
            f"{data.name}: {shared.sum()} of the given test cases share a subject or an identical "
            'series with a training case. protocol = "kfold" keeps them apart.'
        )


def _name(source: str, written: dict[str, Any], replicate: int) -> str:
    return f"{source} {label(written | ({'replicate': replicate} if replicate else {}))}".strip()
