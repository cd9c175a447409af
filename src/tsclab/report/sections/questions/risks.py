"""What would break it?"""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from tsclab.analysis.design.curves import Curves
from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.risks import risks
from tsclab.analysis.recommendation.stress import stress_curves
from tsclab.analysis.recommendation.verdict import Recommendation
from tsclab.data.corruptions import CORRUPTIONS
from tsclab.report.exhibits import Chart, Exhibit, Table
from tsclab.report.headings import UNITS, heading, plain
from tsclab.report.plots.curves import Sweep, lines
from tsclab.report.plots.models import axis_title
from tsclab.report.plots.palette import palette_of
from tsclab.report.sections.questions.examples import under_stress
from tsclab.report.text import capital
from tsclab.report.wording.risks import in_words

MOST_NAMED_LEVELS = 3


def what_breaks_it(analysis: Analysis, found: Recommendation) -> Iterator[Exhibit]:
    """The score under each stress, the worst risk first, and what each does to a series."""
    table, metric = risks(found.analysis), axis_title(found.metric)
    places = {(name, True): place for place, name in enumerate(table["stress"].unique())}
    by_key = stress_curves(found.analysis)
    every = {key: by_key[key] for key in sorted(by_key, key=lambda k: places.get(k, len(places)))}
    if not every:
        return
    sweeps = [_sweep(curves, test_only, found) for (_, test_only), curves in every.items()]
    caption = (
        f"One fault at a time{', the worst first' if places else ''}. Unless a panel says "
        "otherwise, the models were trained on the data as it is, and met the fault only when "
        "tested. Bands are 95% intervals."
    )
    if any(not c.numeric and len(c.levels) > MOST_NAMED_LEVELS + 1 for c in every.values()):
        caption += f" Of the channels, the {MOST_NAMED_LEVELS} that are missed most are shown."
    draw = partial(lines, sweeps, found.metric, palette_of(analysis))
    yield Chart("stress", f"The {title(found.metric)} under each fault", caption, draw)
    yield from under_stress(found)
    if len(table):
        yield Table(
            "risks",
            f"{found.recommended} under each fault, the worst risk first",
            "The loss is against the same cases without the fault. SD is the channel's standard "
            "deviation. Another model is named only where it is shown to do better.",
            partial(_worded, table),
            hidden=["stress", "level", "reference", "loss_low", "loss_high"],
            headings={"value": metric, "better_model": "Bears it better", "better_value": "With"},
        )
    tables = [curves.table().assign(at=_side(*key)) for key, curves in every.items()]
    points = pd.concat(tables, keys=[name for name, _ in every], names=["stress"])
    yield Table(
        "stress",
        "Every model under each fault",
        "",
        partial(points.reset_index, "stress"),
        folded=True,
        hidden=["se", "chance"],
        headings={"value": metric, "stress": "Fault", "at": "Where"},
    )


def _worded(table: pd.DataFrame) -> pd.DataFrame:
    faults = [capital(in_words(row)) for _, row in table.iterrows()]
    return table.assign(fault=faults)[["fault", *table]]


def _side(name: str, test_only: bool) -> str:
    if test_only:
        return "in test only"
    return "in training" if CORRUPTIONS[name].side == "training" else "in training and test"


def _sweep(curves: Curves, test_only: bool, found: Recommendation) -> Sweep:
    """Guessing is drawn as a line, and not as a model."""
    name, points = curves.factor, curves.points
    if found.analysis.learners:
        points = points[points["model"].isin(found.analysis.learners)]
    if not curves.numeric:
        own = points[points["model"] == found.recommended]
        means = (own if len(own) else points).groupby("level")["value"].mean()
        unchanged, *others = curves.levels
        shown = [unchanged, *means.reindex(others).nsmallest(MOST_NAMED_LEVELS).index]
        points = pd.concat(points[points["level"] == level] for level in shown)
    where = "" if test_only else f"\n{_side(name, test_only)}"
    label = UNITS.get(name, plain(name) if curves.numeric else "")
    return Sweep(heading(name) + where, capital(label), points)
