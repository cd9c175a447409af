"""Where the model fails, in words."""

from collections.abc import Iterator

import pandas as pd

from tsclab.analysis.recommendation.mistakes import IMPLAUSIBLE, Mistakes, mistakes
from tsclab.analysis.recommendation.variants import clean_datasets
from tsclab.analysis.recommendation.verdict import Recommendation
from tsclab.report.text import percent, short
from tsclab.report.wording.phrases import counted, listing

MOST_NAMED = 4


def of_mistakes(found: Recommendation) -> Iterator[str]:
    """The classes that are confused, the subjects that do badly and the labels that look wrong."""
    if (wrong := mistakes(found.analysis)) is None:
        return
    if wrong.confusions.empty:
        yield f"It made no mistake on {counted(wrong.n_tested, 'test case')}."
        return
    source = found.analysis.run.source(clean_datasets(found.analysis)[0])
    pairs = [
        f"{percent(row.share)} of {short(row.label)!r} for {short(row.predicted)!r}"
        for row in wrong.confusions.head(2).itertuples()
    ]
    yield f"It takes {listing(pairs)}."
    if len(wrong.groups) > 1:
        yield _of_groups(wrong.groups, source.subject_noun)
    yield from _of_labels(wrong, source.ids is not None)


def _of_groups(groups: pd.DataFrame, noun: str) -> str:
    flagged = groups[groups["flagged"]]
    if flagged.empty:
        lowest = groups.iloc[0]
        return (
            f"No {noun} does clearly worse than the others; the lowest is "
            f"{short(lowest['group'])} ({lowest['accuracy']:.3f})."
        )
    named = [f"{short(row.group)} ({row.accuracy:.3f})" for row in flagged.itertuples()]
    verb = "does" if len(named) == 1 else "do"
    return f"{len(named):,} of {len(groups):,} {noun}s {verb} badly: {listing(named, MOST_NAMED)}."


def _of_labels(wrong: Mistakes, has_ids: bool) -> Iterator[str]:
    suspects = wrong.suspects
    if suspects["label_probability"].isna().all():
        return
    if len(wrong.groups):
        flagged = wrong.groups.loc[wrong.groups["flagged"], "group"]
        suspects = suspects[~suspects["group"].isin(flagged)]
    doubtful = suspects.loc[suspects["label_probability"] < IMPLAUSIBLE, "id"]
    others = " of the others" * (len(suspects) < len(wrong.suspects))
    if doubtful.empty:
        yield f"No label{others} looks plainly wrong."
    else:
        first = short(doubtful.iloc[0], 40)
        first = first if has_ids else f"case {first}, counting from 0"
        look = "looks wrong: that" if len(doubtful) == 1 else "look wrong, most of all that"
        yield f"{counted(len(doubtful), 'label')}{others} {look} of {first}."
    if wrong.n_tested < wrong.n_cases:
        yield f"Only the labels of the {wrong.n_tested:,} test cases were checked."
