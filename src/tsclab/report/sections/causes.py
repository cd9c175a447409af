"""The section on which factors and descriptors explain the score."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from tsclab.analysis.design import effects
from tsclab.analysis.design.descriptors import descriptor_fit, descriptor_points
from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.analysis.statistics.variance import Term
from tsclab.report.exhibits import Chart, Exhibit, Table, with_points
from tsclab.report.plots import causes as plots
from tsclab.report.text import capital
from tsclab.report.wording.findings import best_descriptor
from tsclab.report.wording.phrases import scope_note

LEARNERS = "Models that guess are left out."


def causes(analysis: Analysis) -> Iterator[Exhibit]:
    """Shares of the variance, main effects and interactions, then the entropies."""
    if analysis.factors and analysis.learners:
        yield from _effects(analysis)
        yield from _descriptors(analysis)


def _effects(analysis: Analysis) -> Iterator[Exhibit]:
    metric = analysis.metric
    shares = effects.variance_shares(analysis)
    if len(shares) > 1:
        heading = f"Shares of the variance in {title(metric)}"
        caption = f"The model counts as a factor. {LEARNERS}"
        yield Chart("variance_shares", heading, caption, partial(plots.variance_shares, shares))
        yield Table("variance_shares", heading, caption, shares.copy, folded=True)
    caption = f"An effect is a level's distance from the mean of its factor's levels. {LEARNERS}"
    make = partial(_main_effects, analysis)
    yield Table("main_effects", "Main effects", caption, make, folded=True)
    if shares["kind"].eq(Term.PAIR).any():
        caption = f"Each is a mean, less what the two main effects predict. {LEARNERS}"
        make = partial(effects.interactions, analysis)
        yield Table("interactions", "Interactions", caption, make, folded=True)


def _main_effects(analysis: Analysis) -> pd.DataFrame:
    table = effects.main_effects(analysis)
    return table.assign(note=table.pop("scope").map(scope_note))


def _descriptors(analysis: Analysis) -> Iterator[Exhibit]:
    metric = analysis.metric
    fits = descriptor_fit(analysis)
    if len(fits):
        method = "R² is that of a monotone curve, on conditions that it was not fitted to."
        chart = Chart(
            "descriptors",
            f"{capital(title(metric))} against entropy",
            f"{best_descriptor(fits, title(metric))} A dot is the models' mean on one dataset. "
            f"{LEARNERS} {method}",
            lambda: plots.descriptors(descriptor_points(analysis), fits, metric),
            table="descriptor_points",
        )
        yield from with_points(chart, descriptor_points(analysis).reset_index)
        yield Table(
            "descriptors", "How well each descriptor predicts", method, fits.copy, folded=True
        )
