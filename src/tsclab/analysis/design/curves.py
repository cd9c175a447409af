"""Each model's score along one factor, and the level at which it breaks."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from tsclab.analysis.levels import (
    Scope,
    combination,
    is_numeric,
    level_text,
    ordered,
    shared_levels,
)
from tsclab.analysis.overview import Analysis, once

MOST_PANELS = 8


class Outcome(StrEnum):
    """What becomes of a model's lead over chance along a sweep."""

    BREAKS = "breaks"
    HOLDS = "holds"
    NO_LEAD = "no lead"


@dataclass(frozen=True, eq=False)
class Curves:
    """Scores along `factor`.

    `datasets` gives the ``panel`` and ``level`` of each dataset that is used, and `points` each
    model's estimate there. A panel holds the other factors fixed. Where that takes too many, there
    is one panel of averages.
    """

    factor: str
    levels: list
    datasets: pd.DataFrame
    points: pd.DataFrame
    scope: Scope

    @property
    def numeric(self) -> bool:
        """Whether the levels lie on an axis."""
        return is_numeric(self.points["level"])

    def table(self) -> pd.DataFrame:
        """The points, for a reader."""
        columns = ["panel", "level", "model", "value", "se", "low", "high", "chance", "ceiling"]
        return self.points[columns].rename(columns={"panel": "at"})


@once
def curves(analysis: Analysis, factor: str) -> Curves:
    """The curves of every model along `factor`."""
    rows = analysis.design.dropna(subset=factor)
    others = [other for other in analysis.run.factors if other != factor]
    context = combination(rows, others)
    swept = rows[factor].groupby(context).transform("nunique") > 1
    if is_numeric(rows[factor]) and 0 < context[swept].nunique() <= MOST_PANELS:
        rows, panel = rows[swept], context[swept]
        named = rows[others].groupby(panel).first()
        fixed = named.columns[named.nunique(dropna=False) == 1]
        titles = {
            number: _title(row)
            for number, row in named.drop(columns=fixed).to_dict("index").items()
        }
        scope = Scope({other: ordered(named[other]) for other in fixed})
    else:
        rows, scope = shared_levels(rows, [factor], analysis.run.factors)
        panel, titles = 0, {}
    datasets = pd.DataFrame({"panel": panel, "level": rows[factor]})
    points = analysis.at(datasets)
    for table in (datasets, points):
        table["panel"] = table["panel"].map(lambda number: titles.get(number, ""))
    return Curves(factor, ordered(rows[factor]), datasets, points, scope)


def breaking_points(along: Curves, models: list[str], direction: int) -> pd.DataFrame:
    """The level at which each of `models` has lost half of its lead over chance.

    The lead is taken at the end of the sweep where models do better on average. ``low`` and
    ``high`` are where the edges of the curve's interval cross the same line; one that does not
    cross within the sweep is empty. A factor that only changes with others has no rows.
    """
    points = along.points[along.points["model"].isin([] if along.scope.mixed else models)]
    leads = direction * points[["value", "low", "high"]].sub(points["chance"], axis=0)
    leads[["low", "high"]] = np.sort(leads[["low", "high"]])
    leads = leads.join(points[["panel", "model", "level"]])
    rows = []
    for panel, sweep in leads.groupby("panel", sort=False):
        ends = sweep.pivot(index="level", columns="model", values="value")
        rising = (ends.bfill().iloc[0] - ends.ffill().iloc[-1]).mean() >= 0
        for model in (model for model in models if model in ends):
            curve = sweep[sweep["model"] == model].sort_values("level", ascending=rising)
            rows.append({"factor": along.factor, "at": panel, "model": model} | _break(curve))
    columns = ["factor", "at", "model", "outcome", "from", "to", "level", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def _break(curve: pd.DataFrame) -> dict[str, object]:
    levels, first = curve["level"].to_numpy(float), curve.iloc[0]
    swept: dict[str, object] = {"from": levels[0], "to": levels[-1]}
    if first["low"] <= 0:
        return swept | {"outcome": Outcome.NO_LEAD}
    level, early, late = (
        _crossing(levels, curve[edge].to_numpy() - first["value"] / 2)
        for edge in ("value", "low", "high")
    )
    low, high = (early, late) if levels[0] < levels[-1] else (late, early)
    outcome = Outcome.HOLDS if np.isnan(level) else Outcome.BREAKS
    return swept | {"outcome": outcome, "level": level, "low": low, "high": high}


def _crossing(levels: np.ndarray, heights: np.ndarray) -> float:
    """Where the line through the points first reaches zero, or NaN."""
    reached = np.flatnonzero(heights <= 0)
    if not len(reached):
        return np.nan
    around = [reached[0], max(reached[0] - 1, 0)]
    return float(np.interp(0, heights[around], levels[around]))


def _title(levels: dict[str, object]) -> str:
    given = {factor: level for factor, level in levels.items() if pd.notna(level)}
    return ", ".join(f"{factor} = {level_text(level)}" for factor, level in given.items())
