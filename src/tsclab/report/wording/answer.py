"""The verdict on one source, as a table and as sentences for its owner."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import chain

import pandas as pd

from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.recommendation.verdict import Standing, last_gain, noise_tolerated, recommend
from tsclab.analysis.statistics.intervals import ESTIMATE
from tsclab.report.wording.choice import of_models, readable
from tsclab.report.wording.learning import of_learning
from tsclab.report.wording.mistakes import of_mistakes
from tsclab.report.wording.phrases import listing
from tsclab.report.wording.risks import of_risks
from tsclab.report.wording.sensor import of_sensor


class Question(StrEnum):
    """The headings of the answer."""

    MODEL = "Which model?"
    RISKS = "What would break it?"
    SENSOR = "What does the sensor need?"
    MORE_DATA = "How much more data?"
    MISTAKES = "Where does it fail?"


@dataclass(frozen=True, eq=False)
class Answer:
    """The verdict on one source.

    Attributes
    ----------
    recommended : str or None
        The best-scoring model that looks at the series and beats chance; None if none does.
    tied : list of str
        The other models that beat chance and are not shown to be worse. They may still be.
    cheapest : str or None
        The fastest to train and predict of `recommended` and those of `tied` that are shown to be
        within 0.02 of it.
    table : DataFrame
        A row per model, best first, with each interval written out for a reader.
    estimates : DataFrame
        The same as numbers: ``model``, ``quantity``, ``value``, ``low`` and ``high``. Quantities
        are the metric, ``expected`` (the recommended model's score, less the luck of being the
        best), ``behind`` (the recommended model), ``noise`` and ``test_noise`` (which cost half the
        lead over chance; empty beyond the levels tried) and ``gain`` (from the last training cases
        added).
    sentences : list of str
        The verdict in words, after any reason to doubt it.
    parts : dict
        The sentences of each question that the study answers, under its heading. Within each,
        the most important comes first.
    """

    recommended: str | None
    tied: list[str]
    cheapest: str | None
    table: pd.DataFrame
    estimates: pd.DataFrame
    sentences: list[str]
    parts: dict[str, list[str]]


@once
def answer(analysis: Analysis) -> Answer | None:
    """`recommend` and the further questions, as their reader sees them."""
    if (found := recommend(analysis)) is None:
        return None
    estimates = {found.metric: found.models, "expected": found.expected, "behind": found.behind}
    estimates |= {"gain": last_gain(found), "noise": noise_tolerated(found, test_only=False)}
    estimates |= {"test_noise": noise_tolerated(found, test_only=True)}
    stacked = pd.concat({name: rows[ESTIMATE] for name, rows in estimates.items()})
    numbers = stacked.astype(float).rename_axis(["quantity", "model"]).swaplevel().reset_index()
    tied = found.that_are(Standing.AS_GOOD, Standing.UNDECIDED)
    writers = of_models, of_risks, of_sensor, of_learning, of_mistakes
    written = {q.value: list(write(found)) for q, write in zip(Question, writers, strict=True)}
    parts = {heading: sentences for heading, sentences in written.items() if sentences}
    words = [*data_warnings(analysis), *chain(*parts.values())]
    return Answer(found.recommended, tied, found.cheapest, readable(found), numbers, words, parts)


def data_warnings(analysis: Analysis) -> list[str]:
    """What is wrong with the data or its folds."""
    labels = analysis.run.predictions["truth"].cat.categories
    tested = [error.cases for error in analysis.results["error"]]
    stray = dict.fromkeys(code for cases in tested for code in cases.labels[cases.is_unlearnable])
    if not stray:
        return analysis.run.warnings
    return [
        *analysis.run.warnings,
        f"No model can learn {listing(repr(labels[code]) for code in stray)}, since a class with a "
        "single case or group is never in training when it is tested. That lowers every score. "
        "Check for a mistyped label.",
    ]
