"""What a run's report holds, in order: only the exhibits that apply to it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from tsclab.analysis.overview import Analysis
from tsclab.report.exhibits import Exhibit, Table
from tsclab.report.plots.canvas import ALARM, STYLE
from tsclab.report.sections import answer, causes, data, factors, models, record

_OF_RESULTS = {
    "The answer": answer.the_answer,
    "Ranking": models.leaders,
    "Effect of the data": factors.effects_of_data,
    "What explains the score": causes.causes,
    "Cost": models.cost,
    "Settings and errors": models.settings_and_errors,
    "Weights": models.members,
    "Probabilities": models.probabilities,
    "Further tests": models.further_tests,
}


def exhibits(analysis: Analysis) -> Iterator[tuple[str, Exhibit]]:
    """Each exhibit after the title of its section. None is worked out before it is reached."""
    parts = {"Leak check": record.leak_check} | (_OF_RESULTS if analysis.models else {})
    parts |= {"The data": data.data, "How this was run": record.record}
    for title, part in parts.items():
        yield from ((title, each) for each in _finished(part(analysis), analysis))


def _finished(exhibits: Iterator[Exhibit], analysis: Analysis) -> Iterator[Exhibit]:
    """Give each a name that is safe for a file, the common style and any shared-noise flag."""
    for exhibit in exhibits:
        finish = _flagged_table if isinstance(exhibit, Table) else _styled_figure
        make = partial(finish, exhibit, analysis.shared_noise)
        yield replace(exhibit, name=re.sub(r"\W", "_", exhibit.name), make=make)


def _flagged_table(exhibit: Exhibit, shared_noise: bool) -> pd.DataFrame:
    table = exhibit.make().reset_index(drop=True).rename_axis(columns=None)
    return (
        table.assign(shared_noise=True) if shared_noise and "shared_noise" not in table else table
    )


def _styled_figure(exhibit: Exhibit, shared_noise: bool) -> Figure:
    with mpl.rc_context(STYLE):
        figure = exhibit.make()
        if shared_noise:
            figure.set_figheight(figure.get_figheight() + 0.15)
            flag = "Shared noise: not an estimate of accuracy on new data"
            figure.suptitle(flag, x=0.995, ha="right", color=ALARM, size=6.5)
    return figure
