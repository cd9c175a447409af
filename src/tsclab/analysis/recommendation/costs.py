"""What each model's score costs."""

import pandas as pd

from tsclab.analysis.measures import COSTS, direction
from tsclab.analysis.overview import Analysis
from tsclab.analysis.statistics.significance import DECIMALS


def costs(analysis: Analysis) -> pd.DataFrame:
    """Each compared model's mean score and seconds per fold, the fastest to train first.

    ``pareto`` marks the models that no other matches in score and training time while beating
    them in one.
    """
    table = analysis.means[[analysis.metric, *COSTS]]
    sign = direction(analysis.metric)
    table = table.sort_values(["fit_seconds", analysis.metric], ascending=[True, sign < 0])
    merits = table[[analysis.metric, "fit_seconds"]].round(DECIMALS).to_numpy() * [sign, -1]
    table["pareto"] = [
        not ((merits >= own).all(axis=1) & (merits > own).any(axis=1)).any() for own in merits
    ]
    return table.reset_index().merge(analysis.run.models[["model", "implementation"]], on="model")
