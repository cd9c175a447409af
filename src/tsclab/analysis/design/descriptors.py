"""Which descriptor of the data, such as an entropy, best explains the score."""

import numpy as np
import pandas as pd

from tsclab.analysis.design.effects import learners_scores
from tsclab.analysis.levels import combination
from tsclab.analysis.overview import Analysis, once
from tsclab.data.descriptors import DESCRIPTORS

FEWEST_CONDITIONS = 5
FOLDS = 10
COLUMNS = ["descriptor", "title", "r2", "spearman", "n_datasets"]


@once
def descriptor_fit(analysis: Analysis) -> pd.DataFrame:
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
    points = descriptor_points(analysis)
    names = _comparable(points.drop(columns=["score", "condition"]))
    points = points.dropna(subset=names)
    if points["condition"].nunique() < FEWEST_CONDITIONS or not _varies(points["score"]):
        return pd.DataFrame(columns=COLUMNS)
    rows = [
        (
            name,
            DESCRIPTORS[name],
            *_fit(points[name], points["score"], points["condition"]),
            len(points),
        )
        for name in names
        if _varies(points[name])
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values("r2", ascending=False, kind="stable", ignore_index=True)


@once
def descriptor_points(analysis: Analysis) -> pd.DataFrame:
    """What `descriptor_fit` fits: by dataset, the descriptors, ``score`` and ``condition``.

    The score is a mean over the same models throughout: those that learn, and have a score on at
    least half as many datasets as any does.
    """
    design, score = learners_scores(analysis)
    scores = score.to_frame("score").set_index(design["model"], append=True)["score"].unstack()
    scores = scores.loc[:, scores.count() >= scores.count().max() / 2].dropna()
    datasets = analysis.run.datasets.set_index("dataset").loc[scores.index]
    described = datasets[[name for name in DESCRIPTORS if name in datasets]].astype(float)
    return described.where(np.isfinite(described)).assign(
        score=scores.mean(axis=1), condition=combination(datasets, analysis.run.factors)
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


def _fit(descriptor: pd.Series, score: pd.Series, condition: pd.Series) -> tuple[float, float]:
    """The cross-validated R-squared of a monotone curve, and Spearman's correlation."""
    from sklearn.isotonic import IsotonicRegression
    from sklearn.metrics import r2_score
    from sklearn.model_selection import GroupKFold, cross_val_predict

    ranks, y = descriptor.rank().to_numpy(), score.to_numpy()
    spearman = float(np.corrcoef(ranks, score.rank())[0, 1])
    curve = IsotonicRegression(increasing=spearman > 0, out_of_bounds="clip")
    folds = GroupKFold(min(FOLDS, condition.nunique()), shuffle=True, random_state=0)
    predicted = cross_val_predict(curve, ranks, y, groups=condition, cv=folds)
    return float(r2_score(y, predicted)), spearman
