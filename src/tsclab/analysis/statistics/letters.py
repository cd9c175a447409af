"""Groups of models that a test cannot tell apart (Piepho 2004, insert and absorb)."""

import itertools
from string import ascii_letters

import pandas as pd

from tsclab.analysis.statistics.significance import ALPHA


def tied_groups(p_values: pd.DataFrame, order: list[str]) -> list[list[str]]:
    """The largest sets in which no pair differs. Sets and their members follow `order`."""
    differs = p_values.loc[order, order].to_numpy() < ALPHA
    groups = {frozenset(range(len(order)))}
    for a, b in itertools.combinations(range(len(order)), 2):
        if differs[a, b]:
            kept = {group for group in groups if not {a, b} <= group}
            halves = {group - {member} for group in groups - kept for member in (a, b)}
            groups = kept | {half for half in halves if not any(half < group for group in kept)}
    return [[order[i] for i in group] for group in sorted(map(sorted, groups))]


def letter(position: int) -> str:
    """The name of a group: a to z, A to Z, then a1, b1 and so on."""
    lap, index = divmod(position, len(ascii_letters))
    return ascii_letters[index] + str(lap or "")


def letters(groups: list[list[str]]) -> dict[str, str]:
    """Each model's letters. Two models share one exactly when they do not differ."""
    return {
        model: "".join(letter(i) for i, group in enumerate(groups) if model in group)
        for model in itertools.chain(*groups)
    }
