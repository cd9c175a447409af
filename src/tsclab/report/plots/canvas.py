"""The page on which every figure is drawn, and the parts that several figures share."""

import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tsclab.report.plots.palette import Palette
from tsclab.report.text import short

WIDTH = 7.2  # inches: two columns of a journal
DPI = 200
INK, FAINT, ALARM = "#222222", "#e4e4e4", "#b3261e"
REFERENCES: dict[str, dict[str, Any]] = {
    "ceiling": {"label": "best possible", "color": INK, "linestyle": (0, (5, 2)), "linewidth": 1},
    "chance": {"label": "chance", "color": INK, "linestyle": ":", "linewidth": 1},
}
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a model may be called a_b$
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "hatch.linewidth": 0.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}


class Sheet(Figure):
    """A figure that shows itself in a notebook without pyplot."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=DPI // 2)
        return image.getvalue()


def sheet(height: float, width: float = WIDTH) -> Sheet:
    """An empty figure that lays itself out."""
    return Sheet(figsize=(width, height), dpi=DPI, layout="constrained")


def panels(n: int, columns: int, height: float, **options: Any) -> tuple[Sheet, list[Axes]]:
    """`n` axes of the given height, in even rows of at most `columns`."""
    rows = math.ceil(n / columns)
    figure = sheet(rows * height + 0.3)
    grid = figure.add_gridspec(rows, math.ceil(n / rows))
    return figure, [figure.add_subplot(grid[i], **options) for i in range(n)]


def named_rows(names: Sequence[object], label: str, row_height: float = 0.25) -> tuple[Sheet, Axes]:
    """Axes with a row for each name, at y = 0, 1, ... from the top, and `label` below."""
    figure = sheet(0.75 + row_height * len(names))
    axes = figure.add_subplot(xlabel=label, ylim=(len(names) - 0.4, -0.6))
    axes.set_yticks(range(len(names)), [short(name) for name in names])
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return figure, axes


def legend(figure: Figure, handles: Sequence[Artist]) -> None:
    """Put a key below the figure, which grows to hold it."""
    labels = [short(handle.get_label()) for handle in handles]
    widths = [0.55 + 0.066 * len(label) for label in labels]  # inches
    columns = len(labels)
    while columns > 1 and sum(map(max, np.array_split(widths, columns))) > figure.get_figwidth():
        columns -= 1
    rows = math.ceil(len(labels) / columns)
    columns = math.ceil(len(labels) / rows)
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.17 * rows)
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1.4)


def keys(looks: Palette, models: Iterable[str], kind: str = "line") -> list[Artist]:
    """Legend entries for `models`, as a "line" or a "point", in the study's order."""
    shown = set(models)
    return [Line2D([], [], label=m, **getattr(looks[m], kind)) for m in looks if m in shown]


def reference_keys(table: pd.DataFrame) -> list[Artist]:
    """Legend entries for the reference lines that `table` has values for."""
    known = [name for name in REFERENCES if table[name].notna().any()]
    return [Line2D([], [], **REFERENCES[name]) for name in known]


def log_scale(axes: Axes, values: np.ndarray) -> None:
    """If `values` span a decade or more, make x logarithmic, with plain numbers for ticks."""
    decades = np.log10(np.nanmax(values) / np.nanmin(values))
    if decades < 1:
        return
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1,) if decades > 1.6 else (1, 2, 5)))
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_locator(ticker.NullLocator())


def thinned(items: Sequence | np.ndarray, most: int) -> list:
    """At most `most` of `items`, evenly spaced, from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[place] for place in places]


def label_cells(axis: Axis, levels: Sequence[object], inches: float) -> None:
    """Name the unit cells along `axis`, which is about `inches` long, without overlaps."""
    step = math.ceil(len(levels) * 0.14 / inches)
    labels = [short(level, 20) for level in levels[::step]]
    crowded = (
        isinstance(axis, XAxis) and len(labels) * 0.075 * (max(map(len, labels)) + 0.5) > inches
    )
    axis.set_ticks(np.arange(len(levels))[::step] + 0.5, labels, rotation=90 if crowded else 0)
    axis.set_tick_params(length=0)


def heat(axes: Axes, grid: pd.DataFrame, inches: tuple[float, float], **options: Any) -> Any:
    """Colour a grid of about `inches`, and write the values in if they fit. Returns the mesh."""
    mesh = axes.pcolormesh(grid.to_numpy(float), edgecolors="white", linewidth=0.3, **options)
    label_cells(axes.xaxis, list(grid.columns), inches[0])
    label_cells(axes.yaxis, list(grid.index), inches[1])
    axes.spines[:].set_visible(False)
    size = min(7.5, 25 * inches[0] / grid.shape[1], 45 * inches[1] / grid.shape[0])
    if size > 5:
        for (row, column), value in np.ndenumerate(grid.to_numpy(float)):
            if np.isfinite(value):
                light = np.dot(mesh.to_rgba(value)[:3], [0.3, 0.59, 0.11]) > 0.5
                style = {"ha": "center", "va": "center", "color": INK if light else "white"}
                text = f"{value:z.2f}"
                axes.text(column + 0.5, row + 0.5, text, style, size=size, in_layout=False)
    return mesh
