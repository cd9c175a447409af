"""Where the recommended model fails: on which classes, which subjects, and which labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.recommendation.variants import clean_datasets
from tsclab.analysis.recommendation.verdict import recommend
from tsclab.analysis.statistics.significance import ALPHA
from tsclab.results.cases import named_predictions

SHOWN_BEHIND, FAR_BEHIND = 0.05, 0.1
"""A subject is flagged if it is shown to be the first behind the others, and scores the second."""
IMPLAUSIBLE = 0.05
"""A label to which the model gives less than this probability looks wrong."""


@dataclass(frozen=True, eq=False)
class Mistakes:
    """One model's answers on cases that it was not trained on.

    Attributes
    ----------
    confusions : DataFrame
        A row per ``label`` and other class ``predicted``, the most ``cases`` first, with their
        ``share`` of the label's.
    groups : DataFrame
        A row per tested subject or recording, the worst first; none if the data has neither.
        ``group``, ``cases``, ``accuracy``, what is ``expected`` of its classes by the others,
        and whether it is ``flagged``.
    suspects : DataFrame
        A row per case whose ``label`` is not ``predicted``, the most doubtful first: ``id``, any
        ``group``, and the probability of each, ``label_probability`` and ``confidence``.
    """

    model: str
    n_tested: int
    n_cases: int
    confusions: pd.DataFrame
    groups: pd.DataFrame
    suspects: pd.DataFrame


@once
def mistakes(analysis: Analysis) -> Mistakes | None:
    """None unless a model is recommended. Of replicates, those of the first sample are used."""
    verdict = recommend(analysis)
    if verdict is None or (model := verdict.recommended) is None:
        return None
    run, scored = analysis.run, verdict.analysis.scored
    own = scored.loc[scored["model"] == model, "dataset"]
    clean = verdict.analysis.datasets.loc[clean_datasets(verdict.analysis).intersection(own)]
    datasets = list(clean.index[clean["sample"] == clean["sample"].iloc[0]])
    tests, source = named_predictions(run, datasets, model), run.source(datasets[0])
    tests = tests.astype({"truth": str, "predicted": str}).rename(columns={"truth": "label"})
    tests["is_right"] = tests["label"] == tests["predicted"]
    groups = pd.DataFrame() if source.subjects is None else _groups(tests, source.redundancy)
    return Mistakes(
        model=model,
        n_tested=tests["case"].nunique(),
        n_cases=clean["n_cases"].iloc[0],
        confusions=_confusions(tests),
        groups=groups,
        suspects=_suspects(tests, groups),
    )


def _confusions(tests: pd.DataFrame) -> pd.DataFrame:
    weights = 1 / tests.groupby("case")["case"].transform("size")  # a case counts once
    cases = weights.groupby([tests["label"], tests["predicted"]]).sum()
    shares = cases / cases.groupby(level="label").transform("sum")
    table = pd.DataFrame({"cases": cases.round().astype(int), "share": shares}).reset_index()
    table = table[table["label"] != table["predicted"]]
    return table.sort_values(["cases", "share"], ascending=False, ignore_index=True)


def _groups(tests: pd.DataFrame, redundancy: float) -> pd.DataFrame:
    """A binomial test for each subject, on as many cases as would not overlap, with Bonferroni's
    correction. A class that only this subject has is expected to do as well as it did."""
    cases = tests.groupby(["group", "label", "case"])["is_right"].mean()
    own = cases.groupby(level=["group", "label"]).agg(["sum", "size"])
    others = own.groupby(level="label").transform("sum") - own
    own["expected"] = (own["size"] * others["sum"] / others["size"]).fillna(own["sum"])
    sums = own.groupby(level="group").sum()
    accuracy, expected = sums["sum"] / sums["size"], sums["expected"] / sums["size"]
    n, least = sums["size"] / redundancy, (expected - SHOWN_BEHIND).clip(lower=0)
    p = special.betainc((n * (1 - accuracy)).clip(lower=1e-9), n * accuracy + 1, 1 - least)
    flagged = (p * len(sums) < ALPHA) & (accuracy <= expected - FAR_BEHIND)
    table = pd.DataFrame({"cases": sums["size"], "accuracy": accuracy, "expected": expected})
    return table.assign(flagged=flagged).sort_values("accuracy", kind="stable").reset_index()


def _suspects(tests: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """Doubt is how much likelier the model finds its own answer, as in confident learning:
    Northcutt, Jiang and Chuang (2021). On a flagged subject it counts for less, since there the
    model is known to be often wrong."""
    of_label = np.full(len(tests), np.nan)
    for label, rows in tests.groupby("label").indices.items():
        if f"p_{label}" in tests:
            of_label[rows] = tests[f"p_{label}"].to_numpy()[rows]
    tests = tests.assign(label_probability=of_label)
    doubt = (tests["confidence"] - tests["label_probability"]).fillna(1)
    if len(groups):
        flagged = groups[groups["flagged"]].set_index("group")
        doubt *= tests["group"].map(flagged["accuracy"] / flagged["expected"]).fillna(1)
    by_case = {"doubt": doubt, "is_right": tests["is_right"]}
    means = pd.DataFrame(by_case).groupby(tests["case"]).transform("mean")
    wrong = tests.assign(doubt=means["doubt"])[~tests["is_right"] & (means["is_right"] <= 0.5)]
    wrong = wrong.sort_values("doubt", ascending=False, kind="stable").drop_duplicates("case")
    columns = ["id", "group", "label", "predicted", "label_probability", "confidence"]
    return wrong[columns].drop(columns=[] if len(groups) else "group").reset_index(drop=True)
