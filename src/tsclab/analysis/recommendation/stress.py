"""Each model's score from the clean data through one corruption at a time."""

from collections import defaultdict
from typing import Any, NamedTuple

import pandas as pd

from tsclab.analysis.design.curves import Curves
from tsclab.analysis.levels import Scope, ordered
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.recommendation.variants import Variant, variants, without
from tsclab.data.corruptions import CORRUPTIONS, Corruptions

_OTHER_QUESTIONS = {"downsample", "length_fraction", "train_fraction", "group_fraction"}
"""Where only some models meet these, they are there for the sensor or for the learning curve."""


class Sweep(NamedTuple):
    """Variants that differ from a `reference` in the level of one corruption, and no more."""

    reference: Variant
    levels: list[tuple[Any, Variant]]


@once
def sweeps(analysis: Analysis) -> dict[tuple[str, bool], Sweep]:
    """By the name of the corruption and ``test_only``: its longest sweep."""
    found: dict[tuple[str, bool, str], list[Variant]] = defaultdict(list)
    for variant in variants(analysis):
        name, *others = variant.names or {""}
        if others or name not in CORRUPTIONS or name == "keep_channels":
            continue
        if name not in _OTHER_QUESTIONS or not _is_partial(analysis, variant):
            rest = variant.changes | {name: variant.changes[name] | {name: None}}
            found[name, variant.test_only, repr(rest)].append(variant)
    longest: dict[tuple[str, bool], Sweep] = {}
    for (name, test_only, _), alike in found.items():
        earlier = longest.get((name, test_only))
        reference = without(analysis, alike[0], [name])
        if reference and (not earlier or len(alike) > len(earlier.levels)):
            levels = [(_level(analysis, variant, name), variant) for variant in alike]
            longest[name, test_only] = Sweep(reference, levels)
    return longest


def stress_curves(analysis: Analysis) -> dict[tuple[str, bool], Curves]:
    """The `sweeps` as curves."""
    return {key: found for key in sweeps(analysis) if (found := stress_curve(analysis, *key))}


@once
def stress_curve(analysis: Analysis, name: str, test_only: bool) -> Curves | None:
    """The curves of the models that met one of the `sweeps`, if the study has it."""
    if (sweep := sweeps(analysis).get((name, test_only))) is None:
        return None
    unchanged = Corruptions.defaults()[name]
    spell = str if isinstance(unchanged, str) else float
    steps = [(unchanged, sweep.reference), *sweep.levels]
    levels = {dataset: spell(level) for level, variant in steps for dataset in variant.datasets}
    datasets = pd.DataFrame({"panel": "", "level": pd.Series(levels)})
    points = analysis.at(datasets)
    met = points.loc[points["level"] != unchanged, "model"]
    points = points[points["model"].isin(met)]
    return Curves(name, ordered(datasets["level"]), datasets, points, Scope())


def is_all_answered(analysis: Analysis) -> bool:
    """Whether each variant that all models met is the data as it is, or on a stress curve."""
    shown = {variant for sweep in sweeps(analysis).values() for _, variant in sweep.levels}
    return all(
        not variant.names or variant in shown or _is_partial(analysis, variant)
        for variant in variants(analysis)
    )


def _is_partial(analysis: Analysis, variant: Variant) -> bool:
    return bool(analysis.datasets.at[variant.datasets[0], "partial"])


def _level(analysis: Analysis, variant: Variant, name: str) -> Any:
    """A channel is given by its name, however the study wrote it."""
    level, channels = variant.factor(name), analysis.run.source(variant.datasets[0]).channels
    is_numbered = name == "dead_channel" and isinstance(level, int) and channels
    return channels[level - 1] if is_numbered else level
