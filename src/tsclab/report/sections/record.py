"""Sections that say what was run, and what went wrong."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.variants import has_one_source
from tsclab.report.exhibits import Exhibit, Part, Prose, Table
from tsclab.report.sections.models import INTERVALS
from tsclab.results.run import Run

SIZES = ["dataset", "n_cases", "n_channels", "n_timepoints", "n_folds", "n_tested", "chance"]
MANUAL = "The methods are described in tsclab's manual, under “Reading the report”."


def leak_check(analysis: Analysis) -> Iterator[Exhibit]:
    """The results that fail it, if any do."""
    if len(analysis.leaks):
        caption = "Each p is corrected for the number of results tested."
        heading = "Results above the ceiling or below chance"
        yield Table("leaks", heading, caption, analysis.leaks.copy, folded=True)


def record(analysis: Analysis) -> Iterator[Part]:
    """The models, the data, the study, the machine, and what is missing."""
    run = analysis.run
    yield Prose([_testing(run), INTERVALS, MANUAL])
    caption = (
        "A model that guesses ignores the series. A flattened one is tabular, and was given each "
        "series as one row of values."
    )
    yield Table("models", "Models", caption, run.models.copy)
    caption = "Chance is the largest class's share."
    hidden = run.datasets.columns.drop(SIZES) if has_one_source(run) else ["sample"]
    heading = "Every version of the data"
    yield Table("datasets", heading, caption, run.datasets.copy, folded=True, hidden=hidden)
    yield Table("study", "The study", "", partial(_study, run), folded=len(run.study["data"]) > 5)
    facts = [(kind, *fact) for kind, found in run.environment.items() for fact in found.items()]
    make = partial(pd.DataFrame, facts, columns=["kind", "name", "value"])
    yield Table("environment", "Versions and hardware", "", make, folded=True)
    if len(run.missing):
        yield Table("missing", "Missing results", "", run.missing.copy)
    if len(run.failures):
        yield Table("failures", "Failed fits", "The next run tries these again.", run.failures.copy)


def _testing(run: Run) -> str:
    folds, first = run.datasets["n_folds"], run.datasets.iloc[0]
    if folds.max() > 1:
        return f"Scores are means over {_span(folds)} folds, each tested apart from training."
    if run.datasets["sample"].nunique() > 1:
        return "Each dataset was split once, into cases to train on and cases to test."
    return (
        f"The data was split once: {first['n_tested']:,} of its {first['n_cases']:,} cases were "
        "kept out of training, and the scores are from them."
    )


def _study(run: Run) -> pd.DataFrame:
    study = run.study
    parts = {key: value for key, value in study.items() if key not in ("data", "models")}
    parts["evaluation"] = _evaluation(run)
    parts |= {f"data {number}": block for number, block in enumerate(study["data"], start=1)}
    parts |= {f"models.{name}": options for name, options in study["models"].items()}
    return pd.DataFrame({"part": list(parts), "settings": map(_written, parts.values())})


def _evaluation(run: Run) -> dict[str, Any]:
    """The study's settings, with the splits that ran in place of the folds that it asked for."""
    asked, counts = run.study["evaluation"], run.datasets["n_folds"]
    if counts.eq(asked.get("folds", 0) * asked.get("repeats", 1)).all():
        return asked
    ran = {key: value for key, value in asked.items() if key not in ("folds", "repeats")}
    return ran | {"splits run": _span(counts), "cases tested": _span(run.datasets["n_tested"])}


def _span(counts: pd.Series) -> int | str:
    return int(counts.min()) if counts.nunique() == 1 else f"{counts.min()} to {counts.max()}"


def _written(value: object) -> str:
    text = partial(json.dumps, ensure_ascii=False, default=str)
    if isinstance(value, dict):
        given = [f"{key} = {text(v)}" for key, v in value.items() if v is not None]
        return "; ".join(given) or "its defaults"
    return text(value)
