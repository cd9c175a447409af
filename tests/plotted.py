"""Reads the points out of a report's figures, and looks for each in the figure's table."""

import numpy as np
import pandas as pd
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.container import BarContainer

from tsclab.analysis.overview import Analysis
from tsclab.report.contents import parts
from tsclab.report.exhibits import Chart
from tsclab.report.outputs import tables


def is_measured(axis):
    """Whether places on an axis are values, and not rows or cells with names."""
    ticks = axis.get_majorticklocs()
    labels = axis.get_major_formatter().format_ticks(ticks)
    is_named = type(axis.get_major_locator()).__name__ == "FixedLocator" and not all(
        label.replace(",", "") == f"{tick:g}" or label == f"{tick:.3g}"
        for tick, label in zip(ticks, labels, strict=True)
    )
    return len(ticks) > 0 and not is_named


def plotted(axes):
    """Arrays with a row per point: of markers, of series, of bars and of coloured cells."""
    if axes.name == "3d":
        yield from (np.transpose(line.get_data_3d()) for line in axes.lines)
        return
    measured = [is_measured(axes.xaxis), is_measured(axes.yaxis)]
    for line in axes.lines:
        is_marked = line.get_marker() != "None"
        is_series = len(line.get_xydata()) > 10 and line.get_drawstyle() == "default"
        if line.get_markevery() == []:  # unmarked, but it starts at a value, such as a rank
            yield line.get_xydata()[:1, measured]
        elif is_marked or is_series:
            yield line.get_xydata()[:, measured]
    for drawn in axes.collections:
        if isinstance(drawn, PathCollection):
            yield np.asarray(drawn.get_offsets())[:, measured]
        elif isinstance(drawn, QuadMesh):
            yield np.ma.compressed(drawn.get_array())[:, None]
    for bars in (each for each in axes.containers if isinstance(each, BarContainer)):
        yield np.array([bar.get_bbox().max for bar in bars])[:, measured]


def assert_points_are_in_tables(run):
    analysis = Analysis(run)
    made = tables(analysis)
    for chart in (part for _, part in parts(analysis) if isinstance(part, Chart)):
        cells = made[chart.table].astype(object)
        numbers = cells.apply(pd.to_numeric, errors="coerce").to_numpy(float)
        grids = [axes for axes in chart.make().axes if axes.get_label() != "<colorbar>"]
        points = [point for axes in grids for each in plotted(axes) for point in each]
        points = [point for point in points if len(point) and np.isfinite(point).all()]
        assert points or chart.name == "winners", chart.name  # its stripes have their own test
        for point in points:
            found = (abs(numbers[:, :, None] - point) < 2e-6).any(axis=1).all(axis=1)
            assert found.any(), (chart.name, point)
