"""A study, expanded and checked: its datasets, its models and the size of the job."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

from tsclab.code import dependencies
from tsclab.data.dataset import Dataset
from tsclab.engine.costs import MOST_SHARED_BYTES, WORKER_BYTES, forecast, view_bytes
from tsclab.errors import InputError
from tsclab.machine import GB, usable_cpus, usable_memory
from tsclab.study.ablation import Variant, variants
from tsclab.study.blocks import replicates_of
from tsclab.study.dataset_spec import DatasetSpec
from tsclab.study.datasets import expand
from tsclab.study.files import Files, Remarks
from tsclab.study.fingerprint import modules_used
from tsclab.study.grid import grid_size, levels
from tsclab.study.imports import modules_beside
from tsclab.study.models import ModelGrid, build_model, grid_of
from tsclab.study.published import PublishedScores, read_published
from tsclab.study.spec import Evaluation, Study

MAX_DATASETS = 200_000
MAX_SETTINGS = 10_000
MAX_FITS = 5_000_000

_FITTING = "tsclab.engine.fitting"


@dataclass(frozen=True)
class Plan:
    """What a study comes to."""

    study: Study
    datasets: list[DatasetSpec]
    models: list[ModelGrid]
    files: Files
    variants: tuple[Variant, ...] = ()
    published: PublishedScores | None = None

    def data(self, dataset: DatasetSpec) -> Dataset | None:
        """The cases that were read for a dataset; None if a worker generates them."""
        return self.files.data.get(dataset.source.key)

    def with_data(self, blocks: list[dict[str, Any]]) -> Self:
        """The same study with other blocks of data. No file is read twice."""
        study = self.study.model_copy(update={"data": blocks})
        return replace(self, study=study, datasets=expand(study, self.files, _FITTING))

    def with_models(self, entries: dict[str, Any]) -> Self:
        """The same study with other models."""
        kept = {m.name: m for m in self.models if entries.get(m.name) is self.study.models[m.name]}
        models = [kept.get(name) or build_model(name, entry) for name, entry in entries.items()]
        return replace(self, study=self.study.model_copy(update={"models": entries}), models=models)

    def remarks(self) -> Remarks:
        """Those on the files. One that only some models meet, cut otherwise than for the others,
        is a side experiment, and its remarks would pass for theirs."""
        for_all = {d.source.sample for d in self.datasets if d.models is None}
        main = (d for d in self.datasets if d.models is None or d.source.sample not in for_all)
        keys = {dataset.source.key for dataset in main}
        return self.files.remarks_on(keys)

    def n_fits(self) -> int:
        """One for each dataset, setting and fold."""
        return sum(
            len(model.settings) * dataset.folding.n_folds
            for model in self.models
            for dataset in self.datasets
            if dataset.is_for(model.name)
        )

    def check_memory(self, local: bool) -> None:
        """Refuse a fit that passes the study's limit or, if it runs here, this machine's."""
        limit = (self.study.evaluation.memory_limit_gb or math.inf) * GB
        limit = min(limit, max(usable_memory() - WORKER_BYTES, 0)) if local else limit
        for need, model, dataset in self._needs:
            if need > limit:
                raise InputError(
                    f"{model.name} needs about {need / GB:,.1f} GB for {dataset.name}, and a "
                    f"worker may use {limit / GB:,.1f} GB. It gets {dataset.shape[0]:,} series, "
                    f"each brought to the {dataset.folding.longest:,} points of the longest. Use "
                    "fewer cases or shorter series, or leave the model out."
                )

    def most_workers(self) -> int:
        """A worker per core, or as many as memory has room for."""
        views = sum(map(view_bytes, self.datasets))
        need = max((need for need, *_ in self._needs), default=0) + min(views, MOST_SHARED_BYTES)
        return max(min(usable_cpus(), int(usable_memory() // (WORKER_BYTES + need))), 1)

    @cached_property
    def _needs(self) -> list[tuple[float, ModelGrid, DatasetSpec]]:
        """The bytes that each model needs on each size of dataset."""
        sizes = {
            (d.shape, d.folding[1:], d.corruptions.share_kept("training"), d.models): d
            for d in self.datasets
        }
        evaluation = self.study.evaluation
        return [
            (forecast(model, dataset, evaluation.repeats).peak_bytes, model, dataset)
            for model in self.models
            for dataset in sizes.values()
            if dataset.is_for(model.name) and not skip_reason(model, dataset, evaluation)
        ]

    def modules(self) -> set[str]:
        """The modules of the study's generators and estimators."""
        sources = {module for dataset in self.datasets for module in dataset.source.modules}
        return sources | modules_used([s.estimator for m in self.models for s in m.settings])

    def user_sources(self) -> dict[str, bytes]:
        """The user's modules that the study needs, by path below the folder they import from."""
        sources = {}
        for name, path in dependencies(*self.modules()).files.items():
            if name.partition(".")[0] != "tsclab":
                depth = name.count(".") + 1 + (path.name == "__init__.py")
                sources[Path(*path.parts[-depth:]).as_posix()] = path.read_bytes()
        return sources


def skip_reason(model: ModelGrid, dataset: DatasetSpec, evaluation: Evaluation) -> str:
    """Why the model is not to run on the dataset; empty if it is."""
    if dataset.corruptions.in_training.length_after(dataset.folding.shortest) < model.min_length:
        return f"skipped: it needs series of at least {model.min_length} points"
    if evaluation.cost_limit and model.built_in:
        cost = forecast(model, dataset, evaluation.repeats)
        if cost.prepare_seconds + cost.fit_seconds > evaluation.cost_limit:
            return f"skipped: its forecast passes cost_limit = {evaluation.cost_limit:g} seconds"
    return ""


@contextmanager
def planned(study: Study, files: Files | None = None) -> Iterator[Plan]:
    """The study's plan. While it is open, modules beside the study can be imported."""
    _refuse_excess(study)
    with modules_beside(study.folder.resolve(), _import_paths(study)):
        models = [build_model(name, entry) for name, entry in study.models.items()]
        ablated, files = tuple(variants(study, models)), files or Files(study)
        models += [each.model for each in ablated if each.model.name != each.reference]
        datasets = [_with_variants(dataset, ablated) for dataset in expand(study, files, _FITTING)]
        plan = Plan(study, datasets, models, files, ablated, read_published(study, datasets))
        _check_limit(plan.n_fits(), MAX_FITS, "fits")
        yield plan


def _with_variants(dataset: DatasetSpec, ablated: tuple[Variant, ...]) -> DatasetSpec:
    """A block that asks for a model asks for its ablation too."""
    if dataset.models is None:
        return dataset
    names = {each.model.name for each in ablated if each.reference in dataset.models}
    return replace(dataset, models=dataset.models | names)


def _refuse_excess(study: Study) -> None:
    n_datasets = sum(grid_size(b | {"models": None}) * replicates_of(b) for b in study.data)
    n_settings = sum(grid_size(grid_of(entry)) for entry in study.models.values())
    n_settings += sum(map(grid_size, chain(*study.ablation.values())))
    _check_limit(n_datasets, MAX_DATASETS, "datasets")
    _check_limit(n_settings, MAX_SETTINGS, "model settings")
    _check_limit(n_datasets * n_settings * study.evaluation.repeats, MAX_FITS, "fits or more")


def _check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"The study has {count:,} {what}, and the limit is {limit:,}. "
            "Sweep fewer levels, or split it into several studies."
        )


def _import_paths(study: Study) -> list[str]:
    values: list[Any] = [e.get("estimator") for e in study.models.values() if isinstance(e, dict)]
    values += [name for block in study.data for name in levels("generator", block.get("generator"))]
    return [value for value in [*values, *study.models] if isinstance(value, str) and ":" in value]
