"""Where does it fail?"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.mistakes import Mistakes, mistakes
from tsclab.analysis.recommendation.variants import clean_datasets
from tsclab.analysis.recommendation.verdict import Recommendation
from tsclab.report.exhibits import Chart, Exhibit, Table
from tsclab.report.plots.answer import score_rows
from tsclab.report.plots.canvas import ALARM
from tsclab.report.plots.palette import NAVY
from tsclab.report.sections.models import confusion
from tsclab.report.sections.questions.examples import source_of
from tsclab.report.text import capital
from tsclab.results.cases import named_predictions

MOST_GROUPS, MOST_SUSPECTS = 12, 10


def where_it_fails(analysis: Analysis, found: Recommendation) -> Iterator[Exhibit]:
    """The classes that are confused, the subjects that do badly, and the doubtful labels."""
    run, clean = analysis.run, clean_datasets(found.analysis)
    wrong = mistakes(found.analysis)
    yield from confusion(run, clean, [wrong.model] if wrong else found.analysis.learners)
    if wrong is None:
        return
    source = source_of(found)
    noun = source.subject_noun
    if len(wrong.groups):
        yield from _groups(wrong, noun)
    caption = f"{wrong.model} gave each of these cases another label. Either may be wrong."
    yield Table(
        "suspect_labels",
        "Labels to check, the most doubtful first",
        caption if len(wrong.suspects) else "No label is in doubt, so this list is empty:",
        wrong.suspects.copy,
        file_only=wrong.suspects.empty,
        rows=MOST_SUSPECTS,
        headings={
            "id": "Case, counting from 0" if source.ids is None else "Case",
            "group": capital(noun),
            "label_probability": "Probability of the label",
            "confidence": "Probability of the prediction",
        },
    )
    yield Table(
        "predictions",
        "",
        f"What {wrong.model} answered for every test case:",
        partial(named_predictions, run, list(clean), wrong.model),
        file_only=True,
    )


def _groups(wrong: Mistakes, noun: str) -> Iterator[Exhibit]:
    groups = wrong.groups.head(MOST_GROUPS)
    rows = groups.assign(
        heading="",
        name=[f"{noun} {name}" for name in groups["group"]],
        value=groups["accuracy"],
        low=groups["accuracy"],
        high=groups["expected"],
        reference=groups["expected"],
        colour=np.where(groups["flagged"], ALARM, NAVY),
        marked=False,
    )
    some = f"The {len(rows)} lowest of {len(wrong.groups):,}. " * (len(rows) < len(wrong.groups))
    expected = f"What is expected of a {noun} is the others' accuracy on the same classes."
    yield Chart(
        "groups",
        f"The accuracy of {wrong.model} on each {noun}",
        f"{some}{expected} Red is clearly worse than that.",
        partial(score_rows, rows, "Accuracy", "expected"),
    )
    headings = {"group": capital(noun), "flagged": "Clearly worse"}
    yield Table(
        "groups", f"Every {noun}", expected, wrong.groups.copy, folded=True, headings=headings
    )
