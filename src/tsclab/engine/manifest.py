"""What the store records about a plan, so that its results can be read without the study."""

import platform
from pathlib import PurePath
from typing import Any

from tsclab.code import version
from tsclab.data.dataset import Dataset
from tsclab.data.descriptors import DESCRIPTORS
from tsclab.engine.plan import Plan, skip_reason
from tsclab.engine.sources import source_records
from tsclab.evaluation.metrics import METRICS
from tsclab.machine import hardware
from tsclab.models.adapter import is_univariate_only
from tsclab.results.records import COSTS, DatasetRow, Manifest
from tsclab.results.store import FORMAT
from tsclab.study.dataset_spec import DatasetSpec
from tsclab.study.grid import cell
from tsclab.study.models import ModelGrid

_LIBRARIES = ("tsclab", "aeon", "numba", "numpy", "pandas", "scikit-learn", "scipy", "tsfresh")
_OWN_COLUMNS = {
    *DatasetRow.__annotations__,
    *("model", "setting", "fold", "selected", "best_on_test", "n_test", "ceiling", "partial"),
    *(f"{prefix}{name}" for name in METRICS for prefix in ("", "train_")),
    *COSTS,
    *DESCRIPTORS,
} - {"shared_noise"}


def manifest_of(plan: Plan) -> Manifest:
    """The study, its datasets and models with their keys, and where it runs."""
    columns, remarks = _factor_columns(plan), plan.remarks()
    rows: list[Any] = [_dataset_row(dataset) for dataset in plan.datasets]
    published: Any = plan.published and plan.published._asdict()
    return {
        "format": FORMAT,
        "study": _resolved_study(plan),
        "columns": list(columns),
        "factors": [name for name, values in columns.items() if len(set(values) - {None}) > 1],
        "datasets": {name: [row[name] for row in rows] for name in rows[0]} | columns,
        "recipes": {dataset.name: dataset.written for dataset in plan.datasets},
        "models": [_model_row(model) for model in plan.models],
        "settings": [
            {"model": model.name, "setting": setting.label, "setting_key": setting.key}
            for model in plan.models
            for setting in model.settings
        ],
        "skipped": [
            {"dataset": dataset.name, "model": model.name, "reason": reason}
            for model in plan.models
            for dataset in plan.datasets
            if dataset.is_for(model.name)
            and (reason := skip_reason(model, dataset, plan.study.evaluation))
        ],
        "published": published,
        "ablations": [
            {"model": model.name, "reference": reference, "parameters": parameters}
            for model, reference, parameters in plan.variants
        ],
        "asked": {d.name: sorted(d.models) for d in plan.datasets if d.models is not None},
        "sources": source_records(plan),
        "notes": [*remarks.notes, *_model_notes(plan)],
        "warnings": remarks.warnings,
        "environment": {
            "versions": {"python": platform.python_version()}
            | {name: version(name) for name in _LIBRARIES},
            "hardware": hardware(),
        },
    }


def _factor_columns(plan: Plan) -> dict[str, list[Any]]:
    """A column for every factor that some block wrote, and for the source if there are several,
    or it is a benchmark's problem.

    A factor whose name the results use for something else gets the prefix ``factor_``.
    """
    columns: dict[str, list[Any]] = {}
    datasets = plan.datasets
    is_benchmark = any(block.keys() & {"archive", "resamples"} for block in plan.study.data)
    if is_benchmark or len({dataset.source.name for dataset in datasets}) > 1:
        columns["source"] = [dataset.source.name for dataset in datasets]
    names = {name: None for dataset in datasets for name in dataset.written}
    for name in names:
        column = name
        while column in _OWN_COLUMNS or (column != name and column in names):
            column = f"factor_{column}"
        values = [cell(dataset.factor(name)) for dataset in datasets]
        is_text = any(isinstance(value, str) for value in values)
        columns[column] = [str(v) if is_text and v is not None else v for v in values]
    return columns


def _dataset_row(dataset: DatasetSpec) -> DatasetRow:
    source, corruptions, folding = dataset.source, dataset.corruptions, dataset.folding
    n_cases, n_channels, n_timepoints = dataset.shape
    return {
        "dataset": dataset.name,
        "data_key": dataset.key,
        "source": source.name,
        "source_key": source.key,
        "generated": source.generated,
        "sample": source.sample,
        "clean": not corruptions.steps,
        "corruption": "+".join(step.name for step in corruptions.steps),
        "test_only": corruptions.test_only,
        "replicate": dataset.replicate,
        "resampled": bool(folding.resample),
        "n_cases": n_cases,
        "n_channels": n_channels,
        "n_timepoints": n_timepoints,
        "n_classes": len(dataset.outline.class_counts),
        "n_folds": folding.n_folds,
        "n_tested": round(folding.n_tested * corruptions.share_kept("test")),
        "chance": folding.chance,
        "shared_noise": bool(dataset.written.get("shared_noise")),
        "selection_metric": dataset.metric,
    }


def _model_row(model: ModelGrid) -> dict[str, Any]:
    package = model.kind.__module__.partition(".")[0]
    return {
        "model": model.name,
        "implementation": f"{package} {version(package)} {model.kind.__name__}".replace("  ", " "),
        "n_settings": len(model.settings),
        "guesses": model.guesses,
        "flattened": model.flatten,
    }


def _model_notes(plan: Plan) -> list[str]:
    multivariate = any(dataset.shape[1] > 1 for dataset in plan.datasets)
    unbalanced = any(
        d.balanced and len(set(d.outline.class_counts.values())) > 1 for d in plan.datasets
    )
    return [
        f"{model.name} is scored on its own predictions, which may favour the larger classes. "
        "Built-in models treat all classes as equally frequent under a balanced metric."
        for model in plan.models
        if unbalanced and not (model.built_in or model.guesses)
    ] + [
        f"{model.name} takes one channel, so each case's channels were joined end to end."
        for model in plan.models
        if multivariate and is_univariate_only(model.settings[0].estimator)
    ]


def _resolved_study(plan: Plan) -> dict[str, Any]:
    study = plan.study
    metric = next((d.metric for d in plan.datasets if d.balanced), "accuracy")
    return {
        "name": study.name,
        "seed": study.seed,
        "data": _plain(study.data),
        "evaluation": study.evaluation.model_dump(exclude_none=True) | {"metric": metric},
        "models": {
            name: _plain(entry if isinstance(entry, dict) else {"estimator": entry})
            for name, entry in study.models.items()
        },
    } | _plain(study.model_dump(include={"published", "ablation"}, exclude_defaults=True))


def _plain(value: Any) -> Any:
    """The value with the objects in it replaced by their descriptions."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, PurePath):
        return str(value)
    return value.name if isinstance(value, Dataset) else "None" if value is None else cell(value)
