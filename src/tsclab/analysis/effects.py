"""What several factors do to the score: alone, in pairs, and to the order of two models.

The model counts as a factor. Models that only guess are left out, since their distance from the
rest would pass for an effect.
"""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from scipy import stats

from tsclab.analysis.curves import Curves, curves
from tsclab.analysis.levels import combination, is_numeric, ordered, shared_levels
from tsclab.analysis.overview import Analysis
from tsclab.analysis.significance import ALPHA
from tsclab.analysis.variance import decompose, two_way_fit
from tsclab.results.run import Run

CROSSING = ["factor", "at", "ahead_below", "ahead_above", "level", "low", "high"]


def main_effects(run: Run, metric: str | None = None) -> pd.DataFrame:
    """The mean score at each level of each factor, over the levels that the others share.

    Returns
    -------
    DataFrame
        A row per ``factor`` and ``level``: the ``mean``, the ``effect`` (its distance from the
        mean of that factor's levels), and a ``note`` on what was averaged.
    """
    cells, score = _cells(Analysis(run, metric))
    rows = []
    for factor in _varying(cells):
        shared = shared_levels(cells, [factor], list(cells))
        means = score[shared.rows.index].groupby(shared.rows[factor], observed=True).mean()
        means = means.reindex(ordered(shared.rows[factor]))
        centre = means.mean()
        rows += [(factor, level, mean, mean - centre, shared.note) for level, mean in means.items()]
    table = pd.DataFrame(rows, columns=["factor", "level", "mean", "effect", "note"], dtype=object)
    return table.astype({"mean": float, "effect": float})


def interactions(run: Run, metric: str | None = None) -> pd.DataFrame:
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
    cells, score = _cells(Analysis(run, metric))
    tables = [_interaction(cells, score, *pair) for pair in combinations(_varying(cells), 2)]
    columns = ["factor", "other", "level", "other_level", "mean", "interaction", "strength"]
    found = [table for table in tables if table is not None]
    found.sort(key=lambda table: -table["strength"].iloc[0])
    return pd.concat(found, ignore_index=True)[columns] if found else pd.DataFrame(columns=columns)


def variance_shares(run: Run, metric: str | None = None) -> pd.DataFrame:
    """The share of the score's variance that each factor and each pair of factors explains.

    On a full grid these are the sums of squares of an analysis of variance. `decompose` says how
    other designs are treated. Without replicates, chance variation lies in the last term left.

    Returns
    -------
    DataFrame
        A row per ``term``, largest first, with its ``kind`` ("main", "interaction" or
        "residual") and ``share``. The shares add up to 1. There are no rows if all scores agree.
    """
    design, score = learners_scores(Analysis(run, metric))
    return decompose(design[_varying(design)], score)


def crossings(run: Run, metric: str | None = None) -> pd.DataFrame:
    """Where two models change places along a numeric factor, beyond noise.

    Returns
    -------
    DataFrame
        As from `curve_crossings`, for every numeric factor.
    """
    analysis = Analysis(run, metric)
    numeric = [factor for factor in analysis.factors if is_numeric(analysis.design[factor])]
    models = [model for model in analysis.models if model not in analysis.guessers]
    tables = [curve_crossings(curves(analysis, factor), models) for factor in numeric]
    found = [table for table in tables if len(table)]
    return pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=CROSSING)


def curve_crossings(along: Curves, models: list[str]) -> pd.DataFrame:
    """Where one of `models` is significantly ahead at one level, and another at a higher one.

    Each level has Welch's test, with Bonferroni's correction for the levels of the curve. The
    test ignores that two models met the same cases, which as a rule makes it cautious.

    Returns
    -------
    DataFrame
        A row per crossing: the ``factor``, the other factors' levels (``at``), the model
        ``ahead_below`` and the one ``ahead_above``, the interpolated ``level``, and the nearest
        levels, ``low`` and ``high``, at which each is significantly ahead.
    """
    rows = []
    for panel, points in along.points.groupby("panel", sort=False):
        value, se, df = (
            points.pivot(index="level", columns="model", values=column)
            for column in ("value", "se", "df")
        )
        for a, b in combinations([model for model in models if model in value], 2):
            lead = (value[a] - value[b]).dropna()
            variance = se[a] ** 2 + se[b] ** 2
            welch = (variance**2 / (se[a] ** 4 / df[a] + se[b] ** 4 / df[b])).fillna(df[a])
            margin = stats.t.isf(ALPHA / 2 / len(value), welch) * np.sqrt(variance)
            for *place, a_first in _reversals(lead, margin[lead.index]):
                rows.append((along.factor, panel, *((a, b) if a_first else (b, a)), *place))
    return pd.DataFrame(rows, columns=CROSSING)


def learners_scores(analysis: Analysis) -> tuple[pd.DataFrame, pd.Series]:
    """For each result of a model that learns: its factors and model, and its score.

    Both are indexed by dataset.
    """
    rows = analysis.scored[~analysis.scored["model"].isin(analysis.guessers)].set_index("dataset")
    design = analysis.design.loc[rows.index].assign(model=rows["model"].array)
    return design, rows[analysis.metric].astype(float)


def _reversals(lead: pd.Series, margin: pd.Series) -> Iterator[tuple[float, float, float, bool]]:
    """Each change of sign between significant leads: level, low, high, and if it began above 0."""
    levels, heights = lead.index.to_numpy(float), lead.to_numpy()
    for start, stop in pairwise(np.flatnonzero(np.abs(heights) > margin.to_numpy() + 1e-9)):
        if heights[start] * heights[stop] < 0:
            # In between, noise may cross many times. The span for which the first model is ahead,
            # laid end to end, is the crossing itself where there is just one.
            part = heights[start : stop + 1] * np.sign(heights[start])
            above = np.maximum(part[:-1], 0) + np.maximum(part[1:], 0)
            whole = np.abs(part[:-1]) + np.abs(part[1:])
            ahead = np.divide(above, whole, out=np.full(len(whole), 0.5), where=whole > 0)
            level = levels[start] + ahead @ np.diff(levels[start : stop + 1])
            yield level, levels[start], levels[stop], heights[start] > 0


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
