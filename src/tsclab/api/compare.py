"""Which classifier for this data, and how much can it take? A study, written for the user."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import tomli_w

from tsclab.api.inputs import as_dataset
from tsclab.api.results import SAVED_STUDY, Results
from tsclab.api.run import run_study
from tsclab.data.corruptions import CORRUPTIONS
from tsclab.data.files.options import ReadOptions
from tsclab.results.outputs import STUDY, listed, replace_files, unchanged
from tsclab.study.files import content_key
from tsclab.study.spec import Study

MODELS = ("naive", "centroid", "rocket", "weasel", "catch22", "tsfresh", "tsf", "cnn", "auto")
LARGE = 5000
"""From this many cases, one fifth of them is test enough, and the stress test has fewer levels."""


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
        A file, folder or zip, a dataset bundled with aeon, or series.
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
        The options of `load`, such as `test`, `label`, `group` and `window`.

    Returns
    -------
    Results
        See `Results.answer` and `Results.best_model`.
    """
    reading = {key: value for key, value in reading.items() if value is not None}
    data = as_dataset(X, y, groups, reading)
    large = len(data.y) >= LARGE
    blocks = [{}, *(_stress_test(large) if stress else [])]
    protocol = "holdout" if large and data.is_test is None else "auto"
    study = Study(
        name=data.name,
        data=[{"dataset": data} | block for block in blocks],
        evaluation={"protocol": protocol, "folds": 5, **(evaluation or {})},
        models=dict(models) if isinstance(models, Mapping) else models,
    )
    if not isinstance(X, str | Path):
        return run_study(study, content_key(data), out, jobs, scheduler, report, quiet)
    source = {"file": str(X)} | ReadOptions.parse(reading).as_written()
    save = partial(_save, study, [source | block for block in blocks])
    return run_study(study, Path(X).resolve(), out, jobs, scheduler, report, quiet, save)


def _stress_test(large: bool) -> Iterator[dict[str, Any]]:
    """A block of data for each corruption that declares levels to try."""
    for name, kind in CORRUPTIONS.items():
        if levels := kind.brief_stress_levels if large else kind.stress_levels:
            yield {name: list(levels)}
        if kind.test_stress_levels and not large:
            yield {name: list(kind.test_stress_levels), "noise_on": "test"}


def _save(study: Study, blocks: list[dict[str, Any]], folder: Path) -> None:
    """Write the study for the user to edit. An edited copy moves to a numbered name, and a file
    that tsclab never wrote keeps its own."""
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
    ledger, path = folder / STUDY, folder / SAVED_STUDY
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(1))
    own = unchanged(ledger)
    free = next(each for each in numbered if each.name in own or not os.path.lexists(each))
    if os.path.lexists(path) and path.name not in own:
        if path.name in listed(ledger):
            path.rename(free)
        else:
            path = free
    replace_files(ledger, [(path.name, text)])
