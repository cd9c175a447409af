"""Accuracy, calibration and speed on an archive of problems, beside aeon and installed peers.

    python benchmarks/archive.py FOLDER PUBLISHED.csv RESULTS.jsonl [--models ...] [--problems ...]

FOLDER holds NAME/NAME_TRAIN.* and NAME/NAME_TEST.*. PUBLISHED has a row per problem and a column
per classifier. Problems are taken smallest first, and on each the libraries take turns. A time is
one fit and one prediction on one core, without compilation. `auto` is set against the published
HIVE-COTE 2, and against aeon's MR-Hydra if `mrhydra` is among the models. With --seeds, tsclab's
figures are means over so many seeds.

Each result is appended to RESULTS, and what is there already is not measured again. Several copies
can share that file: give each its own --core.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import SEED, Fold, aeon, alone, ours, show, timed
from filelock import FileLock, Timeout
from peers import PEERS

import tsclab
from tsclab.hashing import digest

PUBLISHED_NAMES = {
    "rocket": ["ROCKET"],
    "minirocket": ["MiniRocket"],
    "multirocket": ["MultiRocket"],
    "hydra": ["Hydra"],
    "mrhydra": ["MR-Hydra", "MRHydra"],
    "quant": ["QUANT"],
    "rdst": ["RDST"],
    "weasel2": ["WEASEL-2"],
    "dtw": ["1NN-DTW"],
    "auto": ["HC2"],
}
LIBRARIES = ["tsclab", "aeon", *PEERS]
N_BINS = 15


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    for name in "folder", "published", "results":
        add(name, type=Path)
    add("--models", nargs="+", choices=PUBLISHED_NAMES, default=list(PUBLISHED_NAMES))
    add("--problems", nargs="+", help="default: all")
    add("--libraries", nargs="+", choices=LIBRARIES, default=LIBRARIES)
    add("--seeds", type=int, default=1, help="for tsclab; other libraries get the first")
    add("--most-training", type=int, default=1000, help="only tsclab runs on more training cases")
    add("--dtw-seconds", type=float, default=60, help="skip another library's DTW if it needs more")
    add("--minutes", type=float, default=np.inf, help="start nothing later; 0 only prints tables")
    add("--core", type=int, help="the core to run on (Linux)")
    return parser.parse_args()


def problems(folder: Path, names: list[str] | None) -> list[Path]:
    """The training files, by the size of their problem's files."""
    found = {path.parent.name: path for path in folder.glob("*/*_TRAIN.*")}
    if missing := set(names or ()) - set(found):
        sys.exit(f"{folder} lacks {', '.join(sorted(missing))}.")
    chosen = [found[name] for name in names or found]
    return sorted(chosen, key=lambda path: sum(f.stat().st_size for f in path.parent.iterdir()))


def read_problem(train: Path) -> Fold:
    data = tsclab.load(train, test=train.with_name(train.name.replace("_TRAIN", "_TEST")))
    parts = []
    for rows in np.flatnonzero(~data.is_test), np.flatnonzero(data.is_test):
        X = data.X[rows] if isinstance(data.X, np.ndarray) else [data.X[row] for row in rows]
        parts += [X, data.y[rows]]
    return Fold(*parts)


def read_results(path: Path) -> list[dict[str, Any]]:
    lines = path.read_text().splitlines() if path.exists() else []
    return [{"seed": SEED} | json.loads(line) for line in lines]


def makers(
    model: str, libraries: list[str], n_seeds: int
) -> dict[tuple[str, int], Callable[[], Any]]:
    """What makes the model's estimator, by seed and by library that is installed and has it."""
    every = {"tsclab": ours} | ({} if model == "auto" else {"aeon": aeon})
    every |= {name: make for name, (make, models) in PEERS.items() if model in models}
    installed = [name for name in libraries if name in every and find_spec(name)]
    return {
        (name, seed): partial(every[name], model, seed)
        for name in installed
        for seed in range(SEED, SEED + (n_seeds if name == "tsclab" else 1))
    }


def measure(make: Callable[[], Any], fold: Fold, own: bool, limit: float) -> dict[str, Any]:
    """The better of two times where one takes under half a second."""
    if limit < np.inf:
        fitted, few = make().fit(fold.X_train, fold.y_train), fold.X_test[:2]
        if timed(lambda: fitted.predict(few))[0] / len(few) * len(fold.y_test) > limit:
            return {"skipped": f"needs over {limit:g} s"}

    def run() -> tuple[Any, np.ndarray]:
        fitted = make().fit(fold.X_train, fold.y_train)
        return fitted, (fitted.predict_proba if own else fitted.predict)(fold.X_test)

    seconds, (fitted, predicted) = timed(run)
    record = {"seconds": min(seconds, timed(run)[0]) if seconds < 0.5 else seconds}
    right = (fitted.classes_[predicted.argmax(axis=1)] if own else predicted) == fold.y_test
    if own:
        confidence = predicted.max(axis=1)
        bins = np.minimum(confidence * N_BINS, N_BINS - 1).astype(int)
        record["overconfidence"] = np.bincount(bins, confidence - right, N_BINS).tolist()
    return record | {"accuracy": right.mean(), "n_tested": len(right)}


def work(options: argparse.Namespace) -> None:
    """Measure each model on each problem that no copy has measured or is measuring."""
    deadline, warm = time.monotonic() + 60 * options.minutes, set()
    X, y = tsclab.simulate(classes=2, cases=20, length=60, seed=SEED)
    locks = Path(tempfile.gettempdir(), f"archive-{digest(str(options.results.resolve()))}")
    for train in problems(options.folder, options.problems):
        problem, fold = train.parent.name, read_problem(train)
        large = len(fold.y_train) > options.most_training
        libraries = [name for name in options.libraries if name == "tsclab" or not large]
        for model in options.models:
            if time.monotonic() > deadline:
                return
            try:
                claim = FileLock(locks / f"{problem}-{model}").acquire(blocking=False)
            except Timeout:
                continue
            with claim:
                done = {
                    (r["problem"], r["model"], r["library"], r["seed"])
                    for r in read_results(options.results)
                }
                for (library, seed), make in makers(model, libraries, options.seeds).items():
                    if (problem, model, library, seed) in done:
                        continue
                    own = library == "tsclab"
                    limit = options.dtw_seconds if model == "dtw" and not own else np.inf
                    record = {"problem": problem, "model": model, "library": library, "seed": seed}
                    try:
                        if (model, library) not in warm:
                            make().fit(X, y).predict(X[:2])
                            warm.add((model, library))
                        record |= measure(make, fold, own, limit)
                    except Exception as error:  # aeon's WEASEL 2 takes one channel, for one
                        record["skipped"] = f"{type(error).__name__}: {error}"[:100]
                    with options.results.open("a") as file:
                        file.write(json.dumps(record) + "\n")
                    outcome = record.get("skipped") or f"{record['seconds']:.3g} s"
                    print(problem, model, library, outcome, flush=True)


def report(options: argparse.Namespace) -> None:
    names = {path.parent.name for path in problems(options.folder, options.problems)}
    records = [r for r in read_results(options.results) if r["problem"] in names]
    records = [r for r in records if r["model"] in options.models]
    if skipped := [r for r in records if "skipped" in r]:
        show("Not measured", skipped)
    table = pd.DataFrame([r for r in records if "skipped" not in r])
    if table.empty:
        return
    rival = table.query("model == 'mrhydra' and library == 'aeon'")
    table = pd.concat([table, rival.assign(model="auto")])
    published, accuracy, speed = pd.read_csv(options.published, index_col=0), [], []
    for model, rows in table.set_index("problem").groupby("model", sort=False):
        runs = rows[rows["library"] == "tsclab"]
        if runs.empty:
            continue
        own = runs.groupby("problem")[["accuracy", "seconds"]].mean()
        columns = published.columns.intersection(PUBLISHED_NAMES[model])
        theirs = published[columns].mean(axis=1).reindex(own.index).dropna()
        compared = own["accuracy"][theirs.index] if len(theirs) else own["accuracy"]
        excess = np.sum(runs["overconfidence"].tolist(), axis=0)
        error = np.abs(excess).sum() / runs["n_tested"].sum()
        accuracy.append(
            {"model": model, "problems": len(compared), "seeds": len(runs) / len(own)}
            | {"accuracy": compared.mean()}
            | {"published": theirs.mean(), "difference": compared.mean() - theirs.mean()}
            | {"its SE": (compared - theirs).sem(), "seconds": own["seconds"].sum()}
            | {"calibration error": np.nan if model == "dtw" else error}
        )
        for library, other in rows[rows["library"] != "tsclab"].groupby("library"):
            a, b = other.align(own, join="inner", axis=0)
            speed.append(
                {"model": model, "library": library, "problems": len(a)}
                | {"its seconds": a["seconds"].sum(), "tsclab seconds": b["seconds"].sum()}
                | {"ratio": a["seconds"].sum() / b["seconds"].sum()}
                | {"least ratio": (a["seconds"] / b["seconds"]).min()}
                | {"its accuracy": a["accuracy"].mean(), "tsclab accuracy": b["accuracy"].mean()}
            )
    show(
        f"Mean accuracy, and expected calibration error over all test cases ({N_BINS} bins)",
        accuracy,
    )
    if speed:
        show("Fit and prediction on one core, summed over the problems that both ran", speed)


if __name__ == "__main__":
    options = parse()
    if options.core is not None:
        os.sched_setaffinity(0, {options.core})
    if options.minutes > 0:
        alone(work, options)
    report(options)
