"""Tests on a table of scores with a row per dataset and a column per model."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

ALPHA = 0.05
DECIMALS = 10  # scores are rounded before ranking, so that 0.3 - 0.2 ties with 0.8 - 0.7
EXACT_UP_TO = 200


def student(tail: Any, df: Any) -> Any:
    """The value that Student's t exceeds with probability `tail`."""
    return -special.stdtrit(df, tail)


def signed_rank_sum(differences: np.ndarray) -> float:
    """The statistic of Wilcoxon's test, whose sign says which side it favours."""
    nonzero = pd.Series(differences).round(DECIMALS).loc[lambda each: each != 0]
    return float(nonzero.abs().rank() @ np.sign(nonzero))


def signed_rank_p(differences: np.ndarray) -> float:
    """Wilcoxon's two-sided p. Zero differences are dropped; with nothing left, p is 1.

    Up to `EXACT_UP_TO` differences it is exact, ties included, which SciPy's is not.
    """
    from scipy import stats

    differences = differences.round(DECIMALS)
    differences = differences[differences != 0]
    if len(differences) > EXACT_UP_TO:
        return float(stats.wilcoxon(differences, method="asymptotic").pvalue)
    ranks = (2 * stats.rankdata(abs(differences))).astype(int)  # doubled: ties give half ranks
    chances = np.zeros(ranks.sum() + 1)  # of each sum of positive ranks, under fair signs
    chances[0] = 1
    for rank in ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller_sum = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller_sum + 1].sum()))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment for testing all of `p_values` at once."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def wilcoxon_holm(scores: pd.DataFrame) -> pd.DataFrame:
    """The adjusted p of every pair of models, as a symmetric matrix."""
    pairs = itertools.combinations(scores.to_numpy().T, 2)
    return _holm_matrix(np.array([signed_rank_p(a - b) for a, b in pairs]), scores.columns)


def friedman(scores: pd.DataFrame) -> tuple[float, float]:
    """Friedman's chi-squared and p, for three models or more."""
    from scipy import stats

    values = scores.to_numpy()
    if (values == values[:, :1]).all():
        return 0.0, 1.0
    statistic, p = stats.friedmanchisquare(*values.T)
    return float(statistic), float(p)


def kruskal_wallis(scores: pd.DataFrame) -> tuple[float, float]:
    """H and p. The test ignores that the models met the same datasets."""
    from scipy import stats

    if _all_equal(scores):
        return 0.0, 1.0
    statistic, p = stats.kruskal(*scores.to_numpy().T)
    return float(statistic), float(p)


def dunn_holm(scores: pd.DataFrame) -> pd.DataFrame:
    """The adjusted p of Dunn's test for every pair of models, as a symmetric matrix."""
    from scikit_posthocs import posthoc_dunn

    if _all_equal(scores):
        return pd.DataFrame(1.0, index=scores.columns, columns=scores.columns)
    long = pd.DataFrame({"model": scores.columns.repeat(len(scores)), "score": np.ravel(scores.T)})
    p = posthoc_dunn(long, "score", "model").loc[scores.columns, scores.columns].to_numpy()
    return _holm_matrix(p[np.triu_indices_from(p, 1)], scores.columns)


def _all_equal(scores: pd.DataFrame) -> bool:
    return bool(np.ptp(scores.to_numpy()) == 0)


def _holm_matrix(p_of_pairs: np.ndarray, models: pd.Index) -> pd.DataFrame:
    matrix = np.ones((len(models),) * 2)
    above = np.triu_indices_from(matrix, 1)
    matrix[above] = matrix.T[above] = holm(p_of_pairs)
    return pd.DataFrame(matrix, index=models, columns=models)
