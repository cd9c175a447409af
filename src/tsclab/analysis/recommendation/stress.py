"""The datasets of one file: the clean ones, and those that differ from them in one way."""

import pandas as pd

from tsclab.analysis.design.curves import Curves
from tsclab.analysis.levels import Scope, is_numeric, ordered
from tsclab.analysis.overview import Analysis, once
from tsclab.data.corruptions import CORRUPTIONS, Corruptions
from tsclab.results.run import Run


def is_of_one_file(run: Run) -> bool:
    """Whether the datasets are one file, and differ only in their corruptions."""
    is_one_file = run.datasets["sample"].nunique() == 1 and not run.datasets["generated"].any()
    return is_one_file and set(run.factors) <= Corruptions.defaults().keys()


def clean_datasets(analysis: Analysis) -> pd.Index:
    """The clean datasets that have a score."""
    return analysis.datasets.index[analysis.datasets["clean"]]


@once
def stress_curves(analysis: Analysis) -> dict[tuple[str, bool], Curves]:
    """The scores from clean data through each corruption alone, by its name and ``test_only``."""
    found = {}
    for key, rows in analysis.datasets.groupby(["corruption", "test_only"], sort=False):
        if (name := key[0]) in CORRUPTIONS:
            levels = dict.fromkeys(clean_datasets(analysis), Corruptions.defaults()[name])
            levels |= {dataset: analysis.run.recipes[dataset][name] for dataset in rows.index}
            points = pd.DataFrame({"panel": "", "level": pd.Series(levels)})
            if is_numeric(points["level"]):
                found[key] = Curves(
                    name, ordered(points["level"]), points, analysis.at(points), Scope()
                )
    return found
