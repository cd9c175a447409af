"""From a store to the tables of its current study. Records of other studies are passed over."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tsclab.errors import InputError
from tsclab.evaluation.metrics import METRICS
from tsclab.results.run import FoldPrediction, Run
from tsclab.results.scoring import COSTS, PAIR, memory_targets, select, summarise, unfinished
from tsclab.results.store import Record, Store, Table

_KEYS = ["data_key", "setting_key"]


def open_run(folder: str | Path) -> Run:
    """Read a results folder, finished or not."""
    store = Store(Path(folder))
    manifest = store.manifest()
    if manifest is None:
        raise InputError(
            f"{folder} holds no readable tsclab results. If it did, run its study again with this "
            "output folder: finished fits are kept."
        )
    datasets = _datasets(store, manifest)
    models = pd.DataFrame(manifest["models"])
    settings = pd.DataFrame(manifest["settings"])
    failures = _table(store, "failures", [*PAIR, "setting", "fold", "cause", "message"])
    evaluation = manifest["study"]["evaluation"]

    fits = _fits(store, datasets, settings, evaluation["train_scores"])
    fits = select(fits, failures, models, evaluation["selection"])
    chosen = fits[fits["selected"]].merge(datasets[["dataset", "n_folds"]])
    chosen = chosen[chosen.groupby(PAIR)["fold"].transform("size") == chosen["n_folds"]]
    answers = partial(_fold_predictions, store, chosen)
    summary = summarise(chosen, datasets, partial(_fold_predictions, store))

    described = datasets[["dataset", *manifest["columns"], "replicate"]]
    extras = [name for name in fits if name.startswith("train_")]
    scores = ["setting", "fold", "selected", *METRICS, *COSTS, "n_test", "best_on_test", *extras]
    measured = _table(store, "memory", [*_KEYS, "peak_mib"]).drop_duplicates(_KEYS, keep="last")
    memory = memory_targets(fits, datasets).merge(
        fits[[*PAIR, "setting", *_KEYS]].drop_duplicates()
    )
    memory = memory.merge(measured.astype(dict.fromkeys(_KEYS, str)))
    return Run(
        study=manifest["study"],
        factors=manifest["factors"],
        datasets=datasets.drop(columns=["data_key", "selection_metric"]),
        recipes=manifest["recipes"],
        models=models,
        scores=described.merge(fits[[*PAIR, *scores]]),
        summary=described.merge(summary).merge(datasets[["dataset", "chance", "ceiling"]]),
        predictions=_predictions(store, chosen),
        memory=memory[["model", "setting", "dataset", "peak_mib"]],
        failures=failures,
        missing=unfinished(datasets, models, summary, failures, manifest["skipped"]),
        environment=manifest["environment"],
        notes=manifest["notes"],
        fold_predictions=answers,
    )


def _table(store: Store, table: Table, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame([record for _, record in store.records(table)], columns=columns)


def _datasets(store: Store, manifest: Record) -> pd.DataFrame:
    planned = pd.DataFrame(manifest["datasets"])
    facts = {record["data_key"]: record["facts"] for _, record in store.records("datasets")}
    found = pd.DataFrame([{"ceiling": None} | facts.get(key, {}) for key in planned["data_key"]])
    return planned.join(found.astype(float))


def _fits(
    store: Store, datasets: pd.DataFrame, settings: pd.DataFrame, train_scores: bool
) -> pd.DataFrame:
    """A row per finished fit, in the study's order, with the position of its record."""
    numbers = [*METRICS, *COSTS, *(f"train_{name}" for name in METRICS if train_scores)]
    metric_of = dict(zip(datasets["data_key"], datasets["selection_metric"], strict=True))
    wanted = set(settings["setting_key"])
    rows = {}
    for position, fit in store.records("fits"):
        if (metric := metric_of.get(fit["data_key"])) and fit["setting_key"] in wanted:
            values = [fit.get(name) for name in (f"validation_{metric}", *numbers)]
            counts = [position, len(fit["cases"]), len(set(fit["truth"]))]
            rows[fit["data_key"], fit["setting_key"], fit["fold"]] = np.array(
                counts + values, dtype=float
            )
    whole = ["position", "n_test", "n_test_classes"]
    columns = [*whole, "validation", *numbers]
    table = pd.DataFrame(np.reshape(list(rows.values()), (-1, len(columns))), columns=columns)
    fits = pd.DataFrame(list(rows), columns=[*_KEYS, "fold"]).join(table)
    fits = fits.astype(dict.fromkeys([*whole, "fold"], int) | dict.fromkeys(_KEYS, str))
    fits = fits.merge(datasets[["data_key", "dataset"]].reset_index(names="dataset_order"))
    fits = fits.merge(settings.reset_index(names="setting_order"))
    return fits.sort_values(["dataset_order", "setting_order", "fold"], ignore_index=True)


def _fold_predictions(store: Store, chosen: pd.DataFrame) -> Iterator[FoldPrediction]:
    for row, fit in zip(
        chosen.itertuples(), store.records_at("fits", chosen["position"]), strict=False
    ):
        scores = fit["scores"]
        yield FoldPrediction(
            dataset=row.dataset,
            model=row.model,
            setting=row.setting,
            fold=fit["fold"],
            classes=fit["classes"],
            cases=np.array(fit["cases"]),
            truth=np.array(fit["truth"]),
            predicted=np.array(fit["predicted"]),
            scores=None if scores is None else np.array(scores, dtype=float),
            fit_seconds=fit["fit_seconds"],
            predict_seconds=fit["predict_seconds"],
        )


def _predictions(store: Store, chosen: pd.DataFrame) -> pd.DataFrame:
    """A row per test case. There may be millions, so text is held as categories."""
    labels: dict[str, int] = {}
    blocks = [np.empty((4, 0), dtype=np.int32)]
    for fit in store.records_at("fits", chosen["position"]) if len(chosen) else []:
        code = [labels.setdefault(name, len(labels)) for name in fit["classes"]]
        answers = [[code[c] for c in fit[name]] for name in ("truth", "predicted")]
        blocks.append(np.array([fit["cases"], fit["groups"] or fit["cases"], *answers], np.int32))
    case, group, truth, predicted = np.concatenate(blocks, axis=1)
    folds = chosen[[*PAIR, "fold"]].astype(dict.fromkeys(PAIR, "category"))
    return (
        folds.take(np.repeat(np.arange(len(folds)), chosen["n_test"]))
        .reset_index(drop=True)
        .assign(
            case=case,
            group=group,
            truth=pd.Categorical.from_codes(truth, list(labels)),
            predicted=pd.Categorical.from_codes(predicted, list(labels)),
        )
    )
