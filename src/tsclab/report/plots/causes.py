"""Figures of what explains the score."""

import pandas as pd
from matplotlib import ticker
from matplotlib.figure import Figure

from tsclab.analysis.statistics.variance import Term
from tsclab.report.headings import plain_terms
from tsclab.report.plots.canvas import (
    INK,
    Margins,
    log_scale,
    named_rows,
    panels,
    room,
    thinned,
    wrapped,
)
from tsclab.report.plots.models import axis_title
from tsclab.report.text import percent, score

MOST_POINTS = 1000
SHADES = {Term.MAIN: "#44546a", Term.PAIR: "#8d9bb0", Term.RESIDUAL: "#cfcfcf"}


def variance_shares(shares: pd.DataFrame) -> Figure:
    """A bar for each term: dark for a factor, lighter for a pair, grey for the rest."""
    figure, axes = named_rows(list(map(plain_terms, shares["term"])), "Share of the variance")
    bars = axes.barh(range(len(shares)), shares["share"], 0.65, color=shares["kind"].map(SHADES))
    axes.bar_label(bars, fmt=percent, padding=3)
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    axes.set_xmargin(0.15)
    return figure


def descriptors(points: pd.DataFrame, fits: pd.DataFrame, metric: str) -> Figure:
    """The score against each descriptor, the most telling first."""
    points = points.iloc[thinned(range(len(points)), MOST_POINTS)]
    figure, grid = panels(len(fits), 2 if len(fits) == 4 else 3, 2.2, Margins(bottom=0.6))
    for axes, fit in zip(grid, fits.itertuples(), strict=True):
        x = points[fit.descriptor]
        axes.plot(x, points["score"], "o", color=INK, alpha=0.55, markersize=3.5, markeredgewidth=0)
        axes.set(xlabel=wrapped(fit.title, room(axes)), ylabel=axis_title(metric))
        axes.set_title(f"R² {percent(fit.r2)}, Spearman {score(fit.spearman)}", size=8)
        axes.locator_params(axis="x", nbins=3)
        axes.grid()
        if fit.descriptor == "signal_to_noise" and x.min() > 0:
            log_scale(axes, x.to_numpy())
    return figure
