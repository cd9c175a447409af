"""The sections of a benchmark on several problems, and of ablations."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from tsclab.analysis.benchmark import pairs
from tsclab.analysis.benchmark.robustness import sweeps
from tsclab.analysis.benchmark.standings import by_problem, is_benchmark, own_model, standings
from tsclab.analysis.comparison import MARK, Comparison
from tsclab.analysis.design.ablation import Ablation, ablations
from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.ranking import ranking_of
from tsclab.report.exhibits import Chart, Exhibit, Table, with_points
from tsclab.report.plots import benchmark as plots
from tsclab.report.plots.ablation import along_parameters
from tsclab.report.plots.palette import palette
from tsclab.report.text import capital, score

MOST_PANELS, MOST_COLUMNS, MOST_ROWS = 9, 9, 25


def problems(analysis: Analysis) -> Iterator[Exhibit]:
    """The scatter, the matrix, and every score."""
    if not is_benchmark(analysis):
        return
    comparison, model, metric = by_problem(analysis), own_model(analysis), title(analysis.metric)
    marked = f" {MARK} marks a published result." if comparison.published else ""
    others = [other for other in comparison.models if other != model]
    points = partial(pairs.scatter_points, comparison, model, others)
    caption = (
        "Each dot is a problem. Above each panel are the wins, ties and losses of the study's "
        f"first model, and Wilcoxon's p with Holm's correction.{marked}"
        + f" The {MOST_PANELS} best other models are shown."
        * (len(others) > MOST_PANELS)
    )
    yield from with_points(
        Chart(
            "scatter",
            f"{model} against each other model",
            caption,
            lambda: plots.scatter(
                pairs.scatter_points(comparison, model, others[:MOST_PANELS]), comparison
            ),
        ),
        points,
    )
    rows, columns = (_best(comparison, model, most) for most in (MOST_ROWS, MOST_COLUMNS))
    caption = (
        f"Models are in the order of their mean {metric}, which stands below each name. The "
        "numbers in a cell depend on its two models alone. Bold follows the ranking's tests, "
        f"which allow for all pairs.{marked}"
        + " The table has the pairs that do not fit."
        * (len(columns) < len(comparison.models))
    )
    table = partial(pairs.matrix, comparison)
    heading = "Multi-comparison matrix"
    yield Chart(
        "matrix", heading, caption, lambda: plots.matrix(table(), comparison, rows, columns)
    )
    yield Table("matrix", "Every cell of the matrix", "", table, folded=True)
    yield Table(
        "problems",
        f"{capital(metric)} on each problem",
        f"The scores behind the ranking. Several resamples of a problem are averaged.{marked}",
        lambda: comparison.marked.scores.rename_axis("problem").reset_index(allow_duplicates=True),
        folded=True,
        headings={model: model for model in comparison.marked.models},
        formats=dict.fromkeys(comparison.marked.models, score),
    )
    if set(standings(analysis).datasets) < set(analysis.comparison.datasets):
        yield Table(
            "own_ranking",
            "The study's own models, on all of its data",
            "With the problems and resamples that the published results lack.",
            partial(ranking_of, analysis, analysis.comparison),
            headings={"group": "Letters"},
        )


def corruptions(analysis: Analysis) -> Iterator[Exhibit]:
    """Whether the ranking on clean problems holds on corrupted ones."""
    if is_benchmark(analysis) and (found := sweeps(analysis)):
        caption = (
            "Means over the problems on which every model that looks at the series has every "
            "level, starting from the clean data. Levels are evenly spaced, whatever their size."
        )
        heading = "Scores and ranks under each corruption"
        draw = partial(plots.robustness, found, palette(analysis.run.models))
        yield Chart("robustness", heading, caption, draw)
        yield Table(
            "robustness",
            heading,
            "At one level, Wilcoxon-Holm tests cannot tell apart models that share a letter. "
            "Kendall's tau is 1 where the mean ranks are in the same order as on the clean data.",
            lambda: pd.concat(sweep.table() for sweep in found),
            folded=True,
            headings={"group": "Letters", "kendall_tau": "Kendall's tau"},
        )


def parameters(analysis: Analysis) -> Iterator[Exhibit]:
    """The curves and the tests of each ablation."""
    found, metric = ablations(analysis), analysis.metric
    for number, ablation in enumerate(found, 1):
        is_plain = ablation.reference.isidentifier()
        name = f"ablation_{ablation.reference if is_plain else number}"
        heading = f"{capital(title(metric))} of {ablation.reference} by its parameters"
        caption = (
            "The reference has the levels with a star, and the score of the dotted line. A bar is "
            "the 95% interval of a setting's paired difference from it."
        )
        yield Chart(name, heading, caption, partial(along_parameters, ablation, metric))
        heading = f"Each setting of {ablation.reference} against the reference"
        names = list(ablation.parameters)
        as_written = dict(zip(names, names, strict=True))
        yield Table(name, heading, _tests(ablation), ablation.table, headings=as_written)


def _best(comparison: Comparison, model: str, most: int) -> list[str]:
    """At most so many of the best models, with `model` among them."""
    kept = [model, *(other for other in comparison.models if other != model)][:most]
    return [each for each in comparison.models if each in kept]


def _tests(ablation: Ablation) -> str:
    if ablation.n_samples == 1:
        return "The intervals are from the test cases, and allow for the number of settings."
    return (
        f"Paired over {ablation.n_samples:,} independent datasets, with Student's 95% intervals. "
        "The verdict is that of Wilcoxon's test, with Holm's correction for the number of settings."
    ) + " With this few datasets, no difference can be significant." * (not ablation.can_separate)
