"""Each model's score along one factor."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tsclab.analysis.design.curves import Curves
from tsclab.analysis.levels import is_numeric, ordered
from tsclab.report.headings import heading, plain_terms
from tsclab.report.plots.canvas import (
    REFERENCES,
    Margins,
    keys,
    legend,
    log_scale,
    named_rows,
    panels,
    reference_keys,
    room,
    thinned,
    wrapped,
)
from tsclab.report.plots.models import axis_title
from tsclab.report.plots.palette import Palette
from tsclab.report.text import amount, short

MOST_LEVELS = 40


class Sweep(NamedTuple):
    """One panel: each ``model``'s ``value``, ``low`` and ``high`` at each ``level``."""

    title: str
    label: str
    points: pd.DataFrame


def along_factor(curves: Curves, metric: str, looks: Palette) -> Figure:
    """Curves over a numeric factor, or a row of dots for each level of another."""
    if not curves.numeric:
        levels = thinned(curves.levels, MOST_LEVELS)
        points = curves.points[curves.points["level"].isin(levels)]
        return dots(points, levels, heading(curves.factor), metric, looks)
    sweeps = [
        Sweep(plain_terms(name).replace(", ", "\n"), heading(curves.factor), points)
        for name, points in curves.points.groupby("panel", sort=False)
    ]
    return lines(sweeps, metric, looks)


def lines(sweeps: Sequence[Sweep], metric: str, looks: Palette) -> Figure:
    """A panel for each sweep, all on one scale.

    Bands are the intervals. Where a model is recommended, only its band is drawn.
    """
    n = len(sweeps)
    n_lines = max(len(sweep.title.splitlines()) for sweep in sweeps)
    margins = Margins(bottom=0.55, top=0.16 + 0.15 * n_lines)
    height = (2.4 if n < 3 else 1.75) + margins.top + 0.15
    figure, grid = panels(n, 2 if n == 4 else 3, height, margins, ylabel=axis_title(metric))
    for axes, (title, label, sweep) in zip(grid, sweeps, strict=True):
        _draw_sweep(axes, sweep, looks)
        axes.set_title("\n".join(wrapped(part, room(axes), 1) for part in title.splitlines()))
        axes.set_xlabel(wrapped(label, room(axes)))
        axes.grid(axis="y")
        axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
        if axes is not grid[0]:
            axes.sharey(grid[0])
    grid[0].autoscale(axis="y")
    points = pd.concat([sweep.points for sweep in sweeps])
    legend(figure, [*keys(looks, points["model"]), *reference_keys(points)])
    return figure


def _draw_sweep(axes: Axes, sweep: pd.DataFrame, looks: Palette) -> None:
    """Named levels lie side by side, and no line joins them."""
    numeric = is_numeric(sweep["level"])
    levels = thinned(ordered(sweep["level"]), MOST_LEVELS)
    x = np.array(levels if numeric else range(len(levels)), float)
    boldest = max(look.weight for look in looks.values())
    opacity = min(0.14, 0.8 / sum(look.weight == boldest for look in looks.values()))
    joined: dict[str, Any] = {} if numeric else {"linestyle": "none"}
    band: dict[str, Any] = {"alpha": opacity, "linewidth": 0 if numeric else 9}
    for model, own in sweep.groupby("model", sort=False, observed=True):
        curve, look = own.set_index("level").reindex(levels), looks[model]
        low, value, high = curve[["low", "value", "high"]].to_numpy(float).T
        if look.weight == boldest:
            (axes.fill_between if numeric else axes.vlines)(x, low, high, color=look.colour, **band)
        axes.plot(x, value, **look.line | joined)
    for reference in sweep.columns.intersection(list(REFERENCES)):
        known = sweep.groupby("level")[reference].first().reindex(levels)
        axes.plot(x, known.to_numpy(float), **REFERENCES[reference])
    if numeric:
        _scale_levels(axes, x)
    else:
        axes.set_xticks(x, [wrapped(name, room(axes) / len(x), 3) for name in levels], size=7)
        axes.set_xlim(-0.5, len(x) - 0.5)


def _scale_levels(axes: Axes, levels: np.ndarray) -> None:
    """A sweep that multiplies gets a logarithmic axis. A short one has a tick at each level."""
    places = levels.astype(float)
    if len(levels) > 2 and levels[0] > 0 and levels[-1] > 10 * levels[0]:
        steps, ratios = np.diff(places), np.diff(np.log(places))
        if ratios.max() / ratios.min() < steps.max() / steps.min():
            log_scale(axes, places)
            places = np.log(places)
    if np.diff(places).min(initial=np.inf) > np.ptp(places) / 7:
        axes.set_xticks(levels, [amount(level) for level in levels])
    elif axes.get_xscale() == "linear":
        axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10]))


def dots(points: pd.DataFrame, levels: list, label: str, metric: str, looks: Palette) -> Figure:
    """A row for each level, with a dot and an interval for each model."""
    models = [model for model in looks if model in set(points["model"])]
    row_height = max(0.22, min(0.06 * len(models) + 0.1, 9 / len(levels)))
    figure, axes = named_rows(levels, axis_title(metric), row_height)
    axes.set_ylabel(short(label))
    points = points.assign(y=points["level"].map({level: y for y, level in enumerate(levels)}))
    for y in range(0, len(levels), 2):
        axes.axhspan(y - 0.5, y + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
    for place, model in enumerate(models):
        own, look = points[points["model"] == model], looks[model]
        at = own["y"].astype(float) + 0.8 * ((place + 0.5) / len(models) - 0.5)
        axes.hlines(at, own["low"], own["high"], color=look.colour, linewidth=0.8)
        axes.plot(own["value"], at, **look.point)[0].set_markersize(2.5 + 1.5 * look.weight)
    for reference in points.columns.intersection(list(REFERENCES)):
        for y, value in points.groupby("y")[reference].first().dropna().items():
            axes.plot([value, value], [y - 0.45, y + 0.45], **REFERENCES[reference])
    legend(figure, [*keys(looks, points["model"], "point"), *reference_keys(points)])
    return figure
