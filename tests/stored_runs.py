"""Runs whose truth is known, without fitting: simulated answers are stored, and then opened.

`_store` alone knows the store. It writes format 1, which every release must read.
"""

import itertools
import tempfile
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tsclab.data.corruptions import Corruptions
from tsclab.results import open_run
from tsclab.results.run import Run
from tsclab.results.store import encode

# The chance of a right answer: a number, a function of a dataset's recipe, or None for a guess.
Skill = float | Callable[[dict[str, Any]], float] | None

FOLDERS = tempfile.TemporaryDirectory()
WAVES = ["pwm", "cos", "sin", "triangle", "sawtooth", "inverted_sawtooth"]


def grid(**levels: Sequence[Any]) -> list[dict[str, Any]]:
    """Every combination of the levels. Add grids together for a ragged design."""
    return [dict(zip(levels, row, strict=True)) for row in itertools.product(*levels.values())]


def fading(half_at: float) -> Callable[[dict[str, Any]], float]:
    """A skill that is perfect without noise, and has lost half its lead at noise `half_at`."""

    def skill(recipe: dict[str, Any]) -> float:
        chance = 1 / recipe.get("classes", 2)
        return chance + (1 - chance) / (1 + (recipe.get("noise", 10) / half_at) ** 2)

    return skill


def stored_run(
    recipes: Sequence[dict[str, Any]] | None = None,
    models: Mapping[str, Skill] | None = None,
    *,
    replicates: int = 1,
    cases: int = 120,
    folds: int = 3,
    settings: int = 1,
    ceiling: Skill = None,
    generated: bool = True,
    shared_noise: bool = False,
    labels: Sequence[str] = WAVES,
    failed: Collection[tuple[int, str]] = (),
    without_scores: Collection[str] = (),
    metric: str = "accuracy",
    selection: str = "validation",
    stray: bool = False,
    seed: int = 0,
) -> Run:
    """A run with a dataset per recipe and replicate.

    A recipe may hold any factors. Those read here are ``source``, ``classes``, ``cases``,
    ``imbalance`` (the first class against each other) and ``group_size`` (cases that share a
    group, and their fate). `failed` holds (position of the recipe, model) pairs. Each model takes
    twice as long to fit as the one after it, and its first setting is the selected one. One fold is
    a given split, which trains on ``train`` cases or as many as it tests. With `stray`, the first
    case is of a class of its own.
    """
    recipes = grid(classes=[2, 4], noise=[5, 20, 50]) if recipes is None else recipes
    models = models or {"strong": fading(40), "weak": fading(12), "naive": None}
    source = "waves" if generated else "sensors.csv"
    rng = np.random.default_rng(seed)
    datasets, logs = [], {"fits": [], "datasets": [], "failures": [], "memory": []}
    for (position, recipe), replicate in itertools.product(enumerate(recipes), range(replicates)):
        name, k = f"d{position}-r{replicate}", recipe.get("classes", 2)
        truth, groups = _cases(recipe, cases)
        n_train = recipe.get("train", len(truth)) if folds == 1 else 0
        if stray:
            truth[0] = k
        datasets.append(
            {"dataset": name, "data_key": name, "source": recipe.get("source", source)}
            | {
                "generated": generated,
                "replicate": replicate,
                "n_channels": 1,
                "n_classes": k + stray,
            }
            | {"n_cases": len(truth) + n_train, "n_tested": len(truth)}
            | {"n_timepoints": 100, "n_folds": folds, "shared_noise": shared_noise}
            | {"chance": np.bincount(truth).max() / len(truth), "selection_metric": "accuracy"}
        )
        facts = {
            "ceiling": None if ceiling is None else _chance_of_hit(ceiling, recipe),
            "spectral_entropy": 1 - 1 / (2 + recipe.get("noise", 10)),
            "permutation_entropy": rng.uniform(0.9, 1),
        }
        logs["datasets"].append({"data_key": name, "facts": facts})
        for (order, model), setting in itertools.product(enumerate(models), range(settings)):
            if (position, model) in failed:
                cause = {"setting": "size=0", "fold": 0, "cause": "error", "message": "It broke."}
                logs["failures"].append({"dataset": name, "model": model} | cause)
                continue
            key = {"data_key": name, "setting_key": f"{model} {setting}"}
            logs["memory"].append(key | {"peak_mib": 10.0 + 25 * order})
            hit = _chance_of_hit(models[model], recipe)
            guess, score = _answer(truth % k, groups, k, hit, rng)
            if stray:
                score = np.c_[score, 0 * truth]
            for fold in range(folds):
                rows = np.flatnonzero(groups % folds == fold)
                logs["fits"].append(
                    key
                    | {"fold": fold, "classes": list(labels[: k + stray]), "cases": rows}
                    | {"groups": groups[rows], "truth": truth[rows], "predicted": guess[rows]}
                    | {"scores": None if model in without_scores else score[rows]}
                    | {"fit_seconds": 2.0**-order * rng.uniform(0.9, 1.1), "predict_seconds": 0.01}
                    | {"validation_accuracy": float(setting == 0)}
                )
    study = {
        "name": "simulated",
        "seed": seed,
        "data": [{"generator" if generated else "file": source} | recipe for recipe in recipes],
        "evaluation": {"selection": selection, "metric": metric, "train_scores": False},
        "models": {model: {} for model in models},
    }
    written = [recipe for recipe in recipes for _ in range(replicates)]
    return open_run(_store(study, datasets, written, models, settings, logs))


def _store(study, datasets, recipes, models, settings, logs) -> Path:
    defaults = Corruptions.defaults() | {"source": datasets[0]["source"]}
    names = dict.fromkeys(name for recipe in recipes for name in recipe)
    columns = {name: [r.get(name, defaults.get(name)) for r in recipes] for name in names}
    manifest = {
        "format": 1,
        "study": study,
        "columns": list(columns),
        "factors": [name for name, levels in columns.items() if len(set(levels) - {None}) > 1],
        "datasets": columns | pd.DataFrame(datasets).to_dict("list"),
        "recipes": {
            row["dataset"]: {key: value for key, value in recipe.items() if key != "source"}
            for row, recipe in zip(datasets, recipes, strict=True)
        },
        "models": [
            {"model": model, "implementation": "simulated", "n_settings": settings}
            | {"guesses": skill is None, "flattened": False}
            for model, skill in models.items()
        ],
        "settings": [
            {"model": model, "setting": f"size={setting}", "setting_key": f"{model} {setting}"}
            for model, setting in itertools.product(models, range(settings))
        ],
        "skipped": [],
        "notes": [],
        "environment": {"versions": {"tsclab": "0.1.0"}, "hardware": {"cores": "2"}},
    }
    store = Path(tempfile.mkdtemp(dir=FOLDERS.name), "store")
    store.mkdir()
    (store / "manifest.json").write_bytes(encode([manifest]))
    for log, records in logs.items():
        (store / f"{log}.jsonl").write_bytes(encode(records))
    return store.parent


def _chance_of_hit(skill: Skill, recipe: dict[str, Any]) -> float:
    if skill is None:
        return 1 / recipe.get("classes", 2)
    return skill(recipe) if callable(skill) else skill


def _cases(recipe: dict[str, Any], cases: int) -> tuple[np.ndarray, np.ndarray]:
    """Labels and groups."""
    k, size = recipe.get("classes", 2), recipe.get("group_size", 1)
    weights = np.array([recipe.get("imbalance", 1)] + [1] * (k - 1))
    counts = (recipe.get("cases", cases) // size * weights / weights.sum()).astype(int)
    truth = np.repeat(np.arange(k), counts * size)
    return truth, np.arange(len(truth)) // size


def _answer(
    truth: np.ndarray, groups: np.ndarray, k: int, hit: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Predicted labels, and probabilities that agree with them."""
    right = (rng.random(len(truth)) < hit)[groups]
    predicted = np.where(right, truth, (truth + rng.integers(1, k, len(truth))) % k)
    scores = rng.random((len(truth), k)) + np.eye(k)[predicted]
    return predicted, scores / scores.sum(axis=1, keepdims=True)
