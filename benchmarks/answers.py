"""Check the answers of `compare` against a truth that was planted, over many seeds.

    python benchmarks/answers.py planted OUT [--seeds 50] [--models centroid]
    python benchmarks/answers.py forecast OUT [--seeds 5] [--first-seed 0] [--archive FOLDER]

`planted` hides one useful channel of six, a band, a subject without signal and some wrong labels.
`forecast` sets the forecast for four times the data against a model that is trained on that much.
Both take --models. Fits are kept in OUT, so a second run only works out the answers again.
"""

import argparse
import json
import sys
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import ours, show

import tsclab

QUIET: dict[str, Any] = {"jobs": 1, "report": False, "quiet": True}
RATE, POINTS, HERTZ = 32, 128, 3
"""Of the rates that are tried, 8 Hz is the lowest that can hold the signal."""
CHANNELS, SUBJECTS, CASES_EACH, WRONG = "abcdef", 12, 30, 12

CASES, FOLDS, FRESH = 400, 5, 2000
GENERATORS: dict[str, dict[str, Any]] = {
    "waves": {"classes": 4, "length": 100, "noise": 4, "phase_jitter": 0.2},
    "shapelet": {"length": 120},
    "interval": {"length": 200, "classes": 3},
    "dictionary": {"length": 200, "shape_length": 11},
    "elastic": {"classes": 3},
    "autoregressive": {"length": 100, "noise": 0.5},
    "cbf": {"noise": 4},
}
NOISE = (1, 2, 0.5)
"""Seeds take turns at these multiples of a generator's noise, which is 2 unless it is given."""
PROBLEMS = [
    *("CricketX", "Crop", "DistalPhalanxOutlineCorrect", "ItalyPowerDemand"),
    *("ProximalPhalanxOutlineCorrect", "Strawberry", "SwedishLeaf", "TwoPatterns"),
]
"""With --archive, these stand in for the generators."""


def recordings(seed: int, planted: bool) -> tuple[tsclab.Dataset, dict[str, Any]]:
    """Three classes differ in the phase of a wave, which one channel holds."""
    rng, n_cases = np.random.default_rng(seed), SUBJECTS * CASES_EACH
    y, subjects = np.arange(n_cases) % 3, np.arange(n_cases) // CASES_EACH
    channel, blank = rng.integers(len(CHANNELS)), rng.integers(SUBJECTS) if planted else -1
    phase = 2 * np.pi * (HERTZ * np.arange(POINTS) / RATE + y[:, None] / 3)
    X = rng.standard_normal((n_cases, len(CHANNELS), POINTS))
    X[:, channel] += 0.5 * np.hanning(POINTS) * np.sin(phase) * (subjects != blank)[:, None]
    wrong = rng.choice(np.flatnonzero(subjects != blank), WRONG * planted, replace=False)
    y[wrong] = (y[wrong] + rng.integers(1, 3, len(wrong))) % 3
    ids, groups = np.char.add("case ", np.arange(n_cases).astype(str)), subjects.astype(str)
    data = tsclab.Dataset(X, y, groups, channels=tuple(CHANNELS), rate=RATE, ids=ids)
    return data, {"channel": CHANNELS[channel], "subject": str(blank), "wrong": ids[wrong]}


def planted(options: argparse.Namespace) -> None:
    rows, run = [], {"models": options.models or ["centroid"]} | QUIET
    for seed in range(options.first_seed, options.first_seed + (options.seeds or 50)):
        data, truth = recordings(seed, planted=True)
        results = tsclab.compare(data, out=options.out / f"planted {seed}", **run)
        if results.answer().recommended is None:
            sys.exit(f"With seed {seed}, no model beat chance. These models cannot see the wave.")
        tables, said = results.tables(), " ".join(results.answer().sentences)
        flagged = tables["groups"].query("flagged")["group"].tolist()
        top = tables["suspect_labels"]["id"].head(2 * WRONG)
        clean = recordings(seed, planted=False)[0]
        plain = tsclab.compare(clean, out=options.out / f"plain {seed}", stress=False, **run)
        rows.append(
            {
                "the channel is first": tables["channels"]["channel"][0] == truth["channel"],
                "it alone would do": f"hannel {truth['channel']} would do" in said,
                "8 Hz would do": any(f"{stop} 8 Hz would do" in said for stop in ".,"),
                "the subject is flagged": truth["subject"] in flagged,
                "another is flagged": bool(set(flagged) - {truth["subject"]}),
                "80% of the labels are found": np.isin(truth["wrong"], top).mean() >= 0.8,
                "a flag with nothing planted": plain.tables()["groups"]["flagged"].any(),
            }
        )
    shares = pd.DataFrame(rows).mean()
    show(f"Share of {len(rows)} seeds", [{"claim": k, "share": v} for k, v in shares.items()])


def draw(problem: str, seed: int, archive: Path | None) -> tuple[np.ndarray, np.ndarray, int]:
    """Cases in random order, with the classes evenly spread; and how many a user has of them."""
    if archive is None:
        factors = GENERATORS[problem]
        factors = factors | {"noise": factors.get("noise", 2) * NOISE[seed % len(NOISE)]}
        X, y = tsclab.simulate(problem, cases=4 * CASES + FRESH, seed=seed, **factors)
    else:
        train, test = (archive / problem / f"{problem}_{part}.tsv" for part in ("TRAIN", "TEST"))
        data = tsclab.load(train, test=test)
        X, y = data.X, data.y
    priority = pd.Series(np.random.default_rng(seed).random(len(y)))
    order = np.argsort(priority.groupby(y).rank(pct=True), kind="stable")[: 4 * CASES + FRESH]
    return X[order], y[order], min(CASES, len(y) // 5)


def one_forecast(
    problem: str, model: str, seed: int, options: argparse.Namespace
) -> dict[str, Any] | None:
    X, y, n_cases = draw(problem, seed, options.archive)
    n_train = 4 * n_cases * (FOLDS - 1) // FOLDS
    have, more, fresh = slice(n_cases), slice(n_train), slice(n_train, None)
    block = {"dataset": tsclab.Dataset(X[have], y[have]), "train_fraction": [1, 0.5, 0.25, 0.125]}
    evaluation = {"folds": FOLDS, "measure_memory": False, "metric": "accuracy"}
    study = tsclab.Study(data=[block], models=[model], evaluation=evaluation, seed=seed)
    folder = options.out / f"{problem} {model} {seed}"
    truth = folder / "truth.json"
    results = tsclab.Results(folder) if truth.exists() else tsclab.run(study, folder, **QUIET)
    if results.answer().recommended is None:
        return None
    if not truth.exists():
        score = ours(model, seed).fit(X[more], y[more]).score(X[fresh], y[fresh])
        truth.write_text(json.dumps(score))
    points, score = results.tables()["learning"].set_index("times"), json.loads(truth.read_text())
    now, then = points.loc[1], points.loc[4]
    return (
        {"problem": problem, "model": model, "now": now["value"], "truth": score}
        | {"bias": then["value"] - score, "error": abs(then["value"] - score)}
        | {"error of no change": abs(now["value"] - score)}
        | {"covered": then["low"] <= score <= then["high"], "width": then["high"] - then["low"]}
    )


def forecast(options: argparse.Namespace) -> None:
    seeds = range(options.first_seed, options.first_seed + (options.seeds or 5))
    problems = PROBLEMS if options.archive else GENERATORS
    trials = product(seeds, problems, options.models or ["centroid", "minirocket", "quant"])
    found = [one_forecast(problem, model, seed, options) for seed, problem, model in trials]
    table = pd.DataFrame(filter(None, found)).assign(everything="all")
    for by in "problem", "model", "everything":
        means = table.groupby(by).mean(numeric_only=True).assign(runs=table[by].value_counts())
        show("Four times the cases", means.reset_index().to_dict("records"))
    print(f"{found.count(None)} runs had no forecast, since the model did not beat chance.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["planted", "forecast"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--archive", type=Path)
    parser.add_argument("--models", nargs="+")
    options = parser.parse_args()
    {"planted": planted, "forecast": forecast}[options.part](options)
