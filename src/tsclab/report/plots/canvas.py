"""The page on which every figure is drawn, and the parts that several figures share."""

import io
import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox
from rich.cells import cell_len

from tsclab.report.plots.palette import Palette
from tsclab.report.text import score, short

WIDTH, NARROW = 7.2, 4.0  # inches: two columns of a journal; what can be read on a phone
DPI = 200
SMALLEST, LETTER = 6.5, 0.066  # points of text; inches for a letter of the usual size
INK, FAINT, HIGHLIGHT, ALARM = "#222222", "#e4e4e4", "#e8eef9", "#b3261e"
REFERENCES: dict[str, dict[str, Any]] = {
    "ceiling": {"label": "best possible", "color": INK, "linestyle": (0, (5, 2)), "linewidth": 1},
    "chance": {"label": "chance", "color": INK, "linestyle": ":", "linewidth": 1},
}
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a model may be called a_b$
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titley": 1,  # or it is sought anew on every draw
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


class Margins(NamedTuple):
    """The inches around a panel's axes. By default they hold one line of each label."""

    left: float = 0.58
    bottom: float = 0.48
    right: float = 0.12
    top: float = 0.3


class Sheet(Figure):
    """A figure that shows itself in a notebook without pyplot.

    If it was made by `panels`, `tiles` has the box of each, in inches. Each can be read alone, so a
    narrow page may cut them apart.
    """

    tiles: Sequence[Bbox] = ()

    def make_room(self, below: float = 0, above: float = 0) -> None:
        """Grow by some inches, and leave the panels their size."""
        old, new = self.get_figheight(), self.get_figheight() + below + above
        self.set_figheight(new)
        self.tiles = [tile.translated(0, below) for tile in self.tiles]
        for axes in self.axes if self.tiles else []:
            x, y, width, height = axes.get_position(original=True).bounds
            axes.set_position((x, (y * old + below) / new, width, height * old / new))

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=DPI // 2)
        return image.getvalue()


def sheet(height: float, width: float = WIDTH) -> Sheet:
    """An empty figure that lays itself out."""
    return Sheet(figsize=(width, height), dpi=DPI, layout="constrained")


def panels(
    n: int,
    columns: int,
    height: float,
    margins: Margins | None = None,
    widest: float = NARROW,
    **options: Any,
) -> tuple[Sheet, list[Axes]]:
    """`n` panels of the given height and at most `widest` inches, in even rows up to `columns`.

    Their margins are fixed, since measuring the labels of many takes longer than drawing them.
    """
    left, bottom, right, top = margins or Margins()
    rows = math.ceil(n / columns)
    columns = math.ceil(n / rows)
    width = min(WIDTH / columns, widest)
    figure = Sheet(figsize=(columns * width, rows * height), dpi=DPI)
    corners = [(i % columns * width, (rows - 1 - i // columns) * height) for i in range(n)]
    figure.tiles = [Bbox.from_bounds(x, y, width, height) for x, y in corners]
    inner = [
        (x + left, y + bottom, width - left - right, height - bottom - top) for x, y in corners
    ]
    size = np.tile(figure.get_size_inches(), 2)
    return figure, [figure.add_axes(tuple(box / size), **options) for box in inner]


def inches(texts: Iterable[str]) -> float:
    """About how wide the widest of some lines is."""
    return LETTER * max(map(cell_len, texts), default=0)


def wrapped(text: str, width: float, lines: int = 2) -> str:
    """`text` on at most so many lines, of about `width` inches."""
    letters = max(4, int(width * len(text) / max(inches([text]), LETTER)))
    parts = textwrap.wrap(text, letters)
    return "\n".join([*parts[: lines - 1], short(" ".join(parts[lines - 1 :]), letters)]).strip()


def named_rows(
    names: Sequence[object], label: str, row_height: float = 0.25, beside: float = 0
) -> tuple[Sheet, Axes]:
    """Axes with a row for each name, at y = 0, 1, ... from the top, and `label` below.

    `beside` is the inches that something to the right of them needs.
    """
    ticks = [short(name) for name in names]
    width = max(NARROW, inches(ticks) + 2.6 + beside)
    label = wrapped(label, width - inches(ticks) - beside - 0.2, 3)
    figure = sheet(0.62 + 0.13 * label.count("\n") + row_height * len(names), width)
    axes = figure.add_subplot(xlabel=label, ylim=(len(names) - 0.4, -0.6))
    axes.set_yticks(range(len(names)), ticks)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return figure, axes


def write_beside(axes: Axes, texts: Sequence[str]) -> None:
    """Put a text to the right of each named row."""
    for y, text in zip(axes.get_yticks(), texts, strict=True):
        axes.annotate(
            text, (1, y), (5, 0), axes.get_yaxis_transform(), "offset points", va="center"
        )


def legend(figure: Sheet, handles: Sequence[Artist]) -> None:
    """Put a key below the figure, which grows to hold it."""
    labels = [short(handle.get_label()) for handle in handles]
    widths = [0.55 + inches([label]) for label in labels]
    columns = len(labels)
    while columns > 1 and sum(map(max, np.array_split(widths, columns))) > figure.get_figwidth():
        columns -= 1
    rows = math.ceil(len(labels) / columns)
    columns = math.ceil(len(labels) / rows)
    figure.make_room(below=0.1 + 0.17 * rows)
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1.4)


def keys(looks: Palette, models: Iterable[str], kind: str = "line") -> list[Artist]:
    """Legend entries for `models`, as a "line" or a "point", in the study's order."""
    shown = set(models)
    return [Line2D([], [], label=m, **getattr(looks[m], kind)) for m in looks if m in shown]


def reference_keys(table: pd.DataFrame) -> list[Artist]:
    """Legend entries for the reference lines that `table` has values for."""
    known = [name for name in REFERENCES if name in table and table[name].notna().any()]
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


def label_cells(axis: Axis, levels: Sequence[object], length: float) -> None:
    """Name the unit cells along `axis`, which is about `length` inches long, without overlaps."""
    step = math.ceil(len(levels) * 0.14 / length)
    labels = [short(level, 20) for level in levels[::step]]
    upright = isinstance(axis, XAxis) and are_crowded(labels, length)
    axis.set_ticks(np.arange(len(levels))[::step] + 0.5, labels, rotation=90 if upright else 0)
    axis.set_tick_params(length=0)


def are_crowded(labels: Sequence[str], length: float) -> bool:
    """Whether labels would touch, side by side on `length` inches."""
    return len(labels) * (1.1 * inches(labels) + 0.05) > length


def heat(
    axes: Axes,
    grid: pd.DataFrame,
    size: tuple[float, float],
    write: Callable[[float], str] = score,
    **options: Any,
) -> Any:
    """Colour a grid of about `size` inches, and `write` the values if they fit. Gives the mesh."""
    values = grid.to_numpy(float)
    mesh = axes.pcolormesh(values, edgecolors="white", linewidth=0.3, **options)
    label_cells(axes.xaxis, list(grid.columns), size[0])
    label_cells(axes.yaxis, list(grid.index), size[1])
    axes.spines[:].set_visible(False)
    texts = {at: write(value) for at, value in np.ndenumerate(values) if np.isfinite(value)}
    widest = inches(texts.values()) + 0.02
    points = min(8, 8 * size[0] / grid.shape[1] / widest, 45 * size[1] / grid.shape[0])
    for (row, column), text in texts.items() if points >= SMALLEST else []:
        light = np.dot(mesh.to_rgba(values[row, column])[:3], [0.3, 0.59, 0.11]) > 0.5
        style = {"ha": "center", "va": "center", "color": INK if light else "white"}
        axes.text(column + 0.5, row + 0.5, text, style, size=points, in_layout=False)
    return mesh


def room(axes: Axes) -> float:
    """The inches that a text may take, if it is centred above or below a panel's axes."""
    return axes.get_position().width * axes.figure.bbox.width / DPI + 2 * Margins().right - 0.04
