"""A model's score along each of its parameters."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tsclab.analysis.design.ablation import Ablation
from tsclab.analysis.levels import level_text
from tsclab.analysis.measures import title
from tsclab.report.plots.canvas import INK, SMALLEST, Margins, panels
from tsclab.report.plots.palette import COLOURS, MARKERS
from tsclab.report.text import capital, short


def along_parameters(ablation: Ablation, metric: str) -> Figure:
    """A panel for each parameter that changes, and in it a line for each level of the others."""
    levels = ablation.parameters.map(level_text)
    changing = [name for name in levels if levels[name].nunique() > 1]
    margins = Margins(left=0.66, bottom=0.6)
    figure, grid = panels(len(changing), 2 if len(changing) == 4 else 3, 2.7, margins)
    for axes, name in zip(grid, changing, strict=True):
        _panel(axes, ablation, levels, name, metric)
        axes.set(xlabel=short(name), ylabel=capital(title(metric)), title=short(ablation.reference))
        axes.grid(axis="y")
        if axes is not grid[0]:
            axes.sharey(grid[0])
    grid[0].autoscale(axis="y")
    return figure


def _panel(axes: Axes, ablation: Ablation, levels: pd.DataFrame, name: str, metric: str) -> None:
    reference, effects = ablation.reference, ablation.effects
    order = _ordered(ablation.parameters[name])
    place = levels[name].map(order.index)
    base = effects.at[reference, metric]
    lines = _lines(levels, name, reference)[: len(COLOURS)]
    for number, (label, models) in enumerate(lines):
        models = list(place[models].sort_values().index)
        own = effects.loc[models]
        x = place[models] + 0.05 * (number - (len(lines) - 1) / 2)
        look: dict = {"color": COLOURS[number], "marker": MARKERS[number], "markersize": 4}
        axes.plot(x, own[metric], label=label, **look)
        axes.vlines(x, base + own["low"], base + own["high"], color=COLOURS[number], linewidth=1)
    axes.axhline(base, color=INK, linestyle=":", linewidth=1)
    ticks = [short(text, 12) + "*" * (text == levels.at[reference, name]) for text in order]
    axes.set_xticks(np.arange(len(order)), ticks, rotation=20 if len("".join(ticks)) > 24 else 0)
    axes.margins(x=0.1)
    if len(lines) > 1 or (lines and lines[0][0] != "the rest as given"):
        axes.legend(fontsize=SMALLEST, frameon=True, edgecolor="none")


def _lines(levels: pd.DataFrame, name: str, reference: str) -> list[tuple[str, list[str]]]:
    """The models that differ in `name` alone, after what sets their others from the reference's."""
    lines: dict[str, list[str]] = {}
    for model, own in levels.drop(columns=name).iterrows():
        changed = [f"{k} = {text}" for k, text in own.items() if text != levels.at[reference, k]]
        lines.setdefault(", ".join(changed) or "the rest as given", []).append(str(model))
    given = levels.at[reference, name]
    return [
        (short(label, 36), models)
        for label, models in lines.items()
        if (levels.loc[models, name] != given).any()
    ]


def _ordered(values: pd.Series) -> list[str]:
    """Numbers ascending, and then the rest as it first appears."""
    numbers = sorted(value for value in values if isinstance(value, int | float))
    return list(dict.fromkeys(map(level_text, [*numbers, *values])))
