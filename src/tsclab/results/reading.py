"""From a store to the tables of its current study. Records of other studies are passed over."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tsclab.errors import InputError
from tsclab.evaluation.metrics import METRICS
from tsclab.models.prediction import Prediction
from tsclab.results.migration import kind_of
from tsclab.results.records import COSTS, RECORDS, SIZES, Log, Manifest, metrics_key
from tsclab.results.run import FoldPrediction, Run
from tsclab.results.scoring import PAIR, memory_targets, select, summarise, unfinished
from tsclab.results.sources import SourceFacts
from tsclab.results.store import Store

_KEYS = ["data_key", "setting_key"]
_MOST_PROBABILITIES = 30_000_000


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
    failures = _table(store, "failures")
    evaluation = manifest["study"]["evaluation"]

    fits, hardware = _fits(store, manifest)
    fits = select(fits, failures, models, evaluation["selection"])
    chosen = fits[fits["selected"]].merge(datasets[["dataset", "n_folds"]], on="dataset")
    chosen = chosen[chosen.groupby(PAIR)["fold"].transform("size") == chosen["n_folds"]]
    summary = summarise(chosen, datasets, partial(_fold_predictions, store))

    described = datasets[["dataset", *manifest["columns"], "replicate"]]
    references = datasets[["dataset", "chance", "ceiling"]]
    extras = [name for name in fits if name.startswith("train_")]
    scores = ["setting", "fold", "selected", *METRICS, *COSTS, "n_test", "best_on_test", *extras]
    measured = _table(store, "memory").drop_duplicates(_KEYS, keep="last")
    memory = memory_targets(fits, datasets).merge(
        measured.astype(dict.fromkeys(_KEYS, str)), on=_KEYS
    )
    return Run(
        study=manifest["study"],
        factors=manifest["factors"],
        datasets=datasets.drop(columns=["data_key", "source_key", "selection_metric"]),
        recipes=manifest["recipes"],
        models=models,
        scores=described.merge(fits[[*PAIR, *scores]], on="dataset"),
        summary=described.merge(summary, on="dataset").merge(references, on="dataset"),
        predictions=_predictions(store, chosen, datasets),
        memory=memory[["model", "setting", "dataset", "peak_mib"]],
        failures=failures,
        missing=unfinished(datasets, models, summary, failures, manifest),
        environment=manifest["environment"] | ({"hardware": hardware} if hardware else {}),
        notes=manifest["notes"],
        warnings=manifest.get("warnings", []),
        published=manifest.get("published"),
        ablations=manifest.get("ablations", []),
        fold_predictions=partial(_fold_predictions, store, chosen),
        source_keys=dict(zip(datasets["dataset"], datasets["source_key"], strict=True)),
        weights=_weights(store, chosen[chosen["n_members"] > 0]),
        sources={key: SourceFacts.of(each) for key, each in manifest.get("sources", {}).items()},
        sizes=chosen.groupby(PAIR, sort=False)[[*SIZES, "n_test"]].mean().reset_index(),
    )


def _table(store: Store, log: Log) -> pd.DataFrame:
    records = [record for _, record in store.records(log)]
    return pd.DataFrame(records, columns=list(RECORDS[log].__annotations__))


def _datasets(store: Store, manifest: Manifest) -> pd.DataFrame:
    planned = pd.DataFrame(manifest["datasets"])
    planned["partial"] = planned["dataset"].isin(manifest.get("asked", {}))
    planned["resampled"] = planned.get("resampled", False)
    facts = {record["data_key"]: record["facts"] for _, record in store.records("datasets")}
    found = pd.DataFrame([{"ceiling": None} | facts.get(key, {}) for key in planned["data_key"]])
    return planned.join(found.astype(float))


def _fits(store: Store, manifest: Manifest) -> tuple[pd.DataFrame, dict[str, str]]:
    """A row per finished fit, in the study's order, with the position of its record; and the
    hardware that they ran on. Of a fit's records, the last that has a validation score is used,
    or else the last."""
    datasets, settings = pd.DataFrame(manifest["datasets"]), pd.DataFrame(manifest["settings"])
    train_scores = manifest["study"]["evaluation"]["train_scores"]
    others = [*COSTS, *SIZES, *(f"train_{name}" for name in METRICS if train_scores)]
    metric_of = dict(zip(datasets["data_key"], datasets["selection_metric"], strict=True))
    wanted = set(settings["setting_key"])
    rows: dict[tuple[str, str, int], np.ndarray] = {}
    hardware: dict[str, dict[str, None]] = defaultdict(dict)
    for position, fit in store.fits(train_scores):
        if (metric := metric_of.get(fit["data_key"])) and fit["setting_key"] in wanted:
            key = fit["data_key"], fit["setting_key"], fit["fold"]
            validation = fit.get(f"validation_{metric}")
            if validation is not None or key not in rows or np.isnan(rows[key][0]):
                counts = [position, len(fit["cases"]), len(set(fit["truth"]))]
                counts.append(len(fit.get("weights", ())))
                values = [validation, *counts, *_metrics(fit), *map(fit.get, others)]
                rows[key] = np.array(values, dtype=float)
                for part, text in fit.get("hardware", {}).items():
                    hardware[part][text] = None
    whole = ["position", "n_test", "n_test_classes", "n_members"]
    columns = ["validation", *whole, *METRICS, *others]
    table = pd.DataFrame(np.reshape(list(rows.values()), (-1, len(columns))), columns=columns)
    fits = pd.DataFrame(list(rows), columns=[*_KEYS, "fold"]).join(table)
    fits = fits.astype(dict.fromkeys([*whole, "fold"], int) | dict.fromkeys(_KEYS, str))
    names = datasets[["data_key", "dataset"]].reset_index(names="dataset_order")
    fits = fits.merge(names, on="data_key")
    fits = fits.merge(settings.reset_index(names="setting_order"), on="setting_key")
    fits = fits.sort_values(["dataset_order", "setting_order", "fold"], ignore_index=True)
    return fits, {part: "; ".join(texts) for part, texts in hardware.items()}


def _metrics(fit: dict[str, Any]) -> list[float | None]:
    """Stored values; but a metric that is new, or has changed, is computed from the prediction."""
    stored = fit if fit.get("metrics_key") in (None, metrics_key()) else {}
    if stored.keys() >= METRICS.keys():
        return [stored[name] for name in METRICS]
    truth, prediction = np.array(fit["truth"]), _prediction(fit)
    return [
        stored[n] if n in stored else metric(truth, prediction) for n, metric in METRICS.items()
    ]


def _prediction(fit: dict[str, Any]) -> Prediction:
    scores = None if fit["scores"] is None else np.array(fit["scores"], dtype=float)
    return Prediction(np.array(fit["predicted"]), scores, fit.get("kind") or kind_of(scores))


def _fold_predictions(
    store: Store, chosen: pd.DataFrame, datasets: list[str] | None = None, model: str | None = None
) -> Iterator[FoldPrediction]:
    if datasets is not None:
        chosen = chosen[chosen["dataset"].isin(datasets) & (chosen["model"] == model)]
    for row, fit in zip(
        chosen.itertuples(), store.records_at("fits", chosen["position"]), strict=False
    ):
        prediction = _prediction(fit)
        yield FoldPrediction(
            dataset=row.dataset,
            model=row.model,
            setting=row.setting,
            fold=fit["fold"],
            classes=fit["classes"],
            cases=np.array(fit["cases"]),
            truth=np.array(fit["truth"]),
            predicted=prediction.labels,
            scores=prediction.scores,
            fit_seconds=fit["fit_seconds"],
            predict_seconds=fit["predict_seconds"],
            kind=prediction.kind,
        )


def _weights(store: Store, combined: pd.DataFrame) -> pd.DataFrame:
    records = store.records_at("fits", combined["position"]) if len(combined) else []
    rows = [
        (row.dataset, row.model, row.fold, *member)
        for row, fit in zip(combined.itertuples(), records, strict=False)
        for member in fit["weights"].items()
    ]
    return pd.DataFrame(rows, columns=[*PAIR, "fold", "member", "weight"])


def _predictions(store: Store, chosen: pd.DataFrame, datasets: pd.DataFrame) -> pd.DataFrame:
    """A row per test case. There may be millions, so text is held as categories."""
    n_rows, stop = chosen["n_test"].sum(), 0
    is_small = n_rows * datasets["n_classes"].max() <= _MOST_PROBABILITIES
    by_class = is_small and datasets["source"].nunique() == 1
    empty = partial(np.full, n_rows, np.nan)
    probabilities = defaultdict(empty, confidence=empty())
    labels: dict[str, int] = {}
    blocks = [np.empty((4, 0), dtype=np.int32)]
    for fit in store.records_at("fits", chosen["position"]) if len(chosen) else []:
        code = [labels.setdefault(name, len(labels)) for name in fit["classes"]]
        answers = [[code[c] for c in fit[name]] for name in ("truth", "predicted")]
        blocks.append(np.array([fit["cases"], fit["groups"] or fit["cases"], *answers], np.int32))
        rows, found = slice(stop, stop := stop + len(fit["cases"])), _prediction(fit)
        if found.kind == "probabilities" and found.scores is not None:
            probabilities["confidence"][rows] = found.scores[range(len(found.labels)), found.labels]
            for column, label in enumerate(fit["classes"] if by_class else ()):
                probabilities[f"p_{label}"][rows] = found.scores[:, column]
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
            **probabilities,
        )
    )
