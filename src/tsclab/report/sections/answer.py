"""The section that answers for one file: which model, and how much it can take."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from tsclab.analysis.design.curves import Curves
from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.learning import learning_curves
from tsclab.analysis.recommendation.mistakes import mistakes
from tsclab.analysis.recommendation.risks import risks
from tsclab.analysis.recommendation.sensor import sensor
from tsclab.analysis.recommendation.stress import is_all_answered, stress_curves
from tsclab.analysis.recommendation.verdict import NEGLIGIBLE
from tsclab.data.corruptions import CORRUPTIONS
from tsclab.report.exhibits import Chart, Exhibit, Table
from tsclab.report.plots.curves import lines
from tsclab.report.plots.palette import palette
from tsclab.report.sections.models import INTERVALS
from tsclab.report.text import capital
from tsclab.report.wording.answer import answer


def the_answer(analysis: Analysis) -> Iterator[Exhibit]:
    """The verdict on each model, and the stress curves."""
    verdict = answer(analysis)
    if verdict is None:
        return
    caption = (
        "With 95% intervals. Seconds are to train and predict one fold. "
        f"A model that is as good is shown to be within {NEGLIGIBLE} of the recommended one; an "
        "undecided one may be as good, or worse."
    )
    yield Table("answer", "Each model on this data", caption, verdict.table.copy)
    if every := [_with_side(curves, key[1]) for key, curves in stress_curves(analysis).items()]:
        caption = f"One stress at a time, beside the data as it is. {INTERVALS}"
        titled = [replace(each, factor=capital(CORRUPTIONS[each.factor].title)) for each in every]
        titled = [each for each in titled if each.numeric]
        draw = partial(lines, titled, analysis.metric, palette(analysis.run.models))
        yield Chart("stress", f"How {title(analysis.metric)} bears worse data", caption, draw)
        names = [curves.factor for curves in every]
        points = pd.concat([curves.table() for curves in every], keys=names, names=["stress"])
        make = partial(points.reset_index, "stress")
        yield Table("stress", "Points of the stress curves", caption, make, folded=True)
    if len(table := risks(analysis)):
        yield Table("risks", "What would break it", "", table.copy)
    if needs := sensor(analysis):
        yield Table("sensor", "What the sensor needs", "", needs.options.copy)
        if len(needs.channels):
            yield Table("channels", "What each channel adds", "", needs.channels.copy)
    if curves := learning_curves(analysis):
        rows = [c.points.assign(model=c.model, over_groups=c.over_groups) for c in curves]
        yield Table("learning", "Learning curves", "", pd.concat(rows).copy)
    if wrong := mistakes(analysis):
        if len(wrong.groups):
            yield Table("groups", "Each subject", "", wrong.groups.copy)
        yield Table("suspect_labels", "Doubtful labels", "", wrong.suspects.copy)
    yield Table(
        "answer_estimates", "The answer as numbers", "", verdict.estimates.copy, folded=True
    )


def only_stress(analysis: Analysis) -> bool:
    """Whether the answer already shows every dataset of the run."""
    return answer(analysis) is not None and is_all_answered(analysis)


def _with_side(curves: Curves, test_only: bool) -> Curves:
    side = (
        "in training" if CORRUPTIONS[curves.factor].side == "training" else "in training and test"
    )
    return replace(curves, points=curves.points.assign(panel="in test only" if test_only else side))
