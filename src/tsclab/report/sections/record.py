"""Sections that say what was run, and what went wrong."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from tsclab.analysis.overview import Analysis
from tsclab.report.exhibits import Exhibit, Table


def leak_check(analysis: Analysis) -> Iterator[Exhibit]:
    """The results that fail it, if any do."""
    if len(analysis.leaks):
        caption = "Each p is corrected for the number of results tested."
        heading = "Results above the ceiling or below chance"
        yield Table("leaks", heading, caption, analysis.leaks.copy, folded=True)


def record(analysis: Analysis) -> Iterator[Exhibit]:
    """The models, the study, the machine, and what is missing."""
    run = analysis.run
    caption = (
        "A model that guesses ignores the series. A flattened one is tabular, and was given each "
        "series as one row of values."
    )
    yield Table("models", "Models", caption, run.models.copy)
    yield Table("study", "The study", "", partial(_study, run.study))
    facts = [(kind, *fact) for kind, found in run.environment.items() for fact in found.items()]
    make = partial(pd.DataFrame, facts, columns=["kind", "name", "value"])
    yield Table("environment", "Versions and hardware", "", make)
    if len(run.missing):
        yield Table("missing", "Missing results", "", run.missing.copy)
    if len(run.failures):
        yield Table("failures", "Failed fits", "The next run tries these again.", run.failures.copy)


def _study(study: dict[str, Any]) -> pd.DataFrame:
    parts = {key: value for key, value in study.items() if key not in ("data", "models")}
    parts |= {f"data {number}": block for number, block in enumerate(study["data"], start=1)}
    parts |= {f"models.{name}": options for name, options in study["models"].items()}
    return pd.DataFrame({"part": list(parts), "settings": map(_written, parts.values())})


def _written(value: object) -> str:
    text = partial(json.dumps, ensure_ascii=False, default=str)
    if isinstance(value, dict):
        return "; ".join(f"{key} = {text(v)}" for key, v in value.items() if v is not None)
    return text(value)
