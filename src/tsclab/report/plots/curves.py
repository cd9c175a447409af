"""Each model's score along one factor."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tsclab.analysis.design.curves import Curves
from tsclab.report.plots.canvas import (
    REFERENCES,
    keys,
    legend,
    log_scale,
    named_rows,
    panels,
    reference_keys,
    thinned,
)
from tsclab.report.plots.models import axis_title
from tsclab.report.plots.palette import Palette
from tsclab.report.text import short

MOST_LEVELS = 40


def along_factor(curves: Curves, metric: str, looks: Palette) -> Figure:
    """Curves over a numeric factor, or a row of dots for each level of another."""
    if curves.numeric:
        return lines([curves], metric, looks)
    levels = thinned(curves.levels, MOST_LEVELS)
    points = curves.points[curves.points["level"].isin(levels)]
    figure = _dots(points, levels, curves.factor, metric, looks)
    legend(figure, [*keys(looks, points["model"], "point"), *reference_keys(points)])
    return figure


def lines(every: list[Curves], metric: str, looks: Palette) -> Figure:
    """Each panel of each of the curves, on one scale, with bands for the intervals."""
    sweeps = [
        (
            curves.factor,
            name,
            sweep[sweep["level"].isin(thinned(np.unique(sweep["level"]), MOST_LEVELS))],
        )
        for curves in every
        for name, sweep in curves.points.groupby("panel", sort=False)
    ]
    figure, grid = panels(len(sweeps), 2 if len(sweeps) == 4 else 3, 3 if len(sweeps) == 1 else 2.3)
    for axes, (factor, name, sweep) in zip(grid, sweeps, strict=True):
        levels, opacity = np.unique(sweep["level"]), min(0.14, 0.8 / len(looks))
        for model, own in sweep.groupby("model", sort=False, observed=True):
            curve, look = own.set_index("level").reindex(levels), looks[model]
            band = curve["low"], curve["high"]
            axes.fill_between(levels, *band, color=look.colour, alpha=opacity, linewidth=0)
            axes.plot(levels, curve["value"], **look.line)
        for reference, style in REFERENCES.items():
            axes.plot(levels, sweep.groupby("level")[reference].first(), **style)
        _scale_levels(axes, levels)
        axes.set_title("\n".join(short(part, 32) for part in name.split(", ")))
        axes.set_xlabel(short(factor))
        axes.grid(axis="y")
        if axes is not grid[0]:
            axes.sharey(grid[0])
        if (place := axes.get_subplotspec()) and place.is_first_col():
            axes.set_ylabel(axis_title(metric))
    grid[0].autoscale(axis="y")
    points = pd.concat([curves.points for curves in every])
    legend(figure, [*keys(looks, points["model"]), *reference_keys(points)])
    return figure


def _scale_levels(axes: Axes, levels: np.ndarray) -> None:
    """A sweep that multiplies gets a logarithmic axis. A short one has a tick at each level."""
    places = levels.astype(float)
    if len(levels) > 2 and levels[0] > 0 and levels[-1] > 10 * levels[0]:
        steps, ratios = np.diff(places), np.diff(np.log(places))
        if ratios.max() / ratios.min() < steps.max() / steps.min():
            log_scale(axes, places)
            places = np.log(places)
    if np.diff(places).min(initial=np.inf) > np.ptp(places) / 7:
        axes.set_xticks(levels, [f"{level:g}" for level in levels])
    elif axes.get_xscale() == "linear":
        axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10]))


def _dots(points: pd.DataFrame, levels: list, factor: str, metric: str, looks: Palette) -> Figure:
    models = [model for model in looks if model in set(points["model"])]
    row_height = max(0.22, min(0.06 * len(models) + 0.1, 9 / len(levels)))
    figure, axes = named_rows(levels, axis_title(metric), row_height)
    axes.set_ylabel(short(factor))
    points = points.assign(y=points["level"].map({level: y for y, level in enumerate(levels)}))
    for y in range(0, len(levels), 2):
        axes.axhspan(y - 0.5, y + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
    for place, model in enumerate(models):
        own, look = points[points["model"] == model], looks[model]
        at = own["y"].astype(float) + 0.8 * ((place + 0.5) / len(models) - 0.5)
        axes.hlines(at, own["low"], own["high"], color=look.colour, linewidth=0.8)
        axes.plot(own["value"], at, **look.point)[0].set_markersize(4)
    for reference, style in REFERENCES.items():
        for y, value in points.groupby("y")[reference].first().dropna().items():
            axes.plot([value, value], [y - 0.45, y + 0.45], **style)
    return figure
