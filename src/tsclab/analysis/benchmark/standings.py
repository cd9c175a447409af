"""The study's models beside published ones, on the problems and the metric that both sides have."""

from dataclasses import replace

import pandas as pd

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.levels import among
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.statistics.significance import DECIMALS

FEWEST_DECIMALS = 3
"""A file with fewer may hold exact values, such as 0.85, and its precision is unknown."""


@once
def standings(analysis: Analysis) -> Comparison:
    """The comparison behind the ranking: the analysis's own, unless published scores apply.

    Those are set against clean data alone and, if they are from the given splits, against those
    splits alone.
    """
    published, metric, datasets = analysis.run.published, analysis.metric, analysis.datasets
    if published is None or published["metric"] != metric:
        return analysis.comparison
    alike = datasets["clean"] & ~(datasets["resampled"] & bool(published["one_split"]))
    theirs = pd.DataFrame(
        [
            (dataset, model, scores[source])
            for model, scores in published["scores"].items()
            for dataset, source in datasets.loc[alike, "source"].items()
            if source in scores
        ],
        columns=["dataset", "model", metric],
    )
    if theirs.empty:
        return analysis.comparison
    ours = analysis.scored.loc[among(analysis.scored["dataset"], theirs["dataset"]), theirs.columns]
    both = Comparison.of(pd.concat([ours, theirs]), metric, ["dataset"], datasets["sample"])
    names = tuple(model for model in both.models if model in published["scores"])
    if len(names) in (0, len(both.models)):
        return analysis.comparison
    decimals = max(published["decimals"], FEWEST_DECIMALS)
    return replace(both, published=names, decimals=decimals if decimals < DECIMALS else None)


def is_benchmark(analysis: Analysis) -> bool:
    """Whether models can be compared on several problems, none of them generated."""
    return not analysis.run.datasets["generated"].any() and standings(analysis).testable


def own_model(analysis: Analysis) -> str:
    """The model that a benchmark is about: the first in the study that looks at the series."""
    compared = standings(analysis).models
    return next(model for model in [*analysis.learners, *analysis.models] if model in compared)


@once
def by_problem(analysis: Analysis) -> Comparison:
    """The `standings` with each row named for its problem, in the study's order."""
    comparison = standings(analysis)
    names = analysis.datasets.drop_duplicates("sample").set_index("sample")["source"]
    names = names[among(names.index, comparison.scores.index)]
    return replace(comparison, scores=comparison.scores.loc[names.index].set_axis(names))
