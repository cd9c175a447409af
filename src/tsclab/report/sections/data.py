"""The section that shows the data."""

import math
from collections.abc import Iterator
from functools import partial

import pandas as pd

from tsclab.analysis.overview import Analysis
from tsclab.data.generators.catalog import GENERATORS
from tsclab.data.recipe import BuiltInRecipe
from tsclab.data.simulation import build_recipe
from tsclab.report.exhibits import Chart, Exhibit, Table
from tsclab.report.plots import classes

MOST_VALUES = 20_000_000  # a larger dataset is not drawn again for the sake of two examples


def data(analysis: Analysis) -> Iterator[Exhibit]:
    """Examples from the built-in generators, and a row for every dataset."""
    run = analysis.run
    built_in = run.datasets[run.datasets["generated"] & run.datasets["source"].isin(GENERATORS)]
    by_source = built_in.groupby("source", sort=False)
    richest = built_in[built_in["n_classes"] == by_source["n_classes"].transform("max")]
    names = richest.groupby("source", sort=False)["dataset"].agg(_middle)
    built = (build_recipe(source, run.recipes[d], run.study["seed"]) for source, d in names.items())
    recipes = [recipe for recipe, _ in built if isinstance(recipe, BuiltInRecipe)]
    if recipes:
        caption = f"Without noise; the first channel, and up to {classes.MOST_EXAMPLES} classes."
        yield Chart("gallery", "A series of each class", caption, partial(classes.gallery, recipes))
        if math.prod(recipes[0].shape) <= MOST_VALUES:
            caption = f"From {names.iloc[0]}, before any corruption."
            draw = partial(classes.noisy_example, recipes[0])
            yield Chart("noisy_example", "What the models see", caption, draw)
    caption = "Chance is the largest class's share. The ceiling is the best possible accuracy."
    yield Table("datasets", "Datasets", caption, run.datasets.copy, folded=True)


def _middle(names: pd.Series) -> str:
    return names.iloc[(len(names) - 1) // 2]
