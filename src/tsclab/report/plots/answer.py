"""Figures of the answer for one source: scores in named rows, and learning curves."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import blended_transform_factory

from tsclab.report.plots.canvas import (
    ALARM,
    HIGHLIGHT,
    INK,
    NARROW,
    legend,
    panels,
    sheet,
    wrapped,
    write_beside,
)
from tsclab.report.plots.models import axis_title
from tsclab.report.plots.palette import NAVY
from tsclab.report.text import score

ROW, LINE, NAMES = 0.2, 0.125, 1.65  # inches: a row, a further line of its name, and their width


def score_rows(rows: pd.DataFrame, label: str, reference: str) -> Figure:
    """A row for each ``name``, under the ``heading`` that it shares with its neighbours.

    It has a dot of its ``colour`` at its ``value``, a line from ``low`` to ``high``, and a tick at
    its ``reference``, which the key calls `reference`. A row that is ``marked`` is shaded.
    """
    names = [wrapped(name, NAMES, 4) for name in rows["name"]]
    heights = np.array([ROW + LINE * name.count("\n") for name in names])
    starts = (rows["heading"] != rows["heading"].shift(fill_value="")).to_numpy()
    ends = np.cumsum(heights + 1.3 * ROW * starts)
    y = ends - heights / 2
    figure = sheet(ends[-1] + 0.55, NARROW)
    axes = figure.add_subplot(xlabel=label, ylim=(ends[-1] + 0.04, 0))
    axes.set_yticks(y, names)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    axes.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    tops, colours = ends - heights, list(rows["colour"])
    axes.hlines(y, rows["low"], rows["high"], colours, linewidth=1.4)
    axes.scatter(rows["value"], y, 26, colours, linewidths=0, zorder=3)
    axes.vlines(rows["reference"], tops, ends, INK, linestyle=":", linewidth=1)
    for top, end in zip(tops[rows["marked"]], ends[rows["marked"]], strict=True):
        axes.axhspan(top, end, color=HIGHLIGHT, linewidth=0, zorder=0)
    at_the_edge = blended_transform_factory(figure.transFigure, axes.transData)
    style: dict[str, Any] = {"va": "center", "color": NAVY, "size": 8.5, "transform": at_the_edge}
    for top, heading in zip(tops[starts], rows.loc[starts, "heading"], strict=True):
        text = axes.text(0.012, top - 0.5 * ROW, wrapped(heading, NARROW - 0.3, 1), **style)
        text.set(bbox={"facecolor": "white", "linewidth": 0, "pad": 1}, in_layout=False)
    write_beside(axes, list(map(score, rows["value"])))
    legend(figure, [Line2D([], [], color=INK, linestyle=":", linewidth=1, label=reference)])
    return figure


def learning(points: pd.DataFrame, metric: str, target: float | None) -> Figure:
    """A panel for each ``unit``: the score by ``size``, as measured and as ``forecast``."""
    by_unit = points.groupby("unit", sort=False)
    figure, grid = panels(by_unit.ngroups, 2, 2.5, ylabel=axis_title(metric), xscale="log")
    measured: dict[str, Any] = {"color": NAVY, "marker": "o", "markersize": 4, "linewidth": 1.8}
    expected: dict[str, Any] = measured | {
        "linestyle": "--",
        "linewidth": 1.2,
        "markerfacecolor": "white",
    }
    aim: dict[str, Any] = {"color": ALARM, "linewidth": 0.9}
    for axes, (unit, own) in zip(grid, by_unit, strict=True):
        known, ahead = own[~own["forecast"]], own[own["times"] >= 1]
        axes.fill_between(own["size"], own["low"], own["high"], color=NAVY, alpha=0.12, linewidth=0)
        axes.plot(ahead["size"], ahead["value"], **expected)
        axes.plot(known["size"], known["value"], **measured)
        if target is not None:
            axes.axhline(target, **aim)
        axes.set_xticks(sizes := _apart(own["size"]), [f"{size:,}" for size in sizes])
        axes.xaxis.set_minor_locator(ticker.NullLocator())
        axes.set(xlabel=unit.capitalize(), title=f"More {unit}")
        axes.grid(axis="y")
        if axes is not grid[0]:
            axes.sharey(grid[0])
    grid[0].autoscale(axis="y")
    kinds = {"measured": measured, "forecast": expected} | ({"target": aim} if target else {})
    legend(figure, [Line2D([], [], label=label, **style) for label, style in kinds.items()])
    return figure


def _apart(sizes: pd.Series) -> list[int]:
    """From the largest down, the sizes whose labels have room on a logarithmic axis."""
    kept = [sizes.max()]
    step = (sizes.max() / sizes.min()) ** ((len(f"{sizes.max():,}") + 1) / 42)
    for size in sorted(sizes, reverse=True):
        kept += [size] * int(size * step < kept[-1])
    return kept
