"""From single fits to the selected ones, their summary, and what is still lacking."""

from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from tsclab.evaluation.metrics import METRICS, measure
from tsclab.evaluation.selection import best_on_test, best_on_validation
from tsclab.models.prediction import Prediction
from tsclab.results.records import COSTS, Manifest
from tsclab.results.run import FoldPrediction, Status

PAIR = ["dataset", "model"]

_FOLD = [*PAIR, "fold"]


def select(
    fits: pd.DataFrame, failures: pd.DataFrame, models: pd.DataFrame, rule: str
) -> pd.DataFrame:
    """Add `selected` and `best_on_test`. A fold has neither until each setting has been tried."""
    n_settings = fits["model"].map(models.set_index("model")["n_settings"])
    if rule == "validation":
        fits = fits[(n_settings == 1) | fits["validation"].notna()]
    failed = failures.dropna(subset="fold")[[*_FOLD, "setting"]].astype({"fold": int})
    tried = pd.concat([fits[failed.columns], failed]).groupby(_FOLD)["setting"].nunique()
    settled = fits[_FOLD].join(tried, on=_FOLD)["setting"] >= n_settings[fits.index]
    on_test = best_on_test(fits) & settled
    selected = on_test if rule == "test" else best_on_validation(fits) & settled
    return fits.assign(selected=selected, best_on_test=on_test)


def summarise(
    chosen: pd.DataFrame,
    datasets: pd.DataFrame,
    read: Callable[[pd.DataFrame], Iterator[FoldPrediction]],
) -> pd.DataFrame:
    """The mean over folds; or, where a test fold lacks a class, metrics of the pooled folds."""
    summary = chosen.groupby(PAIR, sort=False)[[*METRICS, *COSTS]].mean()
    n_classes = chosen["dataset"].map(datasets.set_index("dataset")["n_classes"])
    partial = chosen["dataset"].isin(chosen.loc[chosen["n_test_classes"] < n_classes, "dataset"])
    if partial.any():
        answers = read(chosen[partial].sort_values(PAIR))
        for pair, folds in groupby(answers, lambda fold: (fold.dataset, fold.model)):
            summary.loc[pair, list(METRICS)] = list(_pooled(list(folds)).values())
    return summary.reset_index()


def _pooled(folds: list[FoldPrediction]) -> dict[str, float]:
    truth, labels = np.concatenate([(fold.truth, fold.predicted) for fold in folds], axis=1)
    scores = [fold.scores for fold in folds if fold.scores is not None]
    if len(scores) < len(folds):
        return measure(truth, Prediction(labels))
    kind = folds[0].kind if len({fold.kind for fold in folds}) == 1 else "decisions"
    return measure(truth, Prediction(labels, np.concatenate(scores), kind))


def memory_targets(scores: pd.DataFrame, datasets: pd.DataFrame) -> pd.DataFrame:
    """Where each model's memory is measured: its most often selected setting, on the dataset of
    median size among those on which that setting ran."""
    selected = scores.loc[scores["selected"], ["model", "setting"]]
    favourites = selected.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    favourites = favourites.reset_index().drop_duplicates("model")[["model", "setting"]]
    ran = scores.drop_duplicates([*PAIR, "setting"]).merge(favourites, on=["model", "setting"])
    size = datasets.set_index("dataset")[["n_cases", "n_channels", "n_timepoints"]].prod(axis=1)
    ran = ran.sort_values("dataset", key=lambda names: names.map(size), kind="stable")
    by_model = ran.groupby("model")["dataset"]
    return ran[by_model.cumcount() == (by_model.transform("size") - 1) // 2]


def unfinished(
    datasets: pd.DataFrame,
    models: pd.DataFrame,
    summary: pd.DataFrame,
    failures: pd.DataFrame,
    manifest: Manifest,
) -> pd.DataFrame:
    """Each dataset and model that was asked for, without a summary row, and why."""
    every = pd.MultiIndex.from_product([datasets["dataset"], models["model"]], names=PAIR)
    lacking = every.difference(pd.MultiIndex.from_frame(summary[PAIR]), sort=False)
    failed = set(zip(failures["dataset"], failures["model"], strict=True))
    skips = {(skip["dataset"], skip["model"]): skip["reason"] for skip in manifest["skipped"]}
    asked, rows = manifest.get("asked", {}), []
    for pair in (pair for pair in lacking if pair[1] in asked.get(pair[0], pair[1:])):
        status = (
            Status.SKIPPED if pair in skips else Status.FAILED if pair in failed else Status.PENDING
        )
        rows.append((*pair, skips.get(pair, status.value), status))
    return pd.DataFrame(rows, columns=[*PAIR, "reason", "status"])
