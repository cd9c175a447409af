"""Figures over two factors: the heatmap, the map of winners and the surfaces."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tsclab.analysis.design.maps import POINT, FactorMap
from tsclab.evaluation.metrics import METRICS
from tsclab.report.headings import heading
from tsclab.report.plots.canvas import (
    INK,
    WIDTH,
    Margins,
    Sheet,
    heat,
    label_cells,
    legend,
    panels,
    sheet,
    thinned,
    wrapped,
)
from tsclab.report.plots.models import axis_title
from tsclab.report.plots.palette import Palette
from tsclab.report.text import short

MOST_ROWS, MOST_COLUMNS = 20, 30
ROW_HEIGHT, GRID_WIDTH = 0.3, 5.6  # inches


def bounded(grid: pd.DataFrame) -> pd.DataFrame:
    """As many evenly spaced rows and columns of `grid` as a figure can show."""
    rows, columns = range(grid.shape[0]), range(grid.shape[1])
    return grid.iloc[thinned(rows, MOST_ROWS), thinned(columns, MOST_COLUMNS)]


def heatmap(grids: dict[FactorMap, pd.DataFrame], metric: str) -> Figure:
    """A panel of coloured cells for each map, all on one scale."""
    values = pd.concat([grid.stack() for grid in grids.values()]).astype(float)
    scale = {"vmin": values.min(), "vmax": values.max(), "cmap": "viridis"}
    figure = _stacked(grids, lambda axes, grid: heat(axes, grid, _inches(grid), **scale))
    bar = figure.colorbar(figure.axes[0].collections[0], ax=figure.axes, aspect=14, pad=0.02)
    bar.set_label(axis_title(metric).replace(" ", "\n", 1))
    bar.ax.spines["outline"].set_visible(False)
    return figure


def winners_map(tables: dict[FactorMap, pd.DataFrame], looks: Palette) -> Figure:
    """Each cell in its winner's colour, or striped with the colours of the models that tie."""
    grids = {
        factor_map: factor_map.grid(
            table.astype({"model": object}).groupby(POINT)["model"].agg(list)
        )
        for factor_map, table in tables.items()
    }
    figure = _stacked(grids, lambda axes, grid: _stripes(axes, grid, looks))
    shown = {model for table in tables.values() for model in table["model"]}
    patches = [Patch(label=m, edgecolor="white", **looks[m].area) for m in looks if m in shown]
    legend(figure, patches)
    return figure


def surfaces(factor_map: FactorMap, means: pd.DataFrame, metric: str) -> Figure:
    """A surface for each model, seen from the corner where scores are lowest."""
    side, margins = WIDTH / 3, Margins(0.16, 0.04, 0, 0.24)
    figure, grid = panels(means.shape[1], 3, side + 0.1, margins, side, projection="3d")
    floor = np.floor(means.min(axis=None) + 0.2).clip(METRICS[metric].bounds[0], 0)
    top = max(np.ceil(means.max(axis=None)), 1)
    overall = factor_map.grid(means.mean(axis=1))
    slopes = [overall.diff(axis=axis).mean(axis=None) for axis in (1, 0)]
    axes: Any
    for axes, model in zip(grid, means, strict=True):
        heights = bounded(factor_map.grid(means[model]))
        x, y = np.meshgrid(heights.columns.astype(float), heights.index.astype(float))
        style = {"cmap": "viridis", "vmin": floor, "vmax": top, "edgecolor": INK, "linewidth": 0.15}
        axes.plot_surface(x, y, heights.to_numpy(float), **style)
        axes.plot(x.ravel(), y.ravel(), heights.to_numpy(float).ravel(), ".", c=INK, ms=0.8)
        axes.set(zlim=(floor, top), zticks=[floor, (floor + top) / 2, top])
        axes.set_title(short(model, 22), y=0.98)
        axes.set_box_aspect((1, 1, 0.8), zoom=0.84)
        axes.view_init(elev=24, azim=50)
        axes.tick_params(labelsize=7, pad=-3)
        for axis, name in ((axes.xaxis, factor_map.x), (axes.yaxis, factor_map.y)):
            axis.set_major_locator(ticker.MaxNLocator(3, steps=[1, 2, 5, 10]))
            axis.set_label_text(short(heading(name), 20), size=7)
        axes.zaxis.set_rotate_label(False)
        axes.zaxis.set_label_text(axis_title(metric), size=7, rotation=90)
        for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
            axis.labelpad = -7
            axis.set_pane_color("white")
        axes.xaxis.set_inverted(slopes[0] > 0)
        axes.yaxis.set_inverted(slopes[1] > 0)
    return figure


def _inches(grid: pd.DataFrame) -> tuple[float, float]:
    return GRID_WIDTH, max(grid.shape[0] * ROW_HEIGHT, 0.9 if grid.shape[0] > 1 else 0.4)


def _stacked(
    grids: dict[FactorMap, pd.DataFrame], draw: Callable[[Axes, pd.DataFrame], object]
) -> Sheet:
    """One panel above another, each as tall as its grid and its level names need."""
    shown = [bounded(grid) for grid in grids.values()]
    heights = [_inches(grid)[1] for grid in shown]
    figure = sheet(sum(heights) + 0.55 * len(shown))
    column = figure.subplots(len(shown), squeeze=False, height_ratios=heights)[:, 0]
    for axes, factor_map, grid in zip(column, grids, shown, strict=True):
        axes.set_xlabel(short(heading(factor_map.x)))
        axes.set_ylabel(wrapped(heading(factor_map.y), _inches(grid)[1] + 0.2))
        draw(axes, grid)
        upright = [len(text.get_text()) for text in axes.get_xticklabels() if text.get_rotation()]
        figure.set_figheight(figure.get_figheight() + 0.07 * max(upright, default=0))
    return figure


def _stripes(axes: Axes, grid: pd.DataFrame, looks: Palette) -> None:
    boxes: dict[str, list] = {}
    for (row, column), tied in np.ndenumerate(grid.to_numpy()):
        models = tied if isinstance(tied, list) else []
        edges = column + np.linspace(0.05, 0.95, len(models) + 1)
        low, high = row + 0.06, row + 0.94
        for model, left, right in zip(models, edges, edges[1:], strict=False):
            corners = [(left, low), (right, low), (right, high), (left, high)]
            boxes.setdefault(model, []).append(corners)
    for model, own in boxes.items():
        axes.add_collection(PolyCollection(own, edgecolor="white", lw=0, **looks[model].area))
    axes.set(xlim=(0, grid.shape[1]), ylim=(0, grid.shape[0]))
    label_cells(axes.xaxis, list(grid.columns), _inches(grid)[0])
    label_cells(axes.yaxis, list(grid.index), _inches(grid)[1])
    axes.spines[:].set_visible(False)
