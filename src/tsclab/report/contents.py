"""What a run's report holds, in order: only the exhibits that apply to it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from tsclab.analysis.overview import Analysis
from tsclab.report.exhibits import Exhibit, Section, Table
from tsclab.report.plots.canvas import ALARM, STYLE
from tsclab.report.sections import answer, causes, data, factors, models, record

_OF_RESULTS = {
    "The answer": answer.the_answer,
    "Ranking": models.leaders,
    "Effect of the data": factors.effects_of_data,
    "What explains the score": causes.causes,
    "Cost": models.cost,
    "Settings and errors": models.settings_and_errors,
    "Further tests": models.further_tests,
}


def contents(analysis: Analysis) -> list[Section]:
    """The sections that have something to show."""
    parts = {"Leak check": record.leak_check} | (_OF_RESULTS if analysis.models else {})
    parts |= {"The data": data.data, "How this was run": record.record}
    sections = [
        Section(title, list(_finished(part(analysis), analysis))) for title, part in parts.items()
    ]
    return [section for section in sections if section.exhibits]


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
