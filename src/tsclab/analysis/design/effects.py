"""What several factors do to the score: alone, and in pairs.

The model counts as a factor. Models that only guess are left out, since their distance from the
rest would pass for an effect.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from tsclab.analysis.levels import combination, ordered, shared_levels
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.statistics.variance import decompose, two_way_fit


def main_effects(analysis: Analysis) -> pd.DataFrame:
    """The mean score at each level of each factor, over the levels that the others share.

    Returns
    -------
    DataFrame
        A row per ``factor`` and ``level``: the ``mean``, the ``effect`` (its distance from the
        mean of that factor's levels), and the ``scope`` of the average.
    """
    cells, score = _cells(analysis)
    rows = []
    for factor in _varying(cells):
        shared, scope = shared_levels(cells, [factor], list(cells))
        means = score[shared.index].groupby(shared[factor], observed=True).mean()
        means = means.reindex(ordered(shared[factor]))
        centre = means.mean()
        rows += [(factor, level, mean, mean - centre, scope) for level, mean in means.items()]
    table = pd.DataFrame(rows, columns=["factor", "level", "mean", "effect", "scope"], dtype=object)
    return table.astype({"mean": float, "effect": float})


def interactions(analysis: Analysis) -> pd.DataFrame:
    """How far each pair of factors is from simply adding up. The strongest pair comes first.

    A pair that was never varied together, as in a one-at-a-time design, has no rows. Where the
    grid has holes, each mean is adjusted for the levels of the other factors that it lacks.

    Returns
    -------
    DataFrame
        A row per ``factor``, ``other``, ``level`` and ``other_level``: the ``mean``, the
        ``interaction`` (the mean, less what the two main effects predict), and the pair's
        ``strength``, the root mean square of its interactions.
    """
    cells, score = _cells(analysis)
    tables = [_interaction(cells, score, *pair) for pair in combinations(_varying(cells), 2)]
    columns = ["factor", "other", "level", "other_level", "mean", "interaction", "strength"]
    found = [table for table in tables if table is not None]
    found.sort(key=lambda table: -table["strength"].iloc[0])
    return pd.concat(found, ignore_index=True)[columns] if found else pd.DataFrame(columns=columns)


@once
def variance_shares(analysis: Analysis) -> pd.DataFrame:
    """The share of the score's variance that each factor and each pair of factors explains.

    On a full grid these are the sums of squares of an analysis of variance. `decompose` says how
    other designs are treated. Without replicates, chance variation lies in the last term left.
    Factors that only change together are one term, such as "noise with length".

    Returns
    -------
    DataFrame
        A row per ``term``, largest first, with its ``kind`` ("main", "interaction" or
        "residual") and ``share``. The shares add up to 1. There are no rows if all scores agree.
    """
    design, score = learners_scores(analysis)
    design = design[_varying(design)]
    if len(together := _inseparable(_cells(analysis)[0])) > 1:
        joint = {" with ".join(together): combination(design, together)}
        design = design.drop(columns=together).assign(**joint)
    return decompose(design, score)


def learners_scores(analysis: Analysis) -> tuple[pd.DataFrame, pd.Series]:
    """For each result of a model that learns: its factors and model, and its score.

    Both are indexed by dataset.
    """
    rows = analysis.scored[~analysis.scored["model"].isin(analysis.guessers)].set_index("dataset")
    design = analysis.design.loc[rows.index].assign(model=rows["model"].array)
    return design, rows[analysis.metric].astype(float)


@once
def _cells(analysis: Analysis) -> tuple[pd.DataFrame, pd.Series]:
    """`learners_scores`, averaged over replicates."""
    design, score = learners_scores(analysis)
    keys = [design[factor] for factor in design]
    means = score.groupby(keys, dropna=False, sort=False, observed=True).mean()
    return means.index.to_frame(index=False), means.reset_index(drop=True)


def _varying(design: pd.DataFrame) -> list[str]:
    """The factors with several levels. One that no source sweeps is part of what a source is."""
    levels = design.nunique()
    if "source" in design:
        levels.update(design.groupby("source", observed=True).nunique().max())
    return list(levels.index[levels > 1])


def _inseparable(cells: pd.DataFrame) -> list[str]:
    """The factors that never change alone, and those that they change with."""

    def is_mixed(factor: str, ignoring: str | None = None) -> bool:
        return bool(shared_levels(cells, [factor], [f for f in cells if f != ignoring])[1].mixed)

    factors = [factor for factor in _varying(cells) if factor not in ("source", "model")]
    mixed = list(filter(is_mixed, factors))
    return [f for f in factors if f in mixed or not all(is_mixed(each, f) for each in mixed)]


def _interaction(
    cells: pd.DataFrame, score: pd.Series, factor: str, other: str
) -> pd.DataFrame | None:
    rows = cells.dropna(subset=[factor, other])
    rest = [name for name in cells if name not in (factor, other)]
    if "source" in (factor, other):  # sources seldom share levels, so each is taken whole
        rest = [name for name in rest if name == "model"]
    context = combination(rows, rest)
    rows = rows[(rows[[factor, other]].groupby(context).transform("nunique") > 1).all(axis=1)]
    table = rows[[factor, other]].drop_duplicates().set_axis(["level", "other_level"], axis=1)
    first, second = (pd.factorize(table[name])[0] for name in table)
    if table.empty or len(table) <= first.max() + second.max() + 1:  # adding up always fits
        return None
    cell, context = (combination(rows, names).to_numpy() for names in ([factor, other], rest))
    means = two_way_fit(cell, context, score[rows.index].to_numpy())[0]
    by_first, by_second = two_way_fit(first, second, means)
    interaction = means - by_first[first] - by_second[second]
    strength = np.sqrt(np.mean(interaction**2))
    return table.astype(object).assign(
        factor=factor, other=other, mean=means, interaction=interaction, strength=strength
    )
