"""The section that shows generated data."""

import math
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

from tsclab.analysis.overview import Analysis
from tsclab.data.generators.catalog import GENERATORS
from tsclab.data.recipe import BuiltInRecipe
from tsclab.data.simulation import build_recipe
from tsclab.report.exhibits import Chart, Exhibit, with_points
from tsclab.report.plots.series import CHANGED, CLEAN, series

MOST_EXAMPLES, MOST_POINTS = 6, 2000
MOST_VALUES = 20_000_000  # a larger dataset is not drawn again for the sake of two examples
DRAWN, NOISE_FREE = "a drawn case", "a noise-free case"


def generated(analysis: Analysis) -> Iterator[Exhibit]:
    """Examples from the built-in generators."""
    run = analysis.run
    built_in = run.datasets[run.datasets["generated"] & run.datasets["source"].isin(GENERATORS)]
    by_source = built_in.groupby("source", sort=False)
    richest = built_in[built_in["n_classes"] == by_source["n_classes"].transform("max")]
    names = richest.groupby("source", sort=False)["dataset"].agg(_middle)
    built = (build_recipe(source, run.recipes[d], run.study["seed"]) for source, d in names.items())
    recipes = [recipe for recipe, _ in built if isinstance(recipe, BuiltInRecipe)]
    if not recipes:
        return
    caption = f"Without noise; the first channel, and up to {MOST_EXAMPLES} classes."
    gallery = partial(_gallery, recipes)
    styles = {NOISE_FREE: CLEAN}
    chart = Chart(
        "gallery", "A series of each class", caption, lambda: series(gallery(), styles, alike=False)
    )
    yield from with_points(chart, gallery)
    if math.prod(recipes[0].shape) <= MOST_VALUES:
        noisy, both = cache(partial(_noisy_example, recipes[0])), {DRAWN: CHANGED} | styles
        caption = f"From {names.iloc[0]}, before any corruption."
        heading = "What the models see"
        chart = Chart("noisy_example", heading, caption, lambda: series(noisy(), both, alike=True))
        yield from with_points(chart, noisy)


def _gallery(recipes: list[BuiltInRecipe]) -> pd.DataFrame:
    return pd.concat(
        _points(f"{recipe.name}: {label}" if len(recipes) > 1 else str(label), NOISE_FREE, case)
        for recipe in recipes
        for case, label in list(zip(*recipe.clean_examples(), strict=True))[:MOST_EXAMPLES]
    )


def _noisy_example(recipe: BuiltInRecipe) -> pd.DataFrame:
    """One drawn series of the first two classes, beside a noise-free one."""
    data = recipe.draw()
    return pd.concat(
        _points(str(label), kind, case)
        for clean, label in list(zip(*recipe.clean_examples(), strict=True))[:2]
        for kind, case in ((DRAWN, data.X[int(np.argmax(data.y == label))]), (NOISE_FREE, clean))
    )


def _points(label: str, kind: str, case: np.ndarray) -> pd.DataFrame:
    values = case[0, :MOST_POINTS]
    return pd.DataFrame({"class": label, "case": kind, "time": range(len(values)), "value": values})


def _middle(names: pd.Series) -> str:
    return names.iloc[(len(names) - 1) // 2]
