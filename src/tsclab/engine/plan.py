"""A study, expanded and checked: its problems, its models and the size of the job."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tsclab.code import dependencies, module_key
from tsclab.data.dataset import Dataset
from tsclab.errors import InputError
from tsclab.machine import GB, usable_cpus, usable_memory
from tsclab.study.datasets import Expansion, replicates_of
from tsclab.study.fingerprint import modules_used
from tsclab.study.grid import grid_size, levels
from tsclab.study.imports import modules_beside
from tsclab.study.models import Model, build_model, grid_of
from tsclab.study.problem import Loaded, Problem
from tsclab.study.spec import Study

MAX_DATASETS = 200_000
MAX_SETTINGS = 10_000
MAX_FITS = 5_000_000


@dataclass(frozen=True)
class Plan:
    """What a study comes to. `files` holds the data that was read, by `Loaded.key`."""

    study: Study
    problems: list[Problem]
    models: list[Model]
    files: dict[str, Dataset]
    overviews: list[str]
    notes: list[str]

    def data(self, problem: Problem) -> Dataset | None:
        """The problem's series, unless a worker can generate them."""
        return self.files[problem.origin.key] if isinstance(problem.origin, Loaded) else None

    def n_fits(self) -> int:
        """One for each dataset, setting and fold."""
        return sum(p.n_folds for p in self.problems) * sum(len(m.settings) for m in self.models)

    def default_workers(self) -> int:
        """A worker per core, or as many as memory has room for."""
        values = max(
            n * channels * length for n, channels, length in (p.shape for p in self.problems)
        )
        per_worker = 0.75 * GB + 20 * 8 * values
        return max(min(usable_cpus(), int(usable_memory() // per_worker)), 1)

    def user_sources(self) -> dict[str, bytes]:
        """The user's modules that the study needs, by path below the folder they import from."""
        modules = {p.source.partition(":")[0] for p in self.problems if self.data(p) is None}
        modules |= modules_used([s.estimator for model in self.models for s in model.settings])
        sources = {}
        for name, path in dependencies(*modules).files.items():
            if name.partition(".")[0] != "tsclab":
                depth = name.count(".") + 1 + (path.name == "__init__.py")
                sources[Path(*path.parts[-depth:]).as_posix()] = path.read_bytes()
        return sources


@contextmanager
def planned(study: Study) -> Iterator[Plan]:
    """The study's plan. While it is open, modules beside the study can be imported."""
    _refuse_excess(study)
    with modules_beside(study.folder.resolve(), _import_paths(study)):
        models = [build_model(name, entry) for name, entry in study.models.items()]
        data = Expansion(study, module_key("tsclab.engine.work"))
        problems = list(data.problems.values())
        plan = Plan(study, problems, models, data.files, data.overviews, data.notes)
        _check_limit(plan.n_fits(), MAX_FITS, "fits")
        yield plan


def _refuse_excess(study: Study) -> None:
    n_datasets = sum(grid_size(block) * replicates_of(block) for block in study.data)
    n_settings = sum(grid_size(grid_of(entry)) for entry in study.models.values())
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
