"""Where two models change places along a factor."""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from tsclab.analysis.design.curves import Curves
from tsclab.analysis.statistics.significance import ALPHA, welch_margin

CROSSING = ["factor", "at", "ahead_below", "ahead_above", "level", "low", "high"]


def crossings(along: Curves, models: list[str]) -> pd.DataFrame:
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
            margin = welch_margin(se[a], df[a], se[b], df[b], ALPHA / len(value))
            for *place, a_first in _reversals(lead, margin[lead.index]):
                rows.append((along.factor, panel, *((a, b) if a_first else (b, a)), *place))
    return pd.DataFrame(rows, columns=CROSSING)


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
