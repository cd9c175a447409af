"""The kinds of task, and the one function that performs them on every backend."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numba import set_num_threads

from tsclab.code import module_key
from tsclab.data.corruptions import Corruptions
from tsclab.data.dataset import Dataset
from tsclab.data.descriptors import describe
from tsclab.engine.costs import MOST_SHARED_BYTES, view_bytes
from tsclab.engine.fitting import FoldResult, Trainer, cross_validate, rows_used
from tsclab.engine.memory import peak_mib
from tsclab.engine.training_set import TrainingSet, View, take
from tsclab.evaluation.metrics import measure
from tsclab.evaluation.splits import INNER_FOLDS, independent_units
from tsclab.machine import hardware
from tsclab.models.clock import Clock
from tsclab.results.records import DatasetRecord, FitRecord, Log, MemoryRecord, metrics_key
from tsclab.results.store import encode
from tsclab.study.dataset_spec import DatasetSpec
from tsclab.study.models import ModelGrid
from tsclab.study.spec import Evaluation


@cache
def facts_key() -> str:
    """Changes with the code of the ceiling and the descriptors."""
    return module_key("tsclab.data.ceiling", "tsclab.data.descriptors")


class DataCache:
    """What the tasks on one training set share, each part made when it is first needed."""

    def __init__(self, dataset: DatasetSpec, evaluation: Evaluation, file: bytes) -> None:
        self.key, self.evaluation = (dataset.training_key, evaluation), evaluation
        self._dataset, self._file = dataset, file
        self._views: dict[Corruptions, tuple[View, float]] = {}

    @cached_property
    def _selected(self) -> tuple[Dataset, np.ndarray]:
        data, corruptions = self._dataset.source.load(self._file), self._dataset.corruptions
        return corruptions.select(data), corruptions.rows_used(data.y)

    @property
    def clean(self) -> Dataset:
        return self._selected[0]

    @property
    def source_rows(self) -> np.ndarray:
        """Where each case of `clean` is in its source."""
        return self._selected[1]

    @cached_property
    def training(self) -> TrainingSet:
        return TrainingSet.of(self._dataset, self.clean, self.evaluation)

    def view(self, dataset: DatasetSpec) -> View:
        """A test view. The latest are kept, as many as one task may hold."""
        corruptions, views = dataset.corruptions, self._views
        if corruptions not in views:
            room = MOST_SHARED_BYTES - view_bytes(dataset)
            while views and sum(size for _, size in views.values()) > room:
                del views[next(iter(views))]
            views[corruptions] = self.training.test_view(corruptions), view_bytes(dataset)
        return views[corruptions][0]


@dataclass(frozen=True, slots=True)
class Describe:
    """Find a dataset's ceiling and descriptors."""

    log: ClassVar[Log] = "datasets"
    dataset: DatasetSpec

    def perform(self, data: DataCache) -> bytes:
        corruptions = self.dataset.corruptions
        X = data.view(self.dataset).X if corruptions.has_own_series else None
        X = corruptions.series(data.clean.X, self.dataset.seed) if X is None else X
        facts = describe(replace(data.clean, X=X)) | self.dataset.source.facts(corruptions)
        key = self.dataset.key
        return encode([DatasetRecord(data_key=key, facts={**facts}, facts_key=facts_key())])


@dataclass(frozen=True, eq=False, slots=True)
class Fit:
    """Fit some settings of a model on some folds, and test them on `datasets`, which share one
    training set. `seconds` is a forecast.

    With `n_parts`, so many `Prepare` tasks do its first stage, and their results become `parts`.
    `members` are settings of other models that this one combines, and so fits for them.
    """

    log: ClassVar[Log] = "fits"
    datasets: tuple[DatasetSpec, ...]
    model: ModelGrid
    folds: tuple[int, ...]
    validate: bool
    seconds: float
    n_parts: int = 0
    parts: tuple[bytes, ...] = ()
    members: tuple[ModelGrid, ...] = ()

    @property
    def dataset(self) -> DatasetSpec:
        return self.datasets[0]

    @property
    def grid(self) -> ModelGrid:
        """All the settings that it fits."""
        others = [setting for member in self.members for setting in member.settings]
        settings = (*self.model.settings, *others)
        return replace(self.model, settings=settings) if others else self.model

    @property
    def n_fits(self) -> int:
        """One for each dataset, setting and fold."""
        return len(self.datasets) * len(self.grid.settings) * len(self.folds)

    @property
    def n_rounds(self) -> int:
        """How often each setting is trained for one fold."""
        return 1 + INNER_FOLDS * (self.validate and not self.dataset.source.generated)

    def by_folds(self, n_tasks: int) -> list["Fit"]:
        """The same work in so many tasks, or in one per fold."""
        shares = [self.folds[start::n_tasks] for start in range(min(n_tasks, len(self.folds)))]
        each = self.seconds / len(self.folds)
        return [replace(self, folds=share, seconds=each * len(share)) for share in shares]

    def smaller(self) -> list["Fit"]:
        """The same work a model at a time, or else a setting, a fold or a dataset at a time."""
        whole, settings = replace(self, n_parts=0, parts=(), members=()), self.model.settings
        if self.members:
            tasks = [replace(whole, model=model) for model in (self.model, *self.members)]
        elif len(settings) > 1:
            tasks = [replace(whole, model=replace(self.model, settings=(s,))) for s in settings]
        elif len(self.folds) > 1:
            return whole.by_folds(len(self.folds))
        else:
            tasks = [replace(whole, datasets=(dataset,)) for dataset in self.datasets]
        return [replace(task, seconds=self.seconds / len(tasks)) for task in tasks]

    def perform(self, data: DataCache) -> bytes:
        if not self.model.built_in:
            set_num_threads(1)  # not by the environment, which would refuse an explicit n_jobs
        training, parts = data.training, [pickle.loads(part) for part in self.parts]
        folds = [training.fold(number, self.validate) for number in self.folds]
        views = [data.view(dataset) for dataset in self.datasets]
        results = cross_validate(self.grid, training, views, folds, data.evaluation, parts)
        return encode(self._records(results, data))

    def _records(self, results: Iterator[FoldResult], data: DataCache) -> Iterator[dict[str, Any]]:
        training, subjects = data.training, data.training.labels.subjects
        units, settings = independent_units(training.clean, training.splits), self.grid.settings
        for result in results:
            fold, test, prediction = result.fold, result.test, result.prediction
            truth = training.truth[test]
            record = FitRecord(
                data_key=self.datasets[result.view].key,
                setting_key=settings[result.setting].key,
                fold=fold.number,
                fit_seconds=result.fit_seconds,
                predict_seconds=result.predict_seconds,
                classes=training.classes,
                cases=data.source_rows[test].tolist(),
                groups=None if units is None else units[test].tolist(),
                truth=truth.tolist(),
                predicted=prediction.labels.tolist(),
                scores=None if prediction.scores is None else prediction.scores.tolist(),
                kind=prediction.kind,
                metrics_key=metrics_key(),
                hardware=hardware(),
                n_train=len(fold.train),
                n_train_groups=None if subjects is None else len(np.unique(subjects[fold.train])),
                model_bytes=result.model_bytes,
            )
            if prediction.weights:
                record["weights"] = prediction.weights
            own = result.on_training
            on_training = {} if own is None else measure(training.y[fold.train], own)
            yield {
                **record,
                **measure(truth, prediction),
                **{f"validation_{name}": value for name, value in result.validation.items()},
                **{f"train_{name}": value for name, value in on_training.items()},
            }


@dataclass(frozen=True, slots=True)
class Prepare:
    """Do the first stage of a `Fit` on one part of its cases. The result is not for the store."""

    fit: Fit
    part: int

    @property
    def dataset(self) -> DatasetSpec:
        return self.fit.dataset

    def perform(self, data: DataCache) -> bytes:
        training = data.training
        folds = [training.fold(number, validate=False) for number in self.fit.folds]
        trainer = Trainer(self.fit.model, training, training.length(folds[0]), data.evaluation)
        plain = [data.view(d) for d in self.fit.datasets if not d.corruptions.has_own_series]
        rows = np.array_split(rows_used(folds, plain), self.fit.n_parts)[self.part]
        return pickle.dumps(trainer.prepare(rows))


@dataclass(frozen=True, slots=True)
class MeasureMemory:
    """Fit one setting on the first fold's training cases."""

    log: ClassVar[Log] = "memory"
    dataset: DatasetSpec
    model: ModelGrid

    def perform(self, data: DataCache) -> bytes:
        training, policy = data.training, data.evaluation.unequal_lengths
        fold = training.fold(0, validate=False)
        X, length = take(training.X, fold.train), training.length(fold)
        y = np.unique(training.y[fold.train], return_inverse=True)[1]
        peak = peak_mib(self.model, X, y, length, policy, training.seed)
        setting = self.model.settings[0].key
        return encode([MemoryRecord(data_key=self.dataset.key, setting_key=setting, peak_mib=peak)])


Task: TypeAlias = Describe | Fit | Prepare | MeasureMemory

_latest: DataCache | None = None


def perform(batch: list[Task], evaluation: Evaluation, file: bytes) -> list[tuple[bytes, float]]:
    """Do some tasks, and give each one's result and seconds. The data is kept for the next."""
    global _latest
    results = []
    for task in batch:
        if _latest is None or _latest.key != (task.dataset.training_key, evaluation):
            _latest = DataCache(task.dataset, evaluation, file)
        clock = Clock(1)
        with clock.charge():
            result = task.perform(_latest)
        results.append((result, float(clock.seconds[0])))
    return results
