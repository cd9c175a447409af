"""The two rules that choose one setting per fold."""

import pandas as pd

_FOLD = ["dataset", "model", "fold"]


def best_on_validation(fits: pd.DataFrame) -> pd.Series:
    """Mark each fold's best setting on unseen cases. Ties go to the first row."""
    return _mark_best(fits, fits["validation"], [])


def best_on_test(fits: pd.DataFrame) -> pd.Series:
    """Mark each fold's most accurate setting on its test cases. Ties go to the quickest fit."""
    return _mark_best(fits, fits["accuracy"], ["fit_seconds"])


def _mark_best(fits: pd.DataFrame, score: pd.Series, tie_breakers: list[str]) -> pd.Series:
    contest = fits[_FOLD + tie_breakers].assign(loss=-score.round(12))
    ranked = contest.sort_values(["loss", *tie_breakers], kind="stable")
    return ~ranked.duplicated(_FOLD).sort_index()
