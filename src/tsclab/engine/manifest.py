"""What the store records about a plan, so that its results can be read without the study."""

import platform
from collections import defaultdict
from importlib.metadata import version as distribution_version
from typing import Any

from tsclab.code import version
from tsclab.data.dataset import Dataset
from tsclab.data.recipe import Recipe
from tsclab.engine.plan import Plan
from tsclab.engine.tasks import skip_reason
from tsclab.errors import InputError
from tsclab.evaluation.metrics import METRICS
from tsclab.machine import hardware
from tsclab.models.adapter import is_univariate_only
from tsclab.results.scoring import COSTS
from tsclab.results.store import Record
from tsclab.study.grid import cell
from tsclab.study.models import Model
from tsclab.study.problem import Problem

_LIBRARIES = ("tsclab", "aeon", "numba", "numpy", "pandas", "scikit-learn", "scipy", "tsfresh")
_RESERVED = {
    *("dataset", "source", "generated", "replicate", "model", "setting", "fold", "selected"),
    *("chance", "ceiling", "n_folds", "n_test", "n_tested", *METRICS, *COSTS),
}


def manifest_of(plan: Plan) -> Record:
    """The study, its datasets and models with their keys, and where it runs."""
    columns = _factor_columns(plan.problems)
    varying = [name for name, values in columns.items() if len(set(values) - {None}) > 1]
    rows = [_dataset_row(problem, plan) for problem in plan.problems]
    return {
        "study": _resolved_study(plan),
        "columns": list(columns),
        "factors": varying,
        "datasets": {name: [row[name] for row in rows] for name in rows[0]} | columns,
        "recipes": {problem.name: problem.written for problem in plan.problems},
        "models": [_model_row(model) for model in plan.models],
        "settings": [
            {"model": model.name, "setting": setting.label, "setting_key": setting.key}
            for model in plan.models
            for setting in model.settings
        ],
        "skipped": [
            {"dataset": problem.name, "model": model.name, "reason": reason}
            for model in plan.models
            for problem in plan.problems
            if (reason := skip_reason(model, problem))
        ],
        "notes": plan.notes + _model_notes(plan),
        "environment": {
            "versions": {"python": platform.python_version()}
            | {name: distribution_version(name) for name in _LIBRARIES},
            "hardware": hardware(),
        },
    }


def _factor_columns(problems: list[Problem]) -> dict[str, list[Any]]:
    """A column for every factor that some block wrote, and for the source if there are several."""
    columns: dict[str, list[Any]] = defaultdict(list)
    if len({problem.source for problem in problems}) > 1:
        columns["source"] = [problem.source for problem in problems]
    for name in {name: None for problem in problems for name in problem.written}:
        if name in _RESERVED:
            raise InputError(f"A factor cannot be called {name!r}: the results use that name.")
        values = [cell(problem.written.get(name, problem.factor(name))) for problem in problems]
        is_text = any(isinstance(value, str) for value in values)
        columns[name] = [str(v) if is_text and v is not None else v for v in values]
    return columns


def _dataset_row(problem: Problem, plan: Plan) -> Record:
    n_cases, n_channels, n_timepoints = problem.shape
    return {
        "dataset": problem.name,
        "data_key": problem.key,
        "source": problem.source,
        "generated": isinstance(problem.origin, Recipe),
        "replicate": problem.replicate,
        "n_cases": n_cases,
        "n_channels": n_channels,
        "n_timepoints": n_timepoints,
        "n_classes": len(problem.class_counts),
        "n_folds": problem.n_folds,
        "n_tested": problem.n_tested,
        "chance": problem.chance,
        "shared_noise": bool(problem.written.get("shared_noise")),
        "selection_metric": _metric(plan, problem.unbalanced),
    }


def _metric(plan: Plan, unbalanced: bool) -> str:
    if (metric := plan.study.evaluation.metric) != "auto":
        return metric
    return "balanced_accuracy" if unbalanced else "accuracy"


def _model_row(model: Model) -> Record:
    package = model.kind.__module__.partition(".")[0]
    installed = distribution_version("tsclab") if package == "tsclab" else version(package)
    return {
        "model": model.name,
        "implementation": f"{package} {installed} {model.kind.__name__}".replace("  ", " "),
        "n_settings": len(model.settings),
        "guesses": model.guesses,
        "flattened": model.flatten,
    }


def _model_notes(plan: Plan) -> list[str]:
    multivariate = any(problem.shape[1] > 1 for problem in plan.problems)
    return [
        f"{model.name} takes one channel, so each case's channels were joined end to end."
        for model in plan.models
        if multivariate and is_univariate_only(model.settings[0].estimator)
    ]


def _resolved_study(plan: Plan) -> Record:
    study = plan.study
    metric = _metric(plan, any(problem.unbalanced for problem in plan.problems))
    return {
        "name": study.name,
        "seed": study.seed,
        "data": _plain(study.data),
        "evaluation": study.evaluation.model_dump(exclude_none=True) | {"metric": metric},
        "models": {
            name: _plain(entry if isinstance(entry, dict) else {"estimator": entry})
            for name, entry in study.models.items()
        },
    }


def _plain(value: Any) -> Any:
    """The value with the objects in it replaced by their descriptions."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return value.name if isinstance(value, Dataset) else "None" if value is None else cell(value)
