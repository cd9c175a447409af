"""Two models at a time: the points of the pairwise scatter, and the multi-comparison matrix.

Ismail-Fawaz et al. (2023), An approach to multiple comparison benchmark evaluations that is stable
under manipulation of the comparate set.
"""

import itertools

import pandas as pd

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.statistics.significance import signed_rank_p


def scatter_points(comparison: Comparison, model: str, others: list[str]) -> pd.DataFrame:
    """A row per problem and model ``against``: both scores, and the ``outcome`` for `model`."""
    scores = comparison.scores
    tables = [
        pd.DataFrame({"problem": scores.index, "model": model, "against": other}).assign(
            score=scores[model].to_numpy(),
            score_against=scores[other].to_numpy(),
            outcome=[
                "win" if lead > 0 else "loss" if lead < 0 else "tie"
                for lead in comparison.leads(model, other)
            ],
        )
        for other in others
    ]
    return pd.concat(tables, ignore_index=True)


def matrix(comparison: Comparison) -> pd.DataFrame:
    """Each model ``against`` each other, both in the order of their means.

    ``p`` is Wilcoxon's for the two alone. Like the difference, wins, ties and losses, it does not
    depend on which other models entered. ``p_holm`` does, and is what the ranking goes by.
    """
    p = {
        frozenset(pair): signed_rank_p(comparison.leads(*pair))
        for pair in itertools.combinations(comparison.models, 2)
    }
    return pd.DataFrame(
        {"model": model, "against": other}
        | comparison.versus(model, other)
        | {"p": p[frozenset((model, other))], "p_holm": comparison.p_values.loc[model, other]}
        for model, other in itertools.permutations(comparison.models, 2)
    )
