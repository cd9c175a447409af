"""Which classes are confused."""

import pandas as pd
from matplotlib.figure import Figure

from tsclab.report.plots.canvas import (
    NARROW,
    WIDTH,
    Margins,
    are_crowded,
    heat,
    inches,
    panels,
    room,
    wrapped,
)
from tsclab.report.text import percent, short

MOST_CLASSES = 20
CELL = 0.2  # the inches that three digits need


def confusion(table: pd.DataFrame, models: list[str]) -> Figure:
    """For each model, the per cent of each true class that got each answer."""
    table = table.astype(dict.fromkeys(["model", "truth", "predicted"], str))
    table = table[table["model"].isin(models)]
    classes = _most_confused(table)
    labels = [short(name, 20) for name in classes]
    left = 0.32 + inches(labels)
    least = left + max(1.1, CELL * len(classes)) + 0.12
    columns = max(1, min(len(models), 3, int(WIDTH / least)))
    width = max(least, min(WIDTH / columns, NARROW, left + 0.6 * len(classes) + 0.5))
    size = width - left - 0.12, min(width - left, max(0.9, 0.3 * len(classes)))
    margins = Margins(left, 0.32 + (inches(labels) if are_crowded(labels, size[0]) else 0.14))
    height = size[1] + margins.bottom + margins.top
    figure, grid = panels(len(models), columns, height, margins, widest=width)
    for axes, model in zip(grid, models, strict=True):
        own = table[table["model"] == model]
        shares = own.pivot(index="truth", columns="predicted", values="share")
        shares = shares.reindex(index=classes, columns=classes)
        axes.set_facecolor("#f7f7f7")
        heat(axes, shares, size, _per_cent, cmap="Blues", vmin=-0.1, vmax=1)
        axes.invert_yaxis()
        axes.set(title=wrapped(model, room(axes), 1), xlabel="Predicted", ylabel="True class")
    return figure


def _per_cent(share: float) -> str:
    return percent(share).removesuffix("%")


def _most_confused(table: pd.DataFrame) -> list[str]:
    """The classes in their order; of too many, those that take part in the most mistakes."""
    classes = list(dict.fromkeys([*table["truth"], *table["predicted"]]))
    wrong = table[table["truth"] != table["predicted"]].melt("cases", ["truth", "predicted"])
    mistakes = wrong.groupby("value")["cases"].sum().reindex(classes, fill_value=0)
    kept = set(mistakes.nlargest(MOST_CLASSES).index)
    return [name for name in classes if name in kept]
