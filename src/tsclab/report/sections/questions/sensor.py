"""What does the sensor need?"""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.sensor import Saving, Sensor, sensor
from tsclab.analysis.recommendation.verdict import Recommendation
from tsclab.analysis.statistics.intervals import ESTIMATE
from tsclab.report.exhibits import Chart, Exhibit, Table
from tsclab.report.plots.answer import score_rows
from tsclab.report.plots.models import axis_title
from tsclab.report.plots.palette import palette_of
from tsclab.report.sections.questions.examples import source_of
from tsclab.report.wording.sensor import in_words

MOST_OF_A_KIND = 12
KINDS = {
    Saving.CHANNELS: "Fewer channels",
    Saving.RATE: "A lower rate",
    Saving.PART: "A part of each series",
    Saving.WINDOW: "Another window",
    Saving.SEVERAL: "Several at once",
}


def what_the_sensor_needs(analysis: Analysis, found: Recommendation) -> Iterator[Exhibit]:
    """The score with each option, and what each channel adds."""
    if (needs := sensor(found.analysis)) is None:
        return
    table, metric = _options(needs, source_of(found).rate), axis_title(found.metric)
    worthiest = table.sort_values(["chosen", "value"], ascending=False).groupby("kind")
    shown = worthiest.head(MOST_OF_A_KIND).sort_index()
    rows = shown.assign(
        heading=shown["kind"].map(KINDS),
        name=shown["option"],
        marked=shown["chosen"],
        colour=palette_of(analysis)[needs.model].colour,
    )
    caption = (
        "The model is trained anew for each row. Lines are 95% intervals. A shaded row is the "
        "choice of its kind. These scores are from all test cases, and the losses in the sentences "
        "above from the half that took no part in the choice."
    )
    if len(shown) < len(table):
        caption += f" Of each kind, the best {MOST_OF_A_KIND} are shown."
    draw = partial(score_rows, rows, metric, "the data as it is")
    yield Chart("sensor", f"{needs.model} with another sensor", caption, draw)
    if len(needs.channels):
        yield Table(
            "channels",
            "What each channel adds",
            "A channel that loses nothing may still be useful, if another carries the same signal.",
            needs.channels.copy,
            headings={"loss": "Loss without it", "alone": f"{metric} with it alone"},
        )
    yield Table(
        "sensor",
        "Every option that was tried",
        "The loss is against the data as it is, on all test cases.",
        table.copy,
        folded=True,
        hidden=table.columns.drop(["option", "share", *ESTIMATE, "loss", "chosen", "checked"]),
        headings={"share": "Values recorded", "value": metric, "checked": "On the other half"},
    )


def _options(needs: Sensor, rate: float | None) -> pd.DataFrame:
    """Each kind's options together, from the least saving to the greatest."""
    options = needs.options
    table = options.assign(
        option=[in_words(row, needs, rate) for _, row in options.iterrows()],
        channels=options["channels"].map(", ".join),
        checked=needs.checked["value"],
        place=options["kind"].map(list(KINDS).index),
    )
    order = {"place": True, "share": False, "window": True, "length_start": True, "value": False}
    table = table.sort_values(list(order), ascending=list(order.values()), ignore_index=True)
    return table[["option", *options, "checked"]]
