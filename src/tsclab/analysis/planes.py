"""Scores over two factors at once, and which model wins where."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from tsclab.analysis.levels import is_numeric, ordered, shared_levels
from tsclab.analysis.overview import Analysis
from tsclab.analysis.significance import ALPHA, DECIMALS

MOST_PLANES = 3
POINT = ["x", "y"]


@dataclass(frozen=True, eq=False)
class Plane:
    """The datasets laid out over factors `x` and `y`, or along `x` alone if `y` is empty.

    `places` gives the levels ``x`` and ``y`` of each dataset that is used.
    """

    x: str
    y: str
    places: pd.DataFrame
    note: str

    @property
    def numeric(self) -> bool:
        """Whether both factors lie on an axis."""
        return all(is_numeric(self.places[axis]) for axis in POINT)

    def grid(self, values: pd.Series) -> pd.DataFrame:
        """Values indexed by (x, y), with a row per level of y and a column per level of x."""
        rows, columns = ordered(self.places["y"]), ordered(self.places["x"])
        return values.unstack("x").reindex(index=rows, columns=columns)


def planes(analysis: Analysis) -> list[Plane]:
    """The largest crossings of two factors; where none cross, each factor alone."""
    design, factors = analysis.design, analysis.run.factors
    by_levels = sorted(analysis.factors, key=lambda factor: -design[factor].nunique())
    found = []
    for x, y in itertools.combinations(by_levels, 2):
        shared = shared_levels(design, [x, y], factors)
        places = shared.rows[[x, y]].set_axis(POINT, axis=1)
        if (places.groupby("y", observed=True)["x"].nunique() > 1).sum() > 1:
            found.append(Plane(x, y, places, shared.note))
        if len(found) == MOST_PLANES:
            break
    if found:
        return found
    strips = {x: shared_levels(design, [x], factors) for x in by_levels}
    return [
        Plane(x, "", pd.DataFrame({"x": shared.rows[x], "y": ""}), shared.note)
        for x, shared in strips.items()
    ]


def model_means(analysis: Analysis, plane: Plane, metric: str) -> pd.DataFrame:
    """Each model's mean `metric` (columns) at each (x, y); empty where it lacks a dataset."""
    summary = analysis.run.summary
    scores = summary.pivot(index="dataset", columns="model", values=metric)
    scores = scores.reindex(plane.places.index)[summary["model"].unique()]
    at = [plane.places[axis] for axis in POINT]
    lacking = scores.isna().groupby(at, observed=True).any()
    means = scores.groupby(at, observed=True).mean().mask(lacking)
    return means.dropna(axis=1, how="all")


def mean_over_models(analysis: Analysis, plane: Plane, models: list[str]) -> pd.DataFrame:
    """The grid of the mean score of `models`; empty where any of them lacks a result."""
    means = model_means(analysis, plane, analysis.metric).reindex(columns=models)
    return plane.grid(means.mean(axis=1, skipna=False))


def winners(analysis: Analysis, plane: Plane) -> pd.DataFrame:
    """At each point, the best model and those within its margin of error, the best first.

    The margin is that of Welch's test. It treats two models' errors as independent, so it errs
    toward calling a tie. A model whose error is unknown always ties.
    """
    points = analysis.at(plane.places).sort_values("value", ascending=False, kind="stable")
    best = points.groupby(POINT, observed=True)[["value", "se", "df"]].transform(
        "first", skipna=False
    )
    variance = points["se"] ** 2 + best["se"] ** 2
    df = variance**2 / (points["se"] ** 4 / points["df"] + best["se"] ** 4 / best["df"])
    margin = stats.t.isf(ALPHA / 2, df.fillna(np.inf)) * np.sqrt(variance)
    beaten = (best["value"] - points["value"]).round(DECIMALS) > margin
    tied = points.loc[~beaten, [*POINT, "model", "value"]].rename(
        columns={"value": analysis.metric}
    )
    return tied.sort_values(POINT, kind="stable", ignore_index=True)
