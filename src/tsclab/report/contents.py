"""What a run's report holds, in order: only the exhibits that apply to it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.stress import is_all_answered
from tsclab.analysis.recommendation.verdict import Recommendation, recommend
from tsclab.evaluation.metrics import METRICS
from tsclab.report.exhibits import Chart, Exhibit, Part, Prose, Table
from tsclab.report.plots.canvas import ALARM, STYLE
from tsclab.report.plots.fonts import lend_fonts
from tsclab.report.sections import benchmark, causes, data, factors, models, record
from tsclab.report.sections.questions import choice, examples, learning, mistakes, risks, sensor
from tsclab.report.wording.answer import Question, answer

SUMMARY = "Summary"
"""The section that has only the picture of the first screen."""

_UNANSWERED = "No model is recommended, so what follows only describes the models that ran."
_QUESTIONS = {
    Question.MODEL: choice.which_model,
    Question.RISKS: risks.what_breaks_it,
    Question.SENSOR: sensor.what_the_sensor_needs,
    Question.MORE_DATA: learning.how_much_more_data,
    Question.MISTAKES: mistakes.where_it_fails,
}
_BY_METRIC = {
    "Ranking": models.leaders,
    "Problem by problem": benchmark.problems,
    "Corrupted problems": benchmark.corruptions,
    "Ablations": benchmark.parameters,
    "Effect of the data": factors.effects_of_data,
    "What explains the score": causes.causes,
}
_OF_RESULTS = _BY_METRIC | {
    "Confusions": models.confusions,
    "Cost": models.cost,
    "Settings": models.settings,
    "Weights": models.members,
    "Probabilities": models.probabilities,
    "Further tests": models.further_tests,
}


def parts(analysis: Analysis) -> Iterator[tuple[str, Part]]:
    """Each part after the title of its section. None is worked out before it is reached."""
    found = recommend(analysis)
    sections = _of_study(analysis) if found is None else _of_one_source(analysis, found)
    for title, section in (sections | {"How this was run": record.record(analysis)}).items():
        for part in section:
            if isinstance(part, Table) and title in (*_BY_METRIC, "Further tests"):
                part = _naming(analysis.metric, part)
            yield title, _finished(part, analysis.shared_noise)


def _of_study(analysis: Analysis) -> dict[str, Iterator[Part]]:
    sections: dict[str, Iterator[Part]] = {"Leak check": record.leak_check(analysis)}
    if analysis.models:
        sections[SUMMARY] = models.ranking_chart(analysis)
        sections |= {title: section(analysis) for title, section in _OF_RESULTS.items()}
    return sections | {"The data": data.generated(analysis)}


def _of_one_source(analysis: Analysis, found: Recommendation) -> dict[str, Iterator[Part]]:
    """The five questions and the user's series; then what they leave unsaid."""
    words = answer(analysis)
    assert words is not None
    sections: dict[str, Iterator[Part]] = {SUMMARY: choice.overview(found)}
    sections["Leak check"] = record.leak_check(analysis)
    for question, section in _QUESTIONS.items():
        sentences = words.parts.get(question, [_UNANSWERED] * (found.recommended is None))
        sections[question.value] = _introduced(section(analysis, found), sentences)
    sections["The data"] = chain(examples.by_class(found), data.generated(analysis))
    said: list[object] = [models.confusions]
    if is_all_answered(found.analysis) and not analysis.run.datasets["generated"].any():
        said += [factors.effects_of_data, causes.causes]
    rest = {title: each for title, each in _OF_RESULTS.items() if each not in said}
    return sections | {title: each(analysis) for title, each in rest.items() if analysis.models}


def _naming(metric: str, table: Table) -> Table:
    """Give a table a column ``metric``, unless it names one. The page says it once, at the top."""

    def make() -> pd.DataFrame:
        frame = table.make()
        is_named = {"metric", *METRICS} & set(frame.columns)
        return frame if is_named else frame.assign(metric=metric)

    return replace(table, make=make, hidden=[*table.hidden, "metric"])


def _introduced(exhibits: Iterator[Exhibit], sentences: list[str]) -> Iterator[Part]:
    """The sentences and then the exhibits, if there are any."""
    if first := next(exhibits, None):
        yield from chain([Prose(sentences), first], exhibits)


def _finished(part: Part, shared_noise: bool) -> Part:
    """Give an exhibit a name that is safe for a file, the style and any shared-noise flag."""
    if isinstance(part, Prose):
        return part
    name = re.sub(r"\W", "_", part.name)
    if isinstance(part, Chart):
        draw = partial(_styled_figure, part, shared_noise)
        return replace(part, name=name, make=draw, table=re.sub(r"\W", "_", part.table) or name)
    return replace(part, name=name, make=partial(_flagged_table, part, shared_noise))


def _flagged_table(exhibit: Exhibit, shared_noise: bool) -> pd.DataFrame:
    table = exhibit.make().reset_index(drop=True).rename_axis(columns=None)
    return (
        table.assign(shared_noise=True) if shared_noise and "shared_noise" not in table else table
    )


def _styled_figure(exhibit: Exhibit, shared_noise: bool) -> Figure:
    with mpl.rc_context(STYLE):
        figure = exhibit.make()
        if shared_noise:
            figure.make_room(above=0.15)
            flag = "Shared noise: not an estimate of accuracy on new data"
            figure.suptitle(flag, x=0.995, ha="right", color=ALARM, size=7)
        lend_fonts(figure)
    return figure
