"""The section on which factors and descriptors explain the score."""

from collections.abc import Iterator
from functools import partial

from tsclab.analysis import effects
from tsclab.analysis.explanations import descriptor_fit, descriptor_points
from tsclab.analysis.findings import best_descriptor
from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.report.exhibits import Chart, Exhibit, Table
from tsclab.report.plots import causes as plots
from tsclab.report.sections.answer import only_stress
from tsclab.report.text import capital

LEARNERS = "Models that guess are left out."


def causes(analysis: Analysis) -> Iterator[Exhibit]:
    """Shares of the variance, main effects and interactions, then the entropies."""
    if analysis.factors and analysis.learners and not only_stress(analysis):
        yield from _effects(analysis)
        yield from _descriptors(analysis)


def _effects(analysis: Analysis) -> Iterator[Exhibit]:
    run, metric = analysis.run, analysis.metric
    shares = effects.variance_shares(run, metric)
    if len(shares) > 1:
        heading = f"Shares of the variance in {title(metric)}"
        caption = f"The model counts as a factor. {LEARNERS}"
        yield Chart("variance_shares", heading, caption, partial(plots.variance_shares, shares))
        yield Table("variance_shares", heading, caption, shares.copy, folded=True)
    caption = f"An effect is a level's distance from the mean of its factor's levels. {LEARNERS}"
    make = partial(effects.main_effects, run, metric)
    yield Table("main_effects", "Main effects", caption, make, folded=True)
    if shares["kind"].eq("interaction").any():
        caption = f"Each is a mean, less what the two main effects predict. {LEARNERS}"
        make = partial(effects.interactions, run, metric)
        yield Table("interactions", "Interactions", caption, make, folded=True)


def _descriptors(analysis: Analysis) -> Iterator[Exhibit]:
    run, metric = analysis.run, analysis.metric
    fits = descriptor_fit(run, metric)
    if len(fits):
        method = "R² is that of a monotone curve, on conditions that it was not fitted to."
        yield Chart(
            "descriptors",
            f"{capital(title(metric))} against entropy",
            f"{best_descriptor(fits, title(metric))} A dot is the models' mean on one dataset. "
            f"{LEARNERS} {method}",
            lambda: plots.descriptors(descriptor_points(run, metric), fits, metric),
        )
        yield Table(
            "descriptors", "How well each descriptor predicts", method, fits.copy, folded=True
        )
