"""Synthetic runs for tests: simulated answers with known accuracies, and no fitting."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tsclab.evaluation.metrics import METRICS, measure
from tsclab.models.prediction import Prediction
from tsclab.results.run import FoldPrediction, Run

# The chance of a right answer: a number, a function of a dataset's recipe, or None for a guess.
Skill = float | Callable[[dict[str, Any]], float] | None

COSTS = ["fit_seconds", "predict_seconds"]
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


def fake_run(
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
    seed: int = 0,
) -> Run:
    """A run with a dataset per recipe and replicate.

    A recipe may hold any factors. Those read here are ``source``, ``classes``, ``cases``,
    ``imbalance`` (the first class against each other) and ``group_size`` (cases that share a
    group, and their fate). `failed` holds (position of the recipe, model) pairs. Each model takes
    twice as long to fit as the one after it, and its first setting is the selected one.
    """
    recipes = grid(classes=[2, 4], noise=[5, 20, 50]) if recipes is None else recipes
    models = models or {"strong": fading(40), "weak": fading(12), "naive": None}
    source = "waves" if generated else "sensors.csv"
    design = pd.DataFrame([{"source": source} | recipe for recipe in recipes])
    factors = [name for name in design if design[name].nunique(dropna=False) > 1]
    rng = np.random.default_rng(seed)
    datasets, made_by, scores, answers, lost = [], {}, [], [], []
    for (position, recipe), replicate in itertools.product(enumerate(recipes), range(replicates)):
        name = f"d{position}-r{replicate}"
        made_by[name] = {key: value for key, value in recipe.items() if key != "source"}
        k = recipe.get("classes", 2)
        truth, groups = _cases(recipe, cases)
        datasets.append(
            {"dataset": name, "source": source, "generated": generated}
            | design.loc[[position], factors].to_dict("index")[position]
            | {"source": recipe.get("source", source), "replicate": replicate}
            | {"n_cases": len(truth), "n_channels": 1, "n_timepoints": 100, "n_classes": k}
            | {"n_folds": folds, "n_tested": len(truth), "shared_noise": shared_noise}
            | {"chance": np.bincount(truth).max() / len(truth)}
            | {"ceiling": np.nan if ceiling is None else _chance_of_hit(ceiling, recipe)}
            | {"spectral_entropy": 1 - 1 / (2 + recipe.get("noise", 10))}
            | {"permutation_entropy": rng.uniform(0.9, 1)}
        )
        for order, (model, skill) in enumerate(models.items()):
            key = {"dataset": name, "model": model}
            if (position, model) in failed:
                lost.append(key)
                continue
            for fold, setting in itertools.product(range(folds), range(settings)):
                rows = np.flatnonzero(groups % folds == fold)
                guess, score = _answer(truth, groups, k, _chance_of_hit(skill, recipe), rng)
                given = None if model in without_scores else score[rows]
                seconds = 2.0**-order * rng.uniform(0.9, 1.1), 0.01
                scores.append(
                    key
                    | {"setting": f"size={setting}", "fold": fold, "selected": setting == 0}
                    | measure(
                        truth[rows],
                        Prediction(
                            guess[rows],
                            given,
                            kind := "labels" if given is None else "probabilities",
                        ),
                    )
                    | dict(zip(COSTS, seconds, strict=True))
                    | {"n_test": len(rows)}
                )
                if setting == 0:
                    found = rows, truth[rows], guess[rows], given, *seconds
                    answer = FoldPrediction(
                        name, model, "size=0", fold, list(labels[:k]), *found, kind
                    )
                    answers.append((answer, groups[rows]))
    described = pd.DataFrame(datasets)
    keys = described[["dataset", *factors, "replicate"]]
    score_table = _score_table(keys, scores)
    means = score_table[score_table["selected"]].groupby(["dataset", "model"], sort=False)
    summary = keys.merge(means[[*METRICS, *COSTS]].mean().reset_index())
    missing = pd.DataFrame(lost, columns=["dataset", "model"])
    return Run(
        study={
            "name": "fake",
            "seed": seed,
            "data": [{"generator" if generated else "file": source} | r for r in recipes],
            "evaluation": {"folds": folds, "selection": selection, "metric": metric},
            "models": {model: {} for model in models},
        },
        factors=factors,
        datasets=described,
        recipes=made_by,
        models=pd.DataFrame(
            {"model": model, "implementation": "fake_runs", "n_settings": settings}
            | {"guesses": skill is None, "flattened": False}
            for model, skill in models.items()
        ),
        scores=score_table,
        summary=summary.merge(described[["dataset", "chance", "ceiling"]]),
        predictions=_prediction_table(answers),
        memory=summary.drop_duplicates("model")[["model", "dataset"]].assign(
            setting="size=0", peak_mib=lambda rows: 10.0 + 25 * np.arange(len(rows))
        ),
        failures=missing.assign(setting="size=0", fold=0, cause="error", message="It broke."),
        missing=missing.assign(reason="failed"),
        environment={"versions": {"tsclab": "0.1.0"}, "hardware": {"cores": "2"}},
        notes=[],
        fold_predictions=lambda: (answer for answer, _ in answers),
    )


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


def _score_table(keys: pd.DataFrame, rows: list[dict[str, Any]]) -> pd.DataFrame:
    columns = ["dataset", "model", "setting", "fold", "selected", *METRICS, *COSTS, "n_test"]
    types = dict.fromkeys([*METRICS, *COSTS], float) | {"selected": bool}
    scores = keys.merge(pd.DataFrame(rows, columns=columns).astype(types))
    best = scores.groupby(["dataset", "model", "fold"])["accuracy"].idxmax()
    return scores.assign(best_on_test=scores.index.isin(best))


def _prediction_table(answers: list[tuple[FoldPrediction, np.ndarray]]) -> pd.DataFrame:
    rows = [
        (a.dataset, a.model, a.fold, case, group, a.classes[truth], a.classes[predicted])
        for a, groups in answers
        for case, group, truth, predicted in zip(a.cases, groups, a.truth, a.predicted, strict=True)
    ]
    columns = ["dataset", "model", "fold", "case", "group", "truth", "predicted"]
    return pd.DataFrame(rows, columns=columns)
