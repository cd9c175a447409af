"""Figures of a benchmark on several problems."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tsclab.analysis.benchmark.robustness import Sweep
from tsclab.analysis.comparison import MARK, Comparison
from tsclab.analysis.measures import title
from tsclab.analysis.statistics.significance import ALPHA
from tsclab.report.headings import heading
from tsclab.report.plots.canvas import (
    INK,
    SMALLEST,
    Margins,
    Sheet,
    inches,
    keys,
    legend,
    panels,
    sheet,
    wrapped,
)
from tsclab.report.plots.fonts import USUAL
from tsclab.report.plots.palette import Palette
from tsclab.report.text import capital, p_value, score, short

OUTCOMES = {"win": ("#0072b2", "o"), "tie": ("#717581", "s"), "loss": ("#d55e00", "^")}
CELL = 0.68, 0.42  # inches
BOLD = {"weight": "bold", "family": USUAL}  # the cut-down font has no bold


def explain_mark(figure: Figure, comparison: Comparison) -> Figure:
    """Say what the mark after a name means, so that the figure can be shown alone."""
    if comparison.published and isinstance(figure, Sheet):
        figure.make_room(below=0.16)
        figure.supxlabel(f"{MARK} published result", x=0.995, y=0.005, ha="right", size=SMALLEST)
    return figure


def scatter(points: pd.DataFrame, comparison: Comparison) -> Figure:
    """A panel for each model ``against``, with a dot per problem. `points` are `scatter_points`."""
    names = dict(zip(comparison.models, comparison.marked.models, strict=True))
    values = points[["score", "score_against"]].to_numpy()
    margin = 0.04 * (np.ptp(values) or 1)
    limits = values.min() - margin, values.max() + margin
    others = points.groupby("against", sort=False)
    height = 3.9 if len(others) == 1 else 3.5 if len(others) in (2, 4) else 2.55
    columns, margins = 2 if len(others) == 4 else 3, Margins(top=0.42)
    figure, grid = panels(len(others), columns, height, margins, xlim=limits, ylim=limits)
    for axes, (other, own) in zip(grid, others, strict=True):
        model = own["model"].iloc[0]
        axes.plot(limits, limits, color=INK, linewidth=0.6)
        for outcome, (colour, marker) in OUTCOMES.items():
            at = own[own["outcome"] == outcome]
            style: dict = {"color": colour, "markersize": 4, "alpha": 0.75, "markeredgewidth": 0}
            axes.plot(at["score_against"], at["score"], marker, **style)
        pair, p = comparison.versus(model, other), comparison.p_values.loc[model, other]
        metric = capital(title(comparison.measure))
        axes.set_title(f"{metric}\n{_record(pair)}, p = {p_value(p)}", size=8)
        axes.set(xlabel=short(names[other]), ylabel=short(model))
        axes.set_aspect("equal")
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        axes.grid()
    marks = [
        Line2D([], [], color=colour, marker=marker, linestyle="none", markersize=4, label=outcome)
        for outcome, (colour, marker) in OUTCOMES.items()
    ]
    legend(figure, marks)
    shown = set(comparison.published) & set(points["against"])
    return explain_mark(figure, comparison) if shown else figure


def matrix(
    table: pd.DataFrame, comparison: Comparison, rows: list[str], columns: list[str]
) -> Figure:
    """Some of the pairs in `table`, which is `pairs.matrix`, coloured by their mean difference."""
    cells, means = table.set_index(["model", "against"]), comparison.scores.mean()
    marked = zip(comparison.models, comparison.marked.models, strict=True)
    names = {model: short(name, 40) for model, name in marked}
    grid = cells["difference"].unstack().loc[rows, columns].to_numpy()
    beside = [f"{names[model]}\n{score(means[model])}" for model in rows]
    above = [f"{names[model]}\n{score(means[model])}" for model in columns]
    longest = inches(names[model] for model in columns)
    slant: dict[str, Any] = {"rotation": 50, "ha": "left", "rotation_mode": "anchor"}
    is_slanted = longest > 1.1 * CELL[0]
    width = inches(names[model] for model in rows) + 0.2 + CELL[0] * len(columns)
    figure = sheet(0.9 + 0.7 * longest * is_slanted + CELL[1] * len(rows), max(width, 3.6))
    axes = figure.add_subplot(ylim=(len(rows), 0))
    # One model far behind the rest, such as one that guesses, must not leave all others white.
    reach = np.nanquantile(abs(grid), 0.75) * 1.5 or 1
    colours: dict = {"cmap": "RdBu", "vmin": -1.6 * reach, "vmax": 1.6 * reach}
    mesh = axes.pcolormesh(grid, edgecolors="white", linewidth=1, **colours)
    for (row, column), difference in np.ndenumerate(grid):
        if np.isfinite(difference):
            pair = cells.loc[rows[row], columns[column]]
            text = f"{difference:+z.3f}\n{_record(pair)}\n{p_value(pair['p'])}"
            is_light = np.dot(mesh.to_rgba(difference)[:3], [0.3, 0.59, 0.11]) > 0.5
            style = {"ha": "center", "va": "center", "color": INK if is_light else "white"}
            style |= BOLD if pair["p_holm"] < ALPHA else {}
            axes.text(column + 0.5, row + 0.5, text, style, size=SMALLEST)
    axes.set_yticks(np.arange(len(rows)) + 0.5, beside, size=7)
    axes.xaxis.tick_top()
    axes.set_xticks(np.arange(len(columns)) + 0.5, above, size=7, **slant if is_slanted else {})
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    key = (
        f"Mean {title(comparison.measure)} of the row less that of the column; the row's wins / "
        "ties / losses; Wilcoxon's p. Bold is significant after Holm's correction."
    )
    key += f" {MARK} published result." * bool(comparison.published)
    axes.set_xlabel(wrapped(key, max(CELL[0] * len(columns), 2.6), 5), size=7)
    return figure


def robustness(sweeps: list[Sweep], looks: Palette) -> Figure:
    """For each sweep: the models' mean scores, and beside them their mean ranks."""
    figure, grid = panels(2 * len(sweeps), 2, 2.6)
    for sweep, of_scores, of_ranks in zip(sweeps, grid[::2], grid[1::2], strict=True):
        table, clean = sweep.table(), next(iter(sweep.levels.values()))
        _along_levels(of_scores, sweep, table, clean.measure, looks)
        _along_levels(of_ranks, sweep, table, "mean_rank", looks)
        of_scores.set_ylabel(f"Mean {title(clean.measure)}")
        of_ranks.set_ylabel("Mean rank (1 is best)")
        of_ranks.invert_yaxis()
    shown = {model for sweep in sweeps for at in sweep.levels.values() for model in at.models}
    legend(figure, keys(looks, shown))
    return figure


def _along_levels(
    axes: Axes, sweep: Sweep, table: pd.DataFrame, column: str, looks: Palette
) -> None:
    for model, own in table.groupby("model", sort=False):
        axes.plot(own[column].to_numpy(), **looks[model].line)
    axes.set_xticks(range(len(sweep.levels)), [short(level, 10) for level in sweep.levels])
    axes.set_xlabel(heading(sweep.corruption) + ", on the test cases alone" * sweep.test_only)
    axes.set_title(f"{table['problems'].iloc[0]} problems")
    axes.grid(axis="y")


def _record(pair: "pd.Series | dict") -> str:
    return " / ".join(f"{pair[count]:.0f}" for count in ("wins", "ties", "losses"))
