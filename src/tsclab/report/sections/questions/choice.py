"""Which model? And the whole answer in one picture."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.learning import TIMES, learning_curves
from tsclab.analysis.recommendation.risks import risks
from tsclab.analysis.recommendation.sensor import sensor
from tsclab.analysis.recommendation.verdict import NEGLIGIBLE, Recommendation, Standing
from tsclab.analysis.statistics.intervals import ESTIMATE
from tsclab.report.exhibits import Chart, Exhibit, Table, with_points
from tsclab.report.plots.answer import score_rows
from tsclab.report.plots.models import axis_title
from tsclab.report.plots.palette import palette_of
from tsclab.report.sections.models import ranking_chart
from tsclab.report.sections.questions.examples import source_of
from tsclab.report.text import score
from tsclab.report.wording import risks as risk_words
from tsclab.report.wording import sensor as sensor_words
from tsclab.report.wording.answer import answer
from tsclab.report.wording.learning import unit_of

MOST_MODELS, MOST_FAULTS = 3, 3


def which_model(analysis: Analysis, found: Recommendation) -> Iterator[Exhibit]:
    """Each model's score, verdict and costs."""
    words = answer(analysis)
    assert words is not None
    yield from ranking_chart(analysis)
    caption = (
        f"In brackets are 95% intervals. “As good” is shown to be within {NEGLIGIBLE} of the "
        "recommended model. “Undecided” may be as good, or worse. Times are of one core of the "
        "machine that ran this, with many cases predicted at once."
    )
    headings = {"per case": "Predict a case", "seconds": "Train and test (s)"}
    yield Table("answer", "Each model on this data", caption, words.table.copy, headings=headings)
    yield Table("answer_estimates", "The same as numbers", "", words.estimates.copy, folded=True)


def overview(found: Recommendation) -> Iterator[Exhibit]:
    """The best models, the worst faults, the least sensor and more data, on one scale."""
    looks = palette_of(found.analysis)
    rows = pd.DataFrame([*_models(found), *_faults(found), *_less(found), *_more(found)])
    drawn = rows.assign(
        colour=rows["model"].map(lambda model: looks[model].colour),
        marked=rows["name"] == found.recommended,
        reference=found.chance,
    )
    caption = "Dots are scores, and lines their 95% intervals."
    for model, expected in found.expected["value"].items():
        if score(expected) != (scored := score(found.models.at[model, "value"])):
            caption += f" Expect {score(expected)}, not {scored}: the winner had some luck."
    draw = partial(score_rows, drawn, axis_title(found.metric), "guessing")
    heading = f"The {title(found.metric)} at a glance"
    yield from with_points(Chart("overview", heading, caption, draw), rows.copy)


def _row(heading: str, name: str, model: str, estimate: pd.Series) -> dict[str, Any]:
    return {"heading": heading, "name": name, "model": model, **estimate[ESTIMATE]}


def _models(found: Recommendation) -> Iterator[dict[str, Any]]:
    learners = found.models.index[found.models["standing"] != Standing.GUESSES]
    leading = [found.recommended, found.alternative, *learners, *found.models.index[:1]]
    shown = list(dict.fromkeys(filter(None, leading)))[:MOST_MODELS]
    for model, row in found.models[found.models.index.isin(shown)].iterrows():
        yield _row("On the data as it is", str(model), str(model), row)


def _faults(found: Recommendation) -> Iterator[dict[str, Any]]:
    model = str(found.recommended)
    for _, row in risks(found.analysis).drop_duplicates("stress").head(MOST_FAULTS).iterrows():
        yield _row(f"{model} with the worst faults", risk_words.in_words(row), model, row)


def _less(found: Recommendation) -> Iterator[dict[str, Any]]:
    if (needs := sensor(found.analysis)) is None:
        return
    held = needs.options.loc[needs.checked.index[needs.checked["holds"]]]
    for _, row in held.nsmallest(1, "share").iterrows():
        heading = f"{needs.model} with another sensor"
        if score(row["reference"]) != score(found.models.at[needs.model, "value"]):
            heading += f", against {score(row['reference'])}"  # it was tried on part of the data
        name = sensor_words.in_words(row, needs, source_of(found).rate)
        yield _row(heading, name, needs.model, row)


def _more(found: Recommendation) -> Iterator[dict[str, Any]]:
    for curve in sorted(learning_curves(found.analysis), key=lambda c: not c.over_groups)[:1]:
        name = f"{TIMES[-1]} times the {unit_of(curve, found)}"
        yield _row(
            f"{curve.model} with more data, forecast", name, curve.model, curve.at(TIMES[-1])
        )
