"""The section on how scores change with the data."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from tsclab.analysis.design import maps
from tsclab.analysis.design.crossings import crossings
from tsclab.analysis.design.curves import Curves, breaking_points
from tsclab.analysis.design.curves import curves as curves_along
from tsclab.analysis.design.maps import FactorMap
from tsclab.analysis.levels import level_means, shared_levels
from tsclab.analysis.measures import direction, title
from tsclab.analysis.overview import Analysis
from tsclab.report.exhibits import Chart, Exhibit, Table, with_points
from tsclab.report.headings import plain
from tsclab.report.plots import maps as plots
from tsclab.report.plots.curves import MOST_LEVELS, along_factor
from tsclab.report.plots.palette import palette_of
from tsclab.report.sections.models import INTERVALS
from tsclab.report.text import amount, capital
from tsclab.report.wording.phrases import listing, scope_note

LEVELS = {"low": amount, "high": amount}


def effects_of_data(analysis: Analysis) -> Iterator[Exhibit]:
    """Curves and tables for each factor, then maps over two at once."""
    every = [curves_along(analysis, factor) for factor in analysis.factors]
    every = [curves for curves in every if len(curves.points)]
    for curves in every:
        yield from _one_factor(analysis, curves)
    numeric = [curves for curves in every if curves.numeric and not curves.scope.mixed]
    sign = direction(analysis.metric)
    if numeric and analysis.learners:
        yield Table(
            "breaking_points",
            "Breaking points",
            "The level at which a model has lost half of the lead over chance that it had at the "
            "easy end of the sweep, by linear interpolation. Its interval is where that of the "
            "curve crosses the same line; an empty end lies outside the sweep.",
            lambda: pd.concat(
                [breaking_points(curves, analysis.learners, sign) for curves in numeric]
            ),
            folded=True,
            formats=LEVELS,
        )
    crossed = [crossings(analysis, curves) for curves in numeric]
    if any(map(len, crossed)):
        caption = (
            "One model is significantly ahead at one level that was tried, and the other at a "
            "higher one. The level between them is interpolated."
        )
        yield Table(
            "crossings",
            "Where two models change places",
            caption,
            pd.concat(filter(len, crossed)).copy,
            headings={"low": "Between"},
            formats=LEVELS,
        )
    found = maps.factor_maps(analysis)
    yield from _heatmap(analysis, [factor_map for factor_map in found if factor_map.y])
    if found and len(analysis.models) > 1:
        yield from _winners(analysis, found)
    for metric, factor_map, means in surface_data(analysis):
        chart = Chart(
            f"surfaces_{metric}",
            f"{capital(title(metric))} over {plain(factor_map.x)} and {plain(factor_map.y)}",
            f"Each dot is a model's mean under one condition. {_notes([factor_map])}",
            partial(plots.surfaces, factor_map, means, metric),
        )
        yield from with_points(chart, partial(_named, {factor_map: means.stack()}, metric))


def surface_data(analysis: Analysis) -> Iterator[tuple[str, FactorMap, pd.DataFrame]]:
    """The run's metric and AUC, for each model, over the first two numeric factors that cross."""
    for factor_map in [
        factor_map for factor_map in maps.factor_maps(analysis) if factor_map.numeric
    ][:1]:
        for metric in dict.fromkeys([analysis.metric, "roc_auc"]):
            means = maps.model_means(analysis, factor_map, metric)
            if not means.empty:
                yield metric, factor_map, means


def _one_factor(analysis: Analysis, curves: Curves) -> Iterator[Exhibit]:
    run, factor = analysis.run, curves.factor
    heading = f"{capital(title(analysis.metric))} by {plain(factor)}"
    caption = f"{scope_note(curves.scope)} {INTERVALS}"
    shown = f" Of {len(curves.levels):,} levels, {MOST_LEVELS} are shown."
    yield Chart(
        f"curves_{factor}",
        heading,
        caption + (shown if len(curves.levels) > MOST_LEVELS else ""),
        partial(along_factor, curves, analysis.metric, palette_of(analysis)),
    )
    _, scope = shared_levels(analysis.design, [factor], run.factors)
    yield Table(
        f"by_{factor}",
        heading,
        f"{scope_note(scope)} The last rows are the mean "
        "and population SD of those above. A mean is empty where the model lacks a result.",
        partial(level_means, run.summary, factor, run.factors, analysis.metric),
    )
    heading = f"Points of the curves along {plain(factor)}, with standard errors"
    words = {"level": capital(plain(factor)), "value": capital(title(analysis.metric))}
    yield Table(f"curves_{factor}", heading, caption, curves.table, folded=True, headings=words)


def _heatmap(analysis: Analysis, crossed: list[FactorMap]) -> Iterator[Exhibit]:
    models = [model for model in analysis.learners if model in analysis.comparison.models]
    grids = {
        factor_map: maps.mean_over_models(analysis, factor_map, models) for factor_map in crossed
    }
    grids = {factor_map: grid for factor_map, grid in grids.items() if grid.notna().any(axis=None)}
    if grids:
        chart = Chart(
            "heatmap",
            f"Mean {title(analysis.metric)} of the models",
            f"Averaged over {listing(models)}. Blank cells lack a result. {_notes(list(grids))}",
            partial(plots.heatmap, grids, analysis.metric),
        )
        cells = {factor_map: grid.T.stack() for factor_map, grid in grids.items()}
        yield from with_points(chart, partial(_named, cells, analysis.metric))


def _winners(analysis: Analysis, found: list[FactorMap]) -> Iterator[Exhibit]:
    tables = {factor_map: maps.winners(analysis, factor_map) for factor_map in found}
    tables = {factor_map: table for factor_map, table in tables.items() if len(table)}
    if not tables:
        return
    rule = (
        "Only models that clearly beat chance compete, so a cell at chance is blank. Ties run down "
        "the order of the means, until a paired test shows a model to be behind. The tests allow "
        "for the number of cells and models."
    )
    yield Chart(
        "winners",
        "Which model wins where",
        f"A striped cell is a tie, with the best mean on the left. {rule} "
        f"A model that lacks a result does not compete there. {_notes(list(tables))}",
        partial(plots.winners_map, tables, palette_of(analysis)),
    )
    named = [
        t.rename(columns={"x": factor_map.x, "y": factor_map.y}) for factor_map, t in tables.items()
    ]
    columns = [
        f
        for f in analysis.factors
        if any(f in (factor_map.x, factor_map.y) for factor_map in tables)
    ]
    table = pd.concat(named)[[*columns, "model", analysis.metric]]
    yield Table("winners", "Winners and ties", rule, table.copy, folded=True)


def _named(shown: dict[FactorMap, pd.Series], metric: str) -> pd.DataFrame:
    """Values that are indexed by x and y, with a column for each factor."""
    tables = [
        values.rename(metric).reset_index().rename(columns={"x": each.x, "y": each.y})
        for each, values in shown.items()
    ]
    table = pd.concat(tables).dropna(subset=metric)
    return table[[*table.columns.drop(metric), metric]]


def _notes(shown: list[FactorMap]) -> str:
    """How each map's other factors were treated, and whether all of its levels fit."""
    notes = []
    for factor_map in shown:
        x, y = factor_map.positions.nunique()
        thinned = x > plots.MOST_COLUMNS or y > plots.MOST_ROWS
        note = scope_note(factor_map.scope) + (
            " Evenly spaced levels are shown." if thinned else ""
        )
        name = (
            f"For {listing(filter(None, [factor_map.x, factor_map.y]))}: " if len(shown) > 1 else ""
        )
        notes.append(name + note if note else "")
    return " ".join(notes)
