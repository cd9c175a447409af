"""How much more data?"""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.learning import learning_curves
from tsclab.analysis.recommendation.verdict import Recommendation
from tsclab.report.exhibits import Chart, Exhibit, Table
from tsclab.report.plots.answer import learning
from tsclab.report.plots.models import axis_title
from tsclab.report.wording.learning import unit_of
from tsclab.report.wording.phrases import listing


def how_much_more_data(analysis: Analysis, found: Recommendation) -> Iterator[Exhibit]:
    """The learning curves, and where they lead."""
    curves = sorted(learning_curves(found.analysis), key=lambda curve: not curve.over_groups)
    if not curves:
        return
    named = [curve.points.assign(model=curve.model, unit=unit_of(curve, found)) for curve in curves]
    table = pd.concat(named)[["model", "unit", *curves[0].points]]
    target = analysis.run.study["evaluation"].get("target")
    yield Chart(
        "learning",
        f"{listing(table['model'].unique())} with less data, and with more",
        "The model was trained on parts of the data, and a curve through its scores is carried "
        "on. The band is the 95% interval. The forecast takes new data to be like the present.",
        partial(learning, table, found.metric, target),
    )
    yield Table(
        "learning",
        "Points of the learning curves",
        "",
        table.copy,
        folded=True,
        hidden=["times"],
        headings={"unit": "Counting", "size": "How many", "value": axis_title(found.metric)},
    )
