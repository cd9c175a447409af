"""The report as one HTML file that needs no network."""

import html
import re
from collections.abc import Iterable
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any

import jinja2
import pandas as pd

from tsclab.analysis.measures import direction, title
from tsclab.analysis.overview import Analysis
from tsclab.report.contents import SUMMARY
from tsclab.report.exhibits import Chart, Part, Table
from tsclab.report.headings import heading
from tsclab.report.pictures import Picture
from tsclab.report.plots.maps import bounded
from tsclab.report.plots.palette import RECOMMENDED, palette_of
from tsclab.report.sections.factors import surface_data
from tsclab.report.tabulation import tabulate
from tsclab.report.wording.answer import answer
from tsclab.report.wording.findings import cautions, conclusions
from tsclab.report.wording.phrases import counted, listing, rounded, span_text
from tsclab.results.run import Run

MOST_NOTES = 200
BRIEF = 280
"""The letters that the first screen gives to each question, if it has more than one sentence."""

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("tsclab.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.tests |= {
    "table": lambda part: isinstance(part, Table),
    "chart": lambda part: isinstance(part, Chart),
}
_TEMPLATES.filters["anchor"] = lambda title: "-".join(re.findall(r"\w+", title.lower()))


def render(
    analysis: Analysis,
    parts: Iterable[tuple[str, Part]],
    frames: dict[str, pd.DataFrame],
    pictures: dict[str, Picture],
    others: list[str],
) -> str:
    """The page, given each table and chart by name, and the paths of the folder's `others`."""
    run, looks = analysis.run, palette_of(analysis)
    shown = [(name, part) for name, part in parts if not _is_only_points(part)]
    by_title = {name: [part for _, part in own] for name, own in groupby(shown, itemgetter(0))}
    opening, words = by_title.pop(SUMMARY, []), answer(analysis)
    surfaces = _surfaces(analysis) if any(name.startswith("surfaces") for name in pictures) else {}
    return _TEMPLATES.get_template("report.html").render(
        name=run.study["name"],
        scope=f"{_size(run)}. {counted(len(run.models), 'model')}, "
        f"ranked by {title(analysis.metric)}.",
        cautions=list(cautions(analysis)),
        conclusions=[] if words else list(conclusions(analysis)),
        answers={name: _brief(part) for name, part in words.parts.items()} if words else {},
        opening=opening,
        notes=_notes(run),
        sections=by_title,
        tables={
            part.name: tabulate(part, frames[part.name], analysis)
            for _, part in shown
            if isinstance(part, Table) and not part.file_only
        },
        pictures=pictures,
        others=others,
        colours={model: look.colour for model, look in looks.items()},
        recommended=[model for model, look in looks.items() if look is RECOMMENDED],
        surfaces=surfaces,
        plotly=_plotly() if surfaces else "",
    )


def _is_only_points(part: Part) -> bool:
    return isinstance(part, Table) and part.file_only and not part.caption


def _brief(sentences: list[str]) -> str:
    n_fitting = sum(length <= BRIEF for length in accumulate(map(len, sentences)))
    return " ".join(sentences[: max(n_fitting, 1)])


def _size(run: Run) -> str:
    """How much data there is. The altered copies of a file are not further data."""
    datasets = run.datasets
    if datasets["generated"].any():
        return counted(len(datasets), "dataset")
    if (n_sources := datasets["source"].nunique()) > 1:
        versions = f", in {len(datasets):,} versions" if len(datasets) > n_sources else ""
        return f"{n_sources:,} sources of data{versions}"
    data = datasets.loc[datasets["clean"].idxmax()]
    source = run.source(data["dataset"])
    subjects = [] if source.subjects is None else source.subjects.categories
    whose = f", from {counted(len(subjects), source.subject_noun)}" if len(subjects) else ""
    rate = f" at {rounded(source.rate, 3)} Hz" if source.rate and source.rate >= 1 else ""
    return (
        f"{data['n_cases']:,} cases in {data['n_classes']:,} classes{whose}. Each has "
        f"{counted(data['n_channels'], 'channel')} of "
        f"{span_text(data['n_timepoints'], source.rate)}{rate}"
    )


def _notes(run: Run) -> list[str]:
    tabular = run.models.loc[run.models["flattened"].astype(bool), "model"]
    flattened = f"Tabular models were given each series flattened into one row: {listing(tabular)}."
    return ([flattened] if len(tabular) else []) + run.notes[:MOST_NOTES]


def _surfaces(analysis: Analysis) -> dict[str, Any]:
    """The data of the rotatable surfaces, by the name of their figure. Plotly reads tags."""
    surfaces = {}
    for metric, factor_map, means in surface_data(analysis):
        best_first = means.mean().sort_values(ascending=direction(metric) < 0, kind="stable").index
        grids = {model: bounded(factor_map.grid(means[model])).round(4) for model in best_first}
        first = next(iter(grids.values()))
        surfaces[f"surfaces_{metric}"] = {
            "titles": [html.escape(heading(name)) for name in (factor_map.x, factor_map.y, metric)],
            "x": first.columns.astype(float).tolist(),
            "y": first.index.astype(float).tolist(),
            "models": list(grids),
            "z": [
                g.astype(object).where(g.notna(), None).to_numpy().tolist() for g in grids.values()
            ],
        }
    return surfaces


def _plotly() -> str:
    from plotly.offline import get_plotlyjs

    return str(get_plotlyjs())
