"""Figures that set the models side by side."""

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.measures import COSTS, title
from tsclab.analysis.statistics.letters import letter
from tsclab.report.plots.canvas import (
    HIGHLIGHT,
    INK,
    NARROW,
    REFERENCES,
    WIDTH,
    Sheet,
    inches,
    keys,
    legend,
    log_scale,
    named_rows,
    sheet,
    write_beside,
)
from tsclab.report.plots.palette import RECOMMENDED, Palette
from tsclab.report.text import capital, p_value, rank, score, short

SHORTEST = 1e-6  # seconds; a logarithmic axis has no place for zero
MOST_DOTS = 150


def axis_title(measure: str) -> str:
    """A measure's name with its unit."""
    return capital(title(measure)) + (" per fold (s)" if measure in COSTS else "")


def boxes(rows: pd.DataFrame, comparison: Comparison, looks: Palette) -> Figure:
    """A box of each compared model's values in `rows`, over a dot for each if they are few."""
    measure = comparison.measure
    figure, axes = named_rows(comparison.models, axis_title(measure), row_height=0.3)
    values = rows[measure].clip(lower=SHORTEST) if measure in COSTS else rows[measure]
    for y, model in enumerate(comparison.models):
        own, look = values[rows["model"] == model].to_numpy(), looks[model]
        quartiles = np.quantile(own, [0, 0.25, 0.5, 0.75, 1])
        axes.plot(quartiles[[0, 4]], [y, y], color=INK, linewidth=0.6, marker="|", zorder=1)
        width = quartiles[3] - quartiles[1]
        tint = {"facecolor": 0.3 + 0.7 * np.array(to_rgb(look.colour))}  # the dots show through
        axes.barh(y, width, 0.6, quartiles[1], edgecolor=INK, linewidth=0.6, **look.area | tint)
        axes.plot(quartiles[[2, 2]], [y - 0.3, y + 0.3], color=INK, solid_capstyle="butt")
        if len(own) <= MOST_DOTS:
            size = 6 if len(own) < 30 else 3.5
            jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(own))
            axes.plot(
                own, y + jitter, ".", color=INK, alpha=0.5, markersize=size, markeredgewidth=0
            )
    axes.use_sticky_edges = False
    if measure in COSTS:
        log_scale(axes, values.to_numpy())
    return figure


def intervals(
    table: pd.DataFrame, value: str, label: str, looks: Palette, beside: float = 0
) -> Sheet:
    """A dot at each model's `value`, with a line from ``low`` to ``high``."""
    figure, axes = named_rows(list(table["model"]), label, beside=beside)
    for y, row in enumerate(table.to_dict("records")):
        look = looks[row["model"]]
        axes.plot([row["low"], row["high"]], [y, y], color=look.colour, linewidth=0.6 + look.weight)
        axes.plot(row[value], y, **look.point)
    return figure


def scores(table: pd.DataFrame, metric: str, chance: float, looks: Palette) -> Figure:
    """Each model's score with its interval, against what guessing gives."""
    figure = intervals(table, metric, axis_title(metric), looks, beside=0.4)
    axes = figure.axes[0]
    write_beside(axes, list(map(score, table[metric])))
    if np.isfinite(chance):
        axes.axvline(chance, **REFERENCES["chance"])
        axes.annotate(
            "chance",
            (chance, -0.6),
            (0, 2),
            textcoords="offset points",
            ha="center",
            annotation_clip=False,
        )
    for y, model in enumerate(table["model"]):
        if looks[model] is RECOMMENDED:
            axes.axhspan(y - 0.45, y + 0.45, color=HIGHLIGHT, linewidth=0, zorder=0)
    return figure


def differences(comparison: Comparison, looks: Palette) -> Figure:
    """How far each model is behind the leader, with its wins, ties and losses."""
    best = comparison.models[0]
    pairs = comparison.pairs().iloc[: len(comparison.models) - 1]
    label = f"{capital(title(comparison.measure))} of {short(best)}, less that of each other model"
    figure = intervals(pairs.assign(model=pairs["against"]), "difference", label, looks, 1.5)
    axes = figure.axes[0]
    axes.axvline(0, color=INK, linewidth=0.8)
    records = [
        f"{p.wins} / {p.ties} / {p.losses},  p = {p_value(p.p_holm)}" for p in pairs.itertuples()
    ]
    write_beside(axes, records)
    axes.set_title("wins / ties / losses", x=1.01, ha="left", size=8)
    return figure


def critical_difference(comparison: Comparison, looks: Palette) -> Figure:
    """Mean ranks on an axis. A bar joins each group, with a dot on each of its members."""
    ranks = comparison.mean_ranks
    k, half = len(ranks), (len(ranks) + 1) // 2
    bars = [(letter(i), group) for i, group in enumerate(comparison.groups) if len(group) > 1]
    first_row = 0.8 * len(bars) + 1.2
    width = 2 * (inches(map(short, ranks.index)) + 0.85) + 0.35 * k
    figure = sheet(0.55 + 0.19 * (first_row + half), min(max(width, NARROW), WIDTH))
    edges = 1 - 0.05 * k, k + 0.05 * k
    axes = figure.add_subplot(xlim=edges, ylim=(first_row + half - 0.4, 0), yticks=[])
    axes.set_xticks(range(1, k + 1, 1 + k // 15))
    axes.set_xlabel(f"Mean rank by {title(comparison.measure)} (1 is best)")
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, k))
    for place, (model, mean) in enumerate(ranks.items()):
        left = place < half
        x, y = edges[not left], first_row + (place if left else k - 1 - place)
        axes.plot([mean, mean, x], [0, y, y], **looks[model].line, markevery=[])
        own = "".join(name for name, group in bars if model in group)
        text = f" {short(model)} ({rank(mean)}) {own} ".replace("  ", " ")
        axes.text(x, y, text, ha="right" if left else "left", va="center")
    for row, (name, group) in enumerate(bars, start=1):
        at, y = np.sort(ranks[group].to_numpy()), 0.8 * row
        axes.plot(at, np.full(len(at), y), "o-", color=INK, linewidth=2, markersize=4)
        axes.annotate(
            name, (at[0], y), (-5, 0), textcoords="offset points", ha="right", va="center"
        )
    return figure


def cost(table: pd.DataFrame, metric: str, looks: Palette) -> Figure:
    """Score against training time, with the Pareto front."""
    figure = sheet(2.6, NARROW)
    axes = figure.add_subplot(xlabel=axis_title("fit_seconds"), ylabel=axis_title(metric))
    seconds, front = table["fit_seconds"].clip(lower=SHORTEST), table["pareto"]
    line = Line2D([], [], color=INK, linewidth=0.8, drawstyle="steps-post", label="Pareto front")
    scores = table.loc[front, metric].to_numpy()
    line.set_data(np.r_[seconds[front], seconds.max()], np.r_[scores, scores[-1]])
    axes.add_line(line)
    for model, x, y in zip(table["model"], seconds, table[metric], strict=True):
        axes.plot(x, y, **looks[model].point)
    log_scale(axes, seconds.to_numpy())
    axes.margins(0.08)
    axes.grid()
    legend(figure, [*keys(looks, table["model"], "point"), line])
    return figure


def reliability(table: pd.DataFrame, looks: Palette) -> Figure:
    """Each model's accuracy against its confidence. A dot's area is its share of the cases."""
    figure = sheet(3, NARROW)
    axes = figure.add_subplot(xlabel="Confidence", ylabel="Accuracy", aspect="equal")
    axes.set(xlim=(0, 1.04), ylim=(-0.04, 1.04))
    axes.plot([0, 1], [0, 1], color=INK, linestyle=":", linewidth=1)
    for model, own in table.groupby("model", sort=False):
        look, x, y = looks[model], own["confidence"], own["accuracy"]
        label = f"{short(model, 20)}: {score(own['calibration_error'].iloc[0])}"
        axes.plot(x, y, **look.line, markevery=[], label=label)
        areas = 2 + 120 * own["cases"] / own["cases"].sum()
        axes.scatter(
            x,
            y,
            areas,
            color=look.colour,
            marker=look.marker,
            linewidths=0,
            zorder=look.line["zorder"],
        )
    legend(figure, axes.lines[1:])
    return figure
