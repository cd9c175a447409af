"""Which classifier for this data, and what does it need? A study, written for the user."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import tomli_w

from tsclab.api.budget import within_budget
from tsclab.api.inputs import as_dataset
from tsclab.api.questions import Questions
from tsclab.api.results import SAVED_STUDY, Results
from tsclab.api.run import Runner, written
from tsclab.api.screen import folded, models_text
from tsclab.data.dataset import Dataset
from tsclab.data.files.options import ReadOptions
from tsclab.engine.plan import Plan, planned
from tsclab.errors import InputError
from tsclab.evaluation.decision import resolve_metric
from tsclab.report.wording.phrases import listing
from tsclab.results.outputs import STUDY, listed, replace_files, unchanged
from tsclab.study.files import Files, content_key
from tsclab.study.spec import Evaluation, Study

MODELS = (
    *("auto", "mrhydra", "quant", "minirocket", "rdst", "weasel2"),
    *("catch22", "dtw", "cnn", "centroid", "naive"),
)
"""One or two of each family, the likeliest to win first."""
LARGE = 5000
"""From this many cases, one fifth of them is test enough."""


def compare(
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    models: Sequence[Any] | Mapping[str, Any] | None = None,
    target: float | None = None,
    stress: bool = True,
    evaluation: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    report: bool = True,
    quiet: bool = False,
    **reading: Any,
) -> Results:
    """Find the classifier for your data, what would break it, and what it needs.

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
        `Study`. By default `auto` and a model of each family, as far as the data's size allows.
    target : float, optional
        A score, such as 0.95. The answer then says how much data would reach it.
    stress : bool, default True
        Whether to try a sensor's faults, fewer channels, lower rates, other windows and less data.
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
    is_path, chosen = isinstance(X, str | Path), MODELS if models is None else models
    source: dict[str, Any] = {"dataset": data}
    if is_path:
        source = {"file": str(X)} | ReadOptions.parse(reading).as_written()
    study = Study(
        name=data.name,
        data=[source],
        evaluation=_evaluation(data, target, evaluation or {}),
        models=dict(chosen) if isinstance(chosen, Mapping) else chosen,
    )
    if study.evaluation.target is not None and not stress:
        raise InputError("A target needs the learning curve, which is part of the stress test.")
    origin = Path(X).resolve() if is_path else content_key(data)
    runner, files = Runner(study.name, origin, out, jobs, scheduler, quiet), Files(study)
    key = files.source(source, data).key
    with planned(study, files) as clean:
        if models is None:
            clean = within_budget(clean)
            if left_out := [name for name in MODELS if name not in clean.study.models]:
                files.remarks[key].notes.append(
                    f"Left out for the size of this data: {listing(left_out)}. "
                    "Models that you name always run."
                )
        in_memory = clean.study.model_copy(update={"data": [{"dataset": data}]})

        def execute(plan: Plan, later: Plan | None) -> Results:
            if is_path:
                _save(plan.study, runner.store.folder)
            return runner.execute(plan, in_memory, later)

        questions = Questions(clean)
        with runner.started(questions.plan(questions.first_round) if stress else clean):
            results = _in_rounds(questions, execute, runner) if stress else execute(clean, None)
            return written(results, report)


def _evaluation(data: Dataset, target: float | None, given: Mapping[str, Any]) -> Evaluation:
    """The metric is settled here, so that other windows cannot be judged by another."""
    protocol = "holdout" if len(data.y) >= LARGE and data.is_test is None else "auto"
    fields = {"protocol": protocol, "folds": 5, "measure_memory": False, **given}
    fields |= {} if target is None else {"target": target}
    chosen = Study(data=[{}], models=["naive"], evaluation=fields).evaluation
    metric = resolve_metric(chosen.metric, data.class_counts.values())
    return chosen.model_copy(update={"metric": metric})


def _in_rounds(
    questions: Questions, execute: Callable[[Plan, Plan | None], Results], runner: Runner
) -> Results:
    """Run the first round and show its answer. Then grow the study until it asks nothing more."""
    blocks = first = questions.first_round
    results = execute(questions.plan(first), questions.likely_to_follow())
    if answer := results.answer():
        verdict = folded(f"First answer. {next(iter(answer.parts.values()))[0]}")
        runner.console.print("\n".join(["", models_text(answer), "", *verdict]))
    while more := [b for b in questions.follow_ups(results._analysis()) if b not in blocks]:
        blocks = blocks + more
        results = execute(questions.plan(blocks), None)
    return results


def _save(study: Study, folder: Path) -> None:
    """Write the study for the user to edit. An edited copy moves to a numbered name, and a file
    that tsclab never wrote keeps its own."""
    unusable = set() if any("train_fraction" in block for block in study.data) else {"target"}
    fields = {
        "name": study.name,
        "seed": study.seed,
        "folder": os.path.relpath(study.folder.resolve(), folder.resolve()),
        "data": study.data,
        "evaluation": study.evaluation.model_dump(exclude_none=True, exclude=unusable),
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
