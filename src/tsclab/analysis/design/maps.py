"""Scores over two factors at once, and which model wins where."""

import itertools
from dataclasses import dataclass

import pandas as pd

from tsclab.analysis.levels import Scope, is_numeric, ordered, shared_levels
from tsclab.analysis.measures import direction
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.statistics.significance import DECIMALS

MOST_MAPS = 3
POINT = ["x", "y"]


@dataclass(frozen=True, eq=False)
class FactorMap:
    """The datasets laid out over factors `x` and `y`, or along `x` alone if `y` is empty.

    `positions` gives the levels ``x`` and ``y`` of each dataset that is used.
    """

    x: str
    y: str
    positions: pd.DataFrame
    scope: Scope

    @property
    def numeric(self) -> bool:
        """Whether both factors lie on an axis."""
        return all(is_numeric(self.positions[axis]) for axis in POINT)

    def grid(self, values: pd.Series) -> pd.DataFrame:
        """Values indexed by (x, y), with a row per level of y and a column per level of x."""
        rows, columns = ordered(self.positions["y"]), ordered(self.positions["x"])
        return values.unstack("x").reindex(index=rows, columns=columns)


@once
def factor_maps(analysis: Analysis) -> list[FactorMap]:
    """The largest crossings of two factors; where none cross, each factor alone."""
    design, factors = analysis.design, analysis.run.factors
    by_levels = sorted(analysis.factors, key=lambda factor: -design[factor].nunique())
    found = []
    for x, y in itertools.combinations(by_levels, 2):
        rows, scope = shared_levels(design, [x, y], factors)
        positions = rows[[x, y]].set_axis(POINT, axis=1)
        if (positions.groupby("y", observed=True)["x"].nunique() > 1).sum() > 1:
            found.append(FactorMap(x, y, positions, scope))
        if len(found) == MOST_MAPS:
            break
    if found:
        return found
    strips = {x: shared_levels(design, [x], factors) for x in by_levels}
    return [
        FactorMap(x, "", pd.DataFrame({"x": rows[x], "y": ""}), scope)
        for x, (rows, scope) in strips.items()
    ]


def model_means(analysis: Analysis, factor_map: FactorMap, metric: str) -> pd.DataFrame:
    """Each model's mean `metric` (columns) at each (x, y); empty where it lacks a dataset."""
    summary = analysis.run.summary
    scores = summary.pivot(index="dataset", columns="model", values=metric)
    scores = scores.reindex(factor_map.positions.index)[summary["model"].unique()]
    at = [factor_map.positions[axis] for axis in POINT]
    lacking = scores.isna().groupby(at, observed=True).any()
    means = scores.groupby(at, observed=True).mean().mask(lacking)
    return means.dropna(axis=1, how="all")


def mean_over_models(analysis: Analysis, factor_map: FactorMap, models: list[str]) -> pd.DataFrame:
    """The grid of the mean score of `models`; empty where any of them lacks a result."""
    means = model_means(analysis, factor_map, analysis.metric).reindex(columns=models)
    return factor_map.grid(means.mean(axis=1, skipna=False))


def winners(analysis: Analysis, factor_map: FactorMap) -> pd.DataFrame:
    """At each point, the best model and those that cannot be told from it, the best first.

    Only models that beat chance compete. Ties run down their order, and end at the first model
    that is shown to be behind. Both tests allow for the number of points and models.
    """
    points = analysis.at(factor_map.positions, jointly=True)
    points = points[points["above_chance"]]
    shortfall = -direction(analysis.metric) * points["value"].round(DECIMALS)
    points = points.assign(shortfall=shortfall).sort_values([*POINT, "shortfall"], kind="stable")
    points["best"] = points.groupby(POINT, observed=True)["model"].transform("first")
    leads = analysis.leads(factor_map.positions, analysis.learners, within=[])
    behind = leads.set_index([*POINT, "model", "other"])["low"].rename("behind")
    points = points.join(behind, on=[*POINT, "best", "model"])
    is_out = (
        (points["behind"] > 0).groupby([points[axis] for axis in POINT], observed=True).cummax()
    )
    tied = points.loc[~is_out, [*POINT, "model", "value"]].reset_index(drop=True)
    return tied.rename(columns={"value": analysis.metric})
