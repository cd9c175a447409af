"""The section that answers for one file: which model, and how much it can take."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from tsclab.analysis.design.curves import Curves
from tsclab.analysis.levels import Scope
from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.verdict import STRESSES, StressTest
from tsclab.report.exhibits import Chart, Exhibit, Table
from tsclab.report.plots.curves import lines
from tsclab.report.plots.palette import palette
from tsclab.report.sections.models import interval_note
from tsclab.report.wording.answer import answer

NOISE_ON = {"both": "in training and test", "test": "in test only"}


def the_answer(analysis: Analysis) -> Iterator[Exhibit]:
    """The verdict on each model, and the stress curves."""
    verdict = answer(analysis)
    if verdict is None:
        return
    caption = (
        "With 95% intervals. Noise is in units of the data's standard deviation, and is tolerated "
        "until it costs half of the lead over chance. Seconds are to train and predict one fold."
    )
    yield Table("answer", "Each model on this data", caption, verdict.table.copy)
    if every := list(_stress_curves(analysis)):
        caption = f"One stress at a time, beside the data as it is. {interval_note(analysis)}"
        draw = partial(lines, every, analysis.metric, palette(analysis.run.models))
        yield Chart("stress", f"How {title(analysis.metric)} bears worse data", caption, draw)
        points = pd.concat({curves.factor: curves.table() for curves in every}, names=["stress"])
        make = partial(points.reset_index, "stress")
        yield Table("stress", "Points of the stress curves", caption, make, folded=True)
    yield Table(
        "answer_estimates", "The answer as numbers", "", verdict.estimates.copy, folded=True
    )


def only_stress(analysis: Analysis) -> bool:
    """Whether the stress curves already show every dataset of the run."""
    if not len(analysis.stressed) or answer(analysis) is None:
        return False
    return set(analysis.factors) <= {*STRESSES, "noise_on"} and bool(
        StressTest(analysis).changed.sum(axis=1).max() == 1
    )


def _stress_curves(analysis: Analysis) -> Iterator[Curves]:
    test = StressTest(analysis)
    for stress in STRESSES:
        for noise_on, swept in test.sweep(stress).groupby("noise_on"):
            levels = test.levels.loc[test.clean.union(swept.index), stress].astype(float)
            panel = NOISE_ON[noise_on] if stress == "added_noise" else ""
            points = analysis.at(pd.DataFrame({"panel": panel, "level": levels}))
            yield Curves(stress, sorted(set(levels)), points, Scope())
