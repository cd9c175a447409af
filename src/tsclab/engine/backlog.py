"""Cut the work that a store still lacks into tasks."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tsclab.engine.costs import MOST_SHARED_BYTES, forecast, view_bytes
from tsclab.engine.plan import Plan, skip_reason
from tsclab.engine.work import Describe, Fit, MeasureMemory, Task, facts_key
from tsclab.results.records import metrics_key
from tsclab.results.run import Run
from tsclab.results.scoring import memory_targets
from tsclab.results.store import Store
from tsclab.study.dataset_spec import DatasetSpec
from tsclab.study.models import ModelGrid, Setting

_LEAST_TASK_SECONDS = 1.0
_TASKS_TO_BALANCE = 4
"""With this many training sets for each worker, none needs to be divided to keep all busy."""


class Backlog:
    """What a plan needs that a store does not hold; without a store, all of it."""

    def __init__(self, plan: Plan, store: Store | None = None) -> None:
        self._plan, self._evaluation = plan, plan.study.evaluation
        self._described: set[str] = set()
        self._measured: set[tuple[str, str]] = set()
        self._finished: dict[tuple[str, str, bool], int] = defaultdict(int)  # a bit per fold
        if store is not None:
            self._note_finished(store)

    def _note_finished(self, store: Store) -> None:
        self._described = {
            record["data_key"]
            for _, record in store.records("datasets")
            if record.get("facts_key") == facts_key()
        }
        self._measured = {(r["data_key"], r["setting_key"]) for _, r in store.records("memory")}
        train_scores = self._evaluation.train_scores
        for _, fit in store.fits(train_scores):
            # Other metrics are computed afresh from the stored predictions, but not those.
            if not train_scores or fit.get("metrics_key") == metrics_key():
                for validated in {False, "validation_accuracy" in fit}:
                    key = fit["data_key"], fit["setting_key"], validated
                    self._finished[key] |= 1 << fit["fold"]

    def started_settings(self) -> set[str]:
        """The keys of the settings that have a result on some dataset of the plan."""
        datasets = {dataset.key for dataset in self._plan.datasets}
        return {setting for dataset, setting, _ in self._finished if dataset in datasets}

    def tasks(self, n_workers: int = 1) -> Iterator[Task]:
        """A training set at a time, its longest tasks first.

        Training sets come in random order, which no result depends on. An unfinished run then
        covers the whole design, and a model is not given up for failing in one corner of it.
        """
        by_training: dict[str, list[DatasetSpec]] = defaultdict(list)
        for dataset in self._plan.datasets:
            by_training[dataset.training_key].append(dataset)
        n_idle = n_workers - 1 if len(by_training) < _TASKS_TO_BALANCE * n_workers else 0
        yield from self._foreseeable_measurements()
        for datasets in random.sample(list(by_training.values()), len(by_training)):
            yield from (Describe(d) for d in datasets if d.key not in self._described)
            fits = [fit for model in self._plan.models for fit in self._missing(datasets, model)]
            tasks = [task for fit in _with_members(fits) for task in self._cut(fit, n_idle)]
            yield from sorted(tasks, key=lambda task: -task.seconds)

    def measurements(self, run: Run) -> list[MeasureMemory]:
        """A measurement of memory for each model that has results and lacks one."""
        if not self._evaluation.measure_memory:
            return []
        datasets = {dataset.name: dataset for dataset in self._plan.datasets}
        models = {model.name: model for model in self._plan.models}
        done = {*run.memory["model"], *run.failures.loc[run.failures["fold"].isna(), "model"]}
        tasks = []
        for target in memory_targets(run.scores, run.datasets).itertuples():
            if target.model not in done:
                model = models[target.model]
                setting = tuple(s for s in model.settings if s.label == target.setting)[:1]
                tasks.append(
                    MeasureMemory(datasets[target.dataset], replace(model, settings=setting))
                )
        return tasks

    def _foreseeable_measurements(self) -> Iterator[MeasureMemory]:
        """With one dataset and one setting there is nothing to wait for."""
        if not self._evaluation.measure_memory or len(self._plan.datasets) != 1:
            return
        [dataset] = self._plan.datasets
        for model in self._plan.models:
            wanted = model.built_in and len(model.settings) == 1 and dataset.is_for(model.name)
            wanted = wanted and not skip_reason(model, dataset, self._evaluation)
            if wanted and (dataset.key, model.settings[0].key) not in self._measured:
                yield MeasureMemory(dataset, model)

    def _missing(self, datasets: list[DatasetSpec], model: ModelGrid) -> Iterator[Fit]:
        """A task for each set of settings and test views that lack the same folds."""
        datasets = [dataset for dataset in datasets if dataset.is_for(model.name)]
        if not datasets or skip_reason(model, first := datasets[0], self._evaluation):
            return
        chooses = self._evaluation.selection == "validation"
        needed = chooses and len(model.settings) > 1
        # Fresh validation cases cost only a prediction, and let the grid grow later for free.
        validate = needed or (chooses and first.source.generated)
        together: dict[tuple[tuple[int, ...], object], list[Setting]] = defaultdict(list)
        for setting in model.settings:
            finished = tuple(self._finished.get((d.key, setting.key, needed), 0) for d in datasets)
            sharing = setting.estimator.random_state if model.built_in else setting.key
            together[finished, sharing].append(setting)
        for (finished, _), settings in together.items():
            part = model if len(together) == 1 else replace(model, settings=tuple(settings))
            for done in dict.fromkeys(finished):
                views = tuple(d for d, bits in zip(datasets, finished, strict=True) if bits == done)
                folds = tuple(f for f in range(first.folding.n_folds) if not done >> f & 1)
                for some in _fitting_in_memory(views) if folds else ():
                    yield Fit(some, part, folds, validate, 0.0)

    def _cut(self, fit: Fit, n_idle: int) -> list[Fit]:
        """Divide the folds. Each task repeats the first stage, unless workers can share that."""
        cost = forecast(fit.model, fit.dataset, self._evaluation.repeats)
        views = (dataset.corruptions for dataset in fit.datasets if dataset.corruptions.test_only)
        n_views = sum(view.share_kept("test") for view in views)
        per_view = cost.view_seconds / fit.dataset.folding.n_folds
        rest = (cost.fit_seconds * fit.n_rounds + n_views * per_view) * len(fit.folds)
        is_slow = cost.prepare_seconds > _LEAST_TASK_SECONDS
        if n_idle and is_slow and fit.model.joins and cost.prepared_bytes < MOST_SHARED_BYTES:
            wanted = math.ceil(cost.prepare_seconds / _LEAST_TASK_SECONDS)
            n_parts = min(wanted, _TASKS_TO_BALANCE * (n_idle + 1), fit.dataset.shape[0] // 4)
            return [replace(fit, seconds=cost.prepare_seconds + rest, n_parts=n_parts)]
        n_tasks = len(fit.folds)
        if fit.model.built_in:
            least = max((20, 2)[n_idle > 0] * cost.prepare_seconds, _LEAST_TASK_SECONDS)
            n_tasks = max(math.floor(rest / least), 1)
        tasks = replace(fit, seconds=rest).by_folds(n_tasks)
        return [replace(task, seconds=task.seconds + cost.prepare_seconds) for task in tasks]


def _fitting_in_memory(views: tuple[DatasetSpec, ...]) -> Iterator[tuple[DatasetSpec, ...]]:
    """Runs of test views that one task may hold together."""
    start, held = 0, 0.0
    for stop, view in enumerate(views):
        held += view_bytes(view)
        if held > MOST_SHARED_BYTES and stop > start:
            yield views[start:stop]
            start, held = stop, view_bytes(view)
    yield views[start:]


def _with_members(fits: list[Fit]) -> list[Fit]:
    """Move each setting that another model combines into that model's task for the same folds."""
    hosts = [fit for fit in fits if fit.model.members]
    guests: dict[Fit, list[ModelGrid]] = defaultdict(list)
    others = []
    for fit in (fit for fit in fits if not fit.model.members):
        model, scope = fit.model, (fit.datasets, fit.folds, fit.validate)
        for host in hosts:
            if (host.datasets, host.folds, host.validate) == scope:
                shared = tuple(s for s in model.settings if s.key in host.model.members)
                if shared:
                    guests[host].append(replace(model, settings=shared))
                    rest = tuple(s for s in model.settings if s not in shared)
                    model = replace(model, settings=rest)
        if model.settings:
            others.append(replace(fit, model=model))
    return [replace(host, members=tuple(guests[host])) for host in hosts] + others
