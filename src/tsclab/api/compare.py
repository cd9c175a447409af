"""Which classifier for this data, and how much can it take? A study, written for the user."""

import os
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from tsclab.api.results import SAVED_STUDY, Results
from tsclab.api.run import carry_out, opened
from tsclab.data.dataset import Dataset
from tsclab.data.files import from_arrays, load
from tsclab.errors import InputError
from tsclab.study.spec import Study

MODELS = ("naive", "centroid", "rocket", "weasel", "catch22", "tsfresh", "tsf", "cnn")
LARGE = 5000
"""From this many cases, one fifth of them is test enough, and the stress test has fewer levels."""

_STRESS: list[dict[str, Any]] = [
    {"added_noise": [0.25, 0.5, 1, 2, 4]},
    {"added_noise": [0.25, 1], "noise_on": "test"},
    {"train_fraction": [0.25, 0.5]},
    {"length_fraction": [0.25, 0.5]},
    {"label_noise": [0.1, 0.3]},
]
_STRESS_WHEN_LARGE: list[dict[str, Any]] = [
    {"added_noise": [1, 4]},
    {"train_fraction": 0.5},
    {"length_fraction": 0.5},
    {"label_noise": 0.2},
]


def compare(
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    models: Sequence[Any] | Mapping[str, Any] = MODELS,
    stress: bool = True,
    evaluation: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    report: bool = True,
    quiet: bool = False,
    **reading: Any,
) -> Results:
    """Compare classifiers on your data, and test how they bear worse data.

    Parameters
    ----------
    X : path, str, Dataset, DataFrame, array or list of arrays
        A file, a dataset bundled with aeon, or series.
    y : array, optional
        The labels, where `X` does not hold them.
    groups : array, optional
        Each case's subject, with `y`. No subject is split between training and test.
    models : list or dict, optional
        Built-in names, aeon class names, import paths and estimator objects; or a dict as in
        `Study`. By default the built-in models, each in its default setting.
    stress : bool, default True
        Whether to add noise, drop training cases, shorten the series and corrupt the labels.
    evaluation : dict, optional
        Keys of a study's ``[evaluation]``. By default the data's own split, or five folds.
    out, jobs, scheduler, report, quiet
        As in `run`.
    **reading
        `test`, `label`, `group`, `id`, `time` and `sheet`, as in `load`.

    Returns
    -------
    Results
        See `Results.answer` and `Results.best_model`.
    """
    reading = {key: value for key, value in reading.items() if value is not None}
    data = _read(X, y, groups, reading)
    large = len(data.y) >= LARGE
    blocks = [{}, *((_STRESS_WHEN_LARGE if large else _STRESS) if stress else [])]
    protocol = "holdout" if large and data.is_test is None else "auto"
    study = Study(
        name=data.name,
        data=[{"dataset": data} | block for block in blocks],
        evaluation={"protocol": protocol, "folds": 5, **(evaluation or {})},
        models=dict(models) if isinstance(models, Mapping) else models,
    )
    with opened(study, out, jobs) as (plan, store, workers), store.locked():
        if isinstance(X, str | Path):
            source = {"file": str(X)} | {key: str(value) for key, value in reading.items()}
            _save(study, [source | block for block in blocks], store.folder)
        return carry_out(plan, store, workers, scheduler, report, quiet)


def _read(X: Any, y: Any, groups: Any, reading: dict[str, Any]) -> Dataset:
    if y is not None:
        if reading:
            raise InputError(f"{', '.join(reading)}: not used when y is given.")
        return from_arrays(X, y, groups)
    if groups is not None:
        raise InputError("groups goes with y. For a file or a table, name its column with group.")
    if isinstance(X, Dataset):
        return X
    if not isinstance(X, str | Path | pd.DataFrame):
        raise InputError("Series need their labels: compare(X, y).")
    return load(X, **reading)


def _save(study: Study, blocks: list[dict[str, Any]], folder: Path) -> None:
    """Write the study for the user to edit. One that differs is kept under another name."""
    fields = {
        "name": study.name,
        "seed": study.seed,
        "folder": os.path.relpath(study.folder.resolve(), folder.resolve()),
        "data": blocks,
        "evaluation": study.evaluation.model_dump(exclude_none=True),
        "models": study.models,
    }
    try:
        text = tomli_w.dumps(fields)
    except TypeError:  # an estimator object has no place in a file
        return
    path = folder / SAVED_STUDY
    if path.exists() and path.read_bytes() != text.encode():
        older = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
        path.rename(next(name for name in older if not name.exists()))
    path.write_bytes(text.encode())
