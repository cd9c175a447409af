"""How much more data, in words."""

from collections.abc import Iterator
from math import isfinite

import pandas as pd

from tsclab.analysis.recommendation.learning import FURTHEST, TIMES, LearningCurve, learning_curves
from tsclab.analysis.recommendation.variants import clean_datasets
from tsclab.analysis.recommendation.verdict import Recommendation
from tsclab.analysis.statistics.intervals import ESTIMATE
from tsclab.report.wording.phrases import interval, rounded


def unit_of(curve: LearningCurve, found: Recommendation) -> str:
    """What a curve counts: "cases", "subjects" or "recordings"."""
    source = found.analysis.run.source(clean_datasets(found.analysis)[0])
    return f"{source.subject_noun}s" if curve.over_groups else "cases"


def of_learning(found: Recommendation) -> Iterator[str]:
    """What reaches the target, and what two and four times the data would give.

    More subjects come first, since that is how such data usually grows.
    """
    curves = sorted(learning_curves(found.analysis), key=lambda curve: not curve.over_groups)
    target = found.analysis.run.study["evaluation"].get("target")
    for position, curve in enumerate(curves):
        unit = unit_of(curve, found)
        if position:
            unit += f" of the same {unit_of(curves[0], found)}"
        if target is not None and not (position and curve.at(1)["value"] >= target):
            yield _to_target(curve, unit, target)
        twice, four_times = (interval(curve.at(times)) for times in TIMES)
        whose = "" if curve.model == found.recommended else f"{curve.model} "
        whose += f"from {curve.at(1)['value']:.3f} " * bool(whose)
        verb = f"take {whose}to" if whose else "give"
        yield f"Twice the {unit} should {verb} {twice}, and four times {four_times}."


def _to_target(curve: LearningCurve, unit: str, target: float) -> str:
    assert curve.needed is not None
    if (now := curve.at(1))["value"] >= target:
        doubt = ", though these cases cannot show that for sure" * bool(now["low"] < target)
        return f"{curve.model} reaches the target of {target:g} already{doubt}."
    likely, fewest, most = (rounded(times * curve.size) for times in curve.needed)
    if isfinite(curve.needed[0]):
        bounds = f"{fewest} to {most}" if isfinite(curve.needed[2]) else "perhaps far more"
        return (
            f"To reach {target:g}, {curve.model} needs about {likely} {unit} ({bounds}); "
            f"it has {curve.size:,}."
        )
    limit = interval(pd.Series(curve.limit, ESTIMATE))
    verb = "may not" if isfinite(curve.needed[1]) else "will not"
    return (
        f"More {unit} alone {verb} take {curve.model} to {target:g}: "
        f"{FURTHEST} times as many would give {limit}."
    )
