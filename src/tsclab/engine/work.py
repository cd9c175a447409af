"""The three kinds of task, and the one function that performs them on every backend."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np

from tsclab.data.conform import conform
from tsclab.data.dataset import Dataset
from tsclab.data.descriptors import describe
from tsclab.data.recipe import Recipe
from tsclab.engine.cases import Cases
from tsclab.engine.fitting import cross_validate
from tsclab.engine.memory import peak_mib
from tsclab.results.store import Record, Table, encode
from tsclab.study.models import Model
from tsclab.study.problem import Problem
from tsclab.study.spec import Evaluation


@dataclass
class Material:
    """A problem's data, made when first needed. `file` is its pickled `Dataset`, if it has one."""

    problem: Problem
    evaluation: Evaluation
    file: bytes

    @cached_property
    def data(self) -> Dataset:
        origin = self.problem.origin
        return origin.draw() if isinstance(origin, Recipe) else pickle.loads(self.file)

    @cached_property
    def cases(self) -> Cases:
        return Cases.of(self.problem, self.data, self.evaluation)


@dataclass(frozen=True, slots=True)
class Describe:
    """Find a problem's ceiling and descriptors."""

    table: ClassVar[Table] = "datasets"
    problem: Problem

    def records(self, material: Material) -> Iterator[Record]:
        problem = self.problem
        _, tested = problem.corruptions.apply(material.data, problem.seed)
        facts: Record = describe(tested)
        if isinstance(problem.origin, Recipe):
            facts |= problem.origin.descriptors() | {"ceiling": problem.origin.ceiling()}
        yield {"facts": facts}


@dataclass(frozen=True, slots=True)
class Fit:
    """Fit some settings of a model on some folds. `seconds` is a forecast."""

    table: ClassVar[Table] = "fits"
    problem: Problem
    model: Model
    folds: tuple[int, ...]
    validate: bool
    seconds: float

    @property
    def n_fits(self) -> int:
        return len(self.folds) * len(self.model.settings)

    @property
    def runs_inner_folds(self) -> bool:
        return self.validate and not isinstance(self.problem.origin, Recipe)

    def parts(self) -> list["Fit"]:
        """The same work a setting at a time, or failing that a fold at a time."""
        if len(settings := self.model.settings) > 1:
            share = self.seconds / len(settings)
            alone = [replace(self.model, settings=(setting,)) for setting in settings]
            return [replace(self, model=model, seconds=share) for model in alone]
        share = self.seconds / len(self.folds)
        return [replace(self, folds=(fold,), seconds=share) for fold in self.folds]

    def records(self, material: Material) -> Iterator[Record]:
        folds = [material.cases.fold(number, self.validate) for number in self.folds]
        return cross_validate(self.model, material.cases, folds, material.evaluation)


@dataclass(frozen=True, slots=True)
class MeasureMemory:
    """Fit one setting on the first fold's training cases. It needs a fresh process."""

    table: ClassVar[Table] = "memory"
    problem: Problem
    model: Model

    def records(self, material: Material) -> Iterator[Record]:
        cases = material.cases
        rows = cases.fold(0, validate=False).train
        length = int(cases.lengths[rows].max())
        X = conform(cases.series(rows), length, material.evaluation.unequal_lengths)
        y = np.unique(cases.y[rows], return_inverse=True)[1]
        peak = peak_mib(self.model, X, y, self.problem.seed)
        yield {"setting_key": self.model.settings[0].key, "peak_mib": peak}


Task: TypeAlias = Describe | Fit | MeasureMemory

_latest: Material | None = None


def perform(task: Task, evaluation: Evaluation, file: bytes) -> bytes:
    """Do a task, and return its lines for the store. The data is kept for the next task."""
    global _latest
    if _latest is None or (_latest.problem.key, _latest.evaluation) != (
        task.problem.key,
        evaluation,
    ):
        _latest = Material(task.problem, evaluation, file)
    return encode({"data_key": task.problem.key} | record for record in task.records(_latest))
