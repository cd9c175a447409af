"""Results that no honest evaluation gives: above the Bayes ceiling, or below chance."""

from enum import StrEnum

import pandas as pd
from scipy import special

from tsclab.results.run import Run

FALSE_ALARMS = 0.01  # the chance of any flag on a clean study, however many results it has
# Folds train on each other's test cases, so on pure noise a cross-validated accuracy has up to
# twice a binomial's variance, and a longer lower tail. Each case therefore counts for less.
OVERDISPERSION = 2.0


class Leak(StrEnum):
    """The limit that a result passes."""

    ABOVE = "above ceiling"
    BELOW = "below chance"


def leaks(run: Run) -> pd.DataFrame:
    """The results that are significantly too good or too bad, the most significant first.

    Accuracy is tested against the ceiling. Balanced accuracy is tested against 1 / classes,
    which an honest model reaches on unbalanced data too. Models that guess are left out: nothing
    can leak to them.
    """
    learners = run.models.loc[~run.models["guesses"].astype(bool), "model"]
    results = run.summary.loc[run.summary["model"].isin(learners)]
    datasets = run.datasets.set_index("dataset")[["ceiling", "n_classes", "n_folds", "test_only"]]
    rows = results[["dataset", "model", "accuracy", "balanced_accuracy"]].join(
        datasets.join(_independent_cases(run.predictions)), on="dataset"
    )
    above = _test(rows, Leak.ABOVE, "accuracy", rows["ceiling"].astype(float), rows["n"])
    # A fold without every class is missing from training what it tests, which alone drives an
    # honest model below chance. Leave-one-out is the extreme. So can series unlike its training's.
    rows = rows[rows["stratified"].eq(True) & ~rows["test_only"].astype(bool)]
    chance = 1 / rows["n_classes"].astype(float)
    below = _test(rows, Leak.BELOW, "balanced_accuracy", chance, rows["n_balanced"])
    tests = pd.concat([above, below]).dropna(subset="p")
    tests["p"] *= len(tests)  # Bonferroni
    return tests[tests["p"] < FALSE_ALARMS].sort_values("p", kind="stable", ignore_index=True)


def _independent_cases(predictions: pd.DataFrame) -> pd.DataFrame:
    """For each dataset, how many independent cases its accuracy and balanced accuracy rest on."""
    groups = predictions[["dataset", "fold", "truth", "group"]].drop_duplicates()
    classes = groups.groupby(["dataset", "truth"], observed=True)
    inverse_sizes = (1 / classes["group"].nunique()).groupby(level=0, observed=True)
    datasets = groups.groupby("dataset", observed=True)
    fewest_folds = classes["fold"].nunique().groupby(level=0, observed=True).min()
    n = datasets["group"].nunique()
    return pd.DataFrame(
        {
            "n": n,
            "n_balanced": (inverse_sizes.size() ** 2 / inverse_sizes.sum()).clip(upper=n),
            "stratified": fewest_folds == datasets["fold"].nunique(),
        }
    )


def _test(
    rows: pd.DataFrame, finding: Leak, metric: str, limit: pd.Series, n_cases: pd.Series
) -> pd.DataFrame:
    """The binomial chance of a score at least this far past `limit`."""
    score, n = rows[metric].astype(float), n_cases.astype(float) / OVERDISPERSION
    share, expected = (score, limit) if finding is Leak.ABOVE else (1 - score, 1 - limit)
    p = special.betainc((share * n).clip(lower=1e-9), (1 - share) * n + 1, expected)
    return rows[["dataset", "model"]].assign(
        finding=finding, metric=metric, score=score, limit=limit, p=p
    )
