"""Scores over two factors at once, and which model wins where."""

import itertools
from dataclasses import dataclass

import pandas as pd

from tsclab.analysis.levels import Scope, is_numeric, ordered, shared_levels
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.statistics.significance import ALPHA, DECIMALS, welch_margin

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
    """At each point, the best model and those within its margin of error, the best first.

    The margin is that of Welch's test. It treats two models' errors as independent, so it errs
    toward calling a tie. A model whose error is unknown always ties.
    """
    points = analysis.at(factor_map.positions).sort_values("value", ascending=False, kind="stable")
    best = points.groupby(POINT, observed=True)[["value", "se", "df"]].transform(
        "first", skipna=False
    )
    margin = welch_margin(points["se"], points["df"], best["se"], best["df"], ALPHA)
    beaten = (best["value"] - points["value"]).round(DECIMALS) > margin
    tied = points.loc[~beaten, [*POINT, "model", "value"]].rename(
        columns={"value": analysis.metric}
    )
    return tied.sort_values(POINT, kind="stable", ignore_index=True)
