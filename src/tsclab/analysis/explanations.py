"""Which descriptor of the data, such as an entropy, best explains the score."""

import numpy as np
import pandas as pd
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold

from tsclab.analysis.effects import learners_scores
from tsclab.analysis.levels import combination
from tsclab.analysis.overview import Analysis
from tsclab.data.descriptors import DESCRIPTORS
from tsclab.results.run import Run

FEWEST_CONDITIONS = 5
FOLDS = 10
COLUMNS = ["descriptor", "title", "r2", "spearman", "n_datasets"]


def descriptor_fit(run: Run, metric: str | None = None) -> pd.DataFrame:
    """How well each descriptor predicts the learning models' mean score. The best comes first.

    The fit is any rising or falling curve, so a descriptor's scale does not matter. It is judged
    on conditions that it has not seen, so having many distinct values is no advantage. All
    descriptors are judged on the same datasets; one that would halve their number is left out, as
    is one that never varies.

    Returns
    -------
    DataFrame
        A row per ``descriptor``: its ``title``, the share of variance predicted (``r2``, at or
        below 0 if it is useless), the rank correlation ``spearman``, and ``n_datasets``. There are
        no rows with fewer than five conditions.
    """
    points = descriptor_points(run, metric)
    names = _comparable(points.drop(columns=["score", "condition"]))
    points = points.dropna(subset=names)
    n_conditions = points["condition"].nunique()
    if n_conditions < FEWEST_CONDITIONS or not _varies(points["score"]):
        return pd.DataFrame(columns=COLUMNS)
    splitter = GroupKFold(min(FOLDS, n_conditions), shuffle=True, random_state=0)
    folds = list(splitter.split(points, groups=points["condition"]))
    rows = [
        (name, DESCRIPTORS[name], *_fit(points[name], points["score"], folds), len(points))
        for name in names
        if _varies(points[name])
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values("r2", ascending=False, kind="stable", ignore_index=True)


def descriptor_points(run: Run, metric: str | None = None) -> pd.DataFrame:
    """What `descriptor_fit` fits: by dataset, the descriptors, ``score`` and ``condition``.

    The score is a mean over the same models throughout: those that learn, and have a score on at
    least half as many datasets as any does.
    """
    design, score = learners_scores(Analysis(run, metric))
    scores = score.to_frame("score").set_index(design["model"], append=True)["score"].unstack()
    scores = scores.loc[:, scores.count() >= scores.count().max() / 2].dropna()
    datasets = run.datasets.set_index("dataset").loc[scores.index]
    described = datasets[[name for name in DESCRIPTORS if name in datasets]].astype(float)
    return described.where(np.isfinite(described)).assign(
        score=scores.mean(axis=1), condition=combination(datasets, run.factors)
    )


def _comparable(described: pd.DataFrame) -> list[str]:
    """The descriptors, best known first, that half of the datasets or more have in common."""
    names: list[str] = []
    for name in described.count().sort_values(ascending=False, kind="stable").index:
        if _varies(described[name]) and described[[*names, name]].notna().all(axis=1).mean() >= 0.5:
            names.append(name)
    return names


def _varies(values: pd.Series) -> bool:
    return bool(values.max() - values.min() > 1e-12)


def _fit(
    descriptor: pd.Series, score: pd.Series, folds: list[tuple[np.ndarray, np.ndarray]]
) -> tuple[float, float]:
    """The cross-validated R-squared of a monotone curve, and Spearman's correlation."""
    ranks, y = descriptor.rank().to_numpy(), score.to_numpy()
    spearman = float(np.corrcoef(ranks, score.rank())[0, 1])
    curve = IsotonicRegression(increasing=spearman > 0, out_of_bounds="clip")
    predicted = np.empty(len(y))
    for train, test in folds:
        predicted[test] = curve.fit(ranks[train], y[train]).predict(ranks[test])
    return float(r2_score(y, predicted)), spearman
