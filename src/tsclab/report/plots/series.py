"""Figures of the series themselves."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tsclab.report.headings import heading
from tsclab.report.plots.canvas import ALARM, INK, Margins, inches, legend, panels, room, wrapped
from tsclab.report.plots.palette import COLOURS, NAVY

TICKS: dict[str, Any] = {"nbins": 4, "steps": [1, 2, 2.5, 5, 10]}
CHANGED: dict[str, Any] = {"color": "#5b9bd5", "linewidth": 0.7}
CLEAN: dict[str, Any] = {"color": INK, "linewidth": 0.9}
BEHIND: dict[str, Any] = {"color": "#9aa3ad", "linewidth": 1.4, "zorder": 1.9}
AHEAD: dict[str, Any] = {"color": ALARM, "linewidth": 0.7}
CHANNELS = [{"color": colour, "linewidth": 0.7} for colour in (NAVY, COLOURS[6], COLOURS[0])]


def series(
    points: pd.DataFrame, styles: Mapping[str, dict[str, Any]], alike: bool, title: str = "{}"
) -> Figure:
    """Series in panels, all on one scale if `alike`.

    The first two columns of `points` name the panel and the line, which has one of the `styles`.
    The last two are the time and the value.
    """
    panel, line, *_, time, value = points.columns
    by_panel = points.groupby(panel, sort=False)
    columns = 2 if by_panel.ngroups in (2, 4) else 3 if by_panel.ngroups < 10 else 4
    spans = [points[value]] if alike else [own[value].dropna() for _, own in by_panel]
    ends = [(span.min(), span.max()) for span in spans if span.count()]
    ticks = [tick for end in ends for tick in ticker.MaxNLocator(**TICKS).tick_values(*end)]
    left = 0.22 + inches(map(_tick_text, ticks))
    margins = Margins(left=min(left, 1), bottom=0.42, top=0.38)
    figure, grid = panels(by_panel.ngroups, columns, 1.55, margins, xlabel=heading(time))
    for axes, (name, own) in zip(grid, by_panel, strict=True):
        for kind, drawn in own.groupby(line, sort=False):
            axes.plot(drawn[time].to_numpy(), drawn[value].to_numpy(), **styles[kind])
        axes.set_title(wrapped(title.format(name), room(axes)), size=8, pad=3)
        axes.set_xmargin(0)
        axes.locator_params(**TICKS)
        axes.yaxis.set_major_formatter(_tick_text)
        if alike and axes is not grid[0]:
            axes.sharey(grid[0])
    grid[0].autoscale(axis="y")
    if len(styles) > 1:
        legend(figure, [Line2D([], [], label=kind, **style) for kind, style in styles.items()])
    return figure


def _tick_text(value: float, position: float = 0) -> str:
    """Without a common offset or factor, for which a panel has no room."""
    return f"{round(value, 15):z,.9g}"
