"""Averages over factors that compare like with like, on grids that may be ragged."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

MOST_PATTERNS = 50  # of the distinct sets of levels, the commonest are tried


@dataclass(frozen=True)
class Scope:
    """How the other factors were treated, where the levels of some factors are compared.

    `levels` has each one's levels that were used: it was held at one, or averaged over several.
    `mixed` names the factors whose effects cannot be separated, since they only change together.
    """

    levels: dict[str, list] = field(default_factory=dict)
    n_left_out: int = 0
    mixed: tuple[str, ...] = ()


def level_text(level: object) -> str:
    """A factor's level, without the ".0" of a whole number."""
    return f"{level:.10g}" if isinstance(level, float) else str(level)


def is_numeric(levels: pd.Series) -> bool:
    """Whether a factor's levels lie on an axis."""
    return pd.api.types.is_any_real_numeric_dtype(levels)


def ordered(levels: pd.Series) -> list:
    """The distinct levels: numbers ascending, and text as it first appears."""
    distinct = list(levels.dropna().unique())
    return sorted(distinct) if is_numeric(levels) else distinct


def among(names: pd.Series | pd.Index, allowed: pd.Series | pd.Index) -> np.ndarray:
    """As `isin`, which on text takes a Python call for each of `allowed`."""
    return pd.Index(allowed).unique().get_indexer(names) >= 0


def combination(frame: pd.DataFrame, factors: list[str]) -> pd.Series:
    """A number for each row's combination of `factors`. An empty factor is a level too."""
    if not factors:
        return pd.Series(0, index=frame.index)
    return frame.groupby(factors, dropna=False, sort=False, observed=True).ngroup()


def shared_levels(
    frame: pd.DataFrame, along: list[str], factors: list[str]
) -> tuple[pd.DataFrame, Scope]:
    """The rows in which every level of `along` meets the same levels of the other factors.

    A ragged grid holds several rectangles without holes. The one used has as many levels as it
    can in both directions. Where there is none, every row is used, and the factors are mixed.
    """
    rows = frame.dropna(subset=along)
    others = [factor for factor in factors if factor not in along]
    if "source" in along:
        others = [factor for factor in others if _cuts_across_sources(rows, factor)]
    level, context = combination(rows, along), combination(rows, others)
    met = pd.DataFrame({"level": level, "context": context}).drop_duplicates()
    patterns = met.groupby("context")["level"].agg(frozenset)
    block = _largest_block(Counter(patterns))
    if not block:
        return rows, Scope(mixed=(*along, *others) if others else ())
    contexts = [context for context, levels in patterns.items() if block <= levels]
    kept = rows[level.isin(block) & context.isin(contexts)]
    used = {factor: ordered(kept[factor]) for factor in others}
    return kept, Scope(used, n_left_out=len(met) - len(block) * len(contexts))


def level_means(frame: pd.DataFrame, factor: str, factors: list[str], metric: str) -> pd.DataFrame:
    """Each model's mean at each level of `factor`, then the mean and population SD of those.

    Parameters
    ----------
    frame : DataFrame
        A row per dataset and model, with the columns ``model``, `factors` and `metric`.
    factor : str
        The factor whose levels become rows. The others are averaged over `shared_levels`.
    factors : list of str
        Every factor of the design.
    metric : str
        The column to average. A mean is empty if the model lacks one of its conditions.
    """
    rows, _ = shared_levels(frame.dropna(subset=metric), [factor], factors)
    keys = [rows[factor], combination(rows, factors), rows["model"]]
    conditions = rows[metric].groupby(keys, observed=True).mean().unstack()
    lacking = conditions.isna().groupby(level=0, observed=True).any()
    means = conditions.groupby(level=0, observed=True).mean().mask(lacking)
    means = means.loc[ordered(rows[factor]), rows["model"].unique()].rename(index=level_text)
    margins = {"mean": means.mean(skipna=False), "sd": means.std(ddof=0, skipna=False)}
    table = pd.concat([means, pd.DataFrame(margins).T])
    return table.rename_axis(index=factor, columns=None).reset_index(allow_duplicates=True)


def _cuts_across_sources(rows: pd.DataFrame, factor: str) -> bool:
    """A factor that some source lacks, or that none sweeps, is part of what a source is."""
    n_levels = rows.groupby("source", observed=True)[factor].nunique()
    return bool(n_levels.min() > 0 and n_levels.max() > 1)


def _largest_block(patterns: Counter[frozenset[int]]) -> frozenset[int]:
    """The levels of the best block, given how many contexts have each set of levels."""

    def merit(levels: frozenset[int]) -> tuple[int, int]:
        n_contexts = sum(count for pattern, count in patterns.items() if levels <= pattern)
        return min(len(levels), n_contexts), len(levels)

    candidates = [levels for levels, _ in patterns.most_common() if len(levels) > 1]
    if not candidates:
        return frozenset()
    tried = [*candidates[:MOST_PATTERNS], frozenset.intersection(*candidates)]
    return max((levels for levels in tried if len(levels) > 1), key=merit)
