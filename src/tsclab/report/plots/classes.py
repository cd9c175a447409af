"""Figures about the classes: what they look like, and which are confused."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tsclab.data.recipe import BuiltInRecipe
from tsclab.report.plots.canvas import INK, WIDTH, heat, legend, panels, sheet, thinned
from tsclab.report.text import short

MOST_EXAMPLES, MOST_CLASSES, MOST_POINTS = 6, 12, 2000
NOISY: dict[str, Any] = {"color": "#7fa9d1", "linewidth": 0.5}
CLEAN: dict[str, Any] = {"color": INK, "linewidth": 0.9}


def gallery(recipes: list[BuiltInRecipe]) -> Figure:
    """A noise-free series of each class, in rows of one generator each."""
    examples = [recipe.clean_examples() for recipe in recipes]
    most = min(MOST_EXAMPLES, max(len(labels) for _, labels in examples))
    columns = most if most < 5 else 3
    rows = [math.ceil(min(most, len(labels)) / columns) for _, labels in examples]
    figure = sheet(1.25 * sum(rows) + 0.2)
    grid = figure.add_gridspec(sum(rows), columns)
    for i, (recipe, (series, labels)) in enumerate(zip(recipes, examples, strict=True)):
        for j, label in enumerate(labels[:most]):
            axes = figure.add_subplot(grid[sum(rows[:i]) * columns + j], xlabel="Time")
            axes.plot(series[j, 0, :MOST_POINTS], **CLEAN)
            axes.set_title(short(label))
            axes.set_ylabel("" if j % columns else recipe.name)
    return figure


def noisy_example(recipe: BuiltInRecipe) -> Figure:
    """One drawn series of the first two classes, beside a noise-free one."""
    clean, labels = recipe.clean_examples()
    data = recipe.draw()
    figure, grid = panels(2, 2, 1.7, xlabel="Time")
    for axes, label, series in zip(grid, labels, clean, strict=False):
        axes.plot(data.X[int(np.argmax(data.y == label))][0, :MOST_POINTS], **NOISY)
        axes.plot(series[0, :MOST_POINTS], **CLEAN)
        axes.set_title(short(label))
    grid[0].set_ylabel("Value")
    kinds = {"a drawn case": NOISY, "a noise-free case": CLEAN}
    legend(figure, [Line2D([], [], label=label, **style) for label, style in kinds.items()])
    return figure


def confusion(table: pd.DataFrame, models: list[str]) -> Figure:
    """For each model, the share of each true class that got each answer."""
    table = table.astype(dict.fromkeys(["model", "truth", "predicted"], str))
    classes = thinned(list(dict.fromkeys([*table["truth"], *table["predicted"]])), MOST_CLASSES)
    columns = min(len(models), 4 if len(models) > 6 else 3)
    rows = math.ceil(len(models) / columns)
    names = 0.5 + 0.065 * max(len(short(name, 20)) for name in classes)
    side = min(2.4, (WIDTH - 0.8 - names) / columns - 0.1)
    figure = sheet(rows * (side + 0.3) + names, names + 0.9 + columns * (side + 0.1))
    grid = figure.subplots(rows, columns, squeeze=False).ravel()
    for axes in grid[len(models) :]:
        axes.remove()
    for place, (axes, model) in enumerate(zip(grid, models, strict=False)):
        shares = table[table["model"] == model].pivot(
            index="truth", columns="predicted", values="share"
        )
        shares = shares.reindex(index=classes, columns=classes).fillna(0)
        mesh = heat(axes, shares, (side, side), cmap="Blues", vmin=0, vmax=1)
        axes.invert_yaxis()
        axes.set(title=short(model, int(side / 0.075)), xlabel="Predicted", ylabel="True class")
        if place % columns:
            axes.set(yticks=[], ylabel="")
        if place < len(models) - columns or place < (rows - 1) * columns:
            axes.set(xticks=[], xlabel="")
    bar = figure.colorbar(mesh, ax=list(grid[: len(models)]), shrink=min(1, 1.5 / rows), pad=0.02)
    bar.set_label("Share of the true class")
    return figure
