"""Where two models change places along a factor."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from tsclab.analysis.design.curves import Curves
from tsclab.analysis.overview import Analysis

CROSSING = ["factor", "at", "ahead_below", "ahead_above", "level", "low", "high"]


def crossings(analysis: Analysis, along: Curves) -> pd.DataFrame:
    """Where one model is significantly ahead at one level, and another at a higher one.

    The models are paired on their cases, and the intervals allow for the levels of the curve.

    Returns
    -------
    DataFrame
        A row per crossing: the ``factor``, the other factors' levels (``at``), the model
        ``ahead_below`` and the one ``ahead_above``, the interpolated ``level``, and the nearest
        levels, ``low`` and ``high``, at which each is significantly ahead.
    """
    curve = ["panel", "model", "other"]
    leads = analysis.leads(along.datasets, analysis.learners, within=curve)
    rows = []
    for (panel, a, b), lead in leads.groupby(curve, sort=False, observed=True):
        places = _reversals(lead.sort_values("level"))
        rows += [(along.factor, panel, a, b, *place) for place in places]
    return pd.DataFrame(rows, columns=CROSSING)


def _reversals(lead: pd.DataFrame) -> Iterator[tuple[float, float, float]]:
    """Each fall from significantly ahead to significantly behind: its level, low and high."""
    levels, heights = lead["level"].to_numpy(float), lead["value"].to_numpy()
    for start, stop in pairwise(np.flatnonzero((lead["low"] > 0) | (lead["high"] < 0))):
        if heights[start] > 0 > heights[stop]:
            # In between, noise may cross many times. The span for which the first model is ahead,
            # laid end to end, is the crossing itself where there is just one.
            part = heights[start : stop + 1]
            above = np.maximum(part[:-1], 0) + np.maximum(part[1:], 0)
            whole = np.abs(part[:-1]) + np.abs(part[1:])
            ahead = np.divide(above, whole, out=np.full(len(whole), 0.5), where=whole > 0)
            level = levels[start] + ahead @ np.diff(levels[start : stop + 1])
            yield level, levels[start], levels[stop]
