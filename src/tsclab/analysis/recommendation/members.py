"""What the models that combine others made of each dataset."""

import pandas as pd

from tsclab.analysis.overview import Analysis


def member_weights(analysis: Analysis) -> pd.DataFrame:
    """A row per dataset and combined model, with a column for each member's mean weight.

    A fold that left a member out counts as 0, and a member that every fold left out is empty.
    """
    weights, pair = analysis.run.weights, ["dataset", "model"]
    totals = weights.pivot_table("weight", pair, "member", aggfunc="sum", sort=False)
    return totals.div(totals.sum(axis=1), axis=0).reset_index()
