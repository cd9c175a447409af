"""The report as one HTML file that needs no network."""

import base64
import html
import io
from typing import Any

import jinja2
import pandas as pd
from PIL import Image

from tsclab.analysis.measures import direction, title
from tsclab.analysis.overview import Analysis
from tsclab.report.exhibits import Section, Table
from tsclab.report.plots.maps import bounded
from tsclab.report.plots.palette import palette
from tsclab.report.sections.factors import surface_data
from tsclab.report.text import capital, column_text
from tsclab.report.wording.findings import cautions, conclusions
from tsclab.report.wording.phrases import counted, listing
from tsclab.results.run import Run

MOST_ROWS, MOST_CHARACTERS = 200, 600

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("tsclab.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(
    analysis: Analysis,
    sections: list[Section],
    frames: dict[str, pd.DataFrame],
    images: dict[str, bytes],
) -> str:
    """The page, given each table and the PNG of each chart by name."""
    run = analysis.run
    surfaces = _surfaces(analysis) if any(name.startswith("surfaces") for name in images) else {}
    return _TEMPLATES.get_template("report.html").render(
        name=run.study["name"],
        scope=f"{counted(len(run.datasets), 'dataset')}, {counted(len(run.models), 'model')}, "
        f"ranked by {title(analysis.metric)}",
        cautions=list(cautions(analysis)),
        conclusions=list(conclusions(analysis)),
        notes=_notes(run),
        sections=sections,
        is_table=lambda exhibit: isinstance(exhibit, Table),
        tables={name: _table(frame, analysis) for name, frame in frames.items()},
        images={name: _embedded(png) for name, png in images.items()},
        colours={model: look.colour for model, look in palette(run.models).items()},
        surfaces=surfaces,
        plotly=_plotly() if surfaces else "",
    )


def _notes(run: Run) -> list[str]:
    tabular = run.models.loc[run.models["flattened"].astype(bool), "model"]
    flattened = f"Tabular models were given each series flattened into one row: {listing(tabular)}."
    return ([flattened] if len(tabular) else []) + run.notes[:MOST_ROWS]


def _embedded(png: bytes) -> str:
    """The same pixels as WebP, which takes half the room, in base 64."""
    webp = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("RGB").save(
        webp, "webp", lossless=True, method=1, quality=10
    )
    return base64.b64encode(webp.getvalue()).decode()


def _table(frame: pd.DataFrame, analysis: Analysis) -> dict[str, Any]:
    """The first rows as text. The page flags shared noise once, at the top."""
    shown = frame.head(MOST_ROWS)
    if "shared_noise" in shown and frame["shared_noise"].nunique() < 2:
        shown = shown.drop(columns="shared_noise")
    columns = [
        {
            "name": name,
            "numeric": pd.api.types.is_any_real_numeric_dtype(values),
            "cells": [_clipped(text) for text in column_text(name, values, analysis.run.factors)],
        }
        for name, values in shown.items()
    ]
    return {"columns": columns, "n_shown": len(shown), "n_rows": len(frame)}


def _clipped(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"


def _surfaces(analysis: Analysis) -> dict[str, Any]:
    """The data of the rotatable surfaces, by the name of their figure. Plotly reads tags."""
    surfaces = {}
    for metric, factor_map, means in surface_data(analysis):
        best_first = means.mean().sort_values(ascending=direction(metric) < 0, kind="stable").index
        grids = {model: bounded(factor_map.grid(means[model])).round(4) for model in best_first}
        first = next(iter(grids.values()))
        surfaces[f"surfaces_{metric}"] = {
            "titles": [
                html.escape(text) for text in (factor_map.x, factor_map.y, capital(title(metric)))
            ],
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
