"""How quickly a saved model answers, how honest it is, and how often it raises a false alarm.

    python benchmarks/shipping.py start WISDM [--models auto rocket]
    python benchmarks/shipping.py portable WISDM [--models ...]
    python benchmarks/shipping.py subjects WISDM [--models ...]
    python benchmarks/shipping.py archive UCR [--models ...] [--problems ...]

WISDM is a folder with a file per subject, of rows ``subject,label,x,y,z;`` at 20 Hz. The first two
thirds of the subjects train. UCR is a folder of NAME/NAME_TRAIN.* and NAME/NAME_TEST.*.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import tsclab
from tsclab.api.fitting import DEFAULT_MODEL, subset
from tsclab.evaluation.units import codes

WISDM = {"columns": "subject,label,x,y,z", "window": "5s", "rate": 20}
SMALL_PROBLEMS = """ArrowHead Beef DistalPhalanxOutlineAgeGroup DistalPhalanxTW ECG200
GunPointAgeSpan Lightning7 ProximalPhalanxOutlineCorrect SonyAIBORobotSurface1 SyntheticControl
ToeSegmentation1 Wine"""
FAULTS = {
    "none": lambda X: X,
    "in g": lambda X: X / 9.81,
    "in cm/s2": lambda X: X * 100,
    "one channel x 100": lambda X: X * [[100], [1], [1]],
    "one channel dead": lambda X: X * [[1], [0], [1]],
}


def by_subject(folder: Path) -> tuple[tsclab.Dataset, tsclab.Dataset]:
    data = tsclab.load(folder, **WISDM)
    subject = codes(data.groups)
    trains = subject < 2 * (subject.max() + 1) // 3
    return subset(data, np.flatnonzero(trains)), subset(data, np.flatnonzero(~trains))


def predict(model: Path, source: Path, **environment: str) -> tuple[pd.DataFrame, float, float]:
    """The command's output, and the seconds that it took by the clock and on the CPU."""
    out = model.with_suffix(".csv")
    out.unlink(missing_ok=True)
    command = [sys.executable, "-m", "tsclab", "predict", model, source, "--out", out]
    cpu, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    seconds = time.perf_counter() - began
    return pd.read_csv(out), seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def start(folder: Path, models: list[str], work: Path) -> list[dict]:
    """The median of five cold processes on one window, after one that compiles."""
    train, rows = by_subject(folder)[0], []
    lines = max(folder.iterdir()).read_text().splitlines(keepends=True)
    (work / "one.txt").write_text("".join(lines[:100]))
    for name in models:
        tsclab.fit(train, model=name).save(path := work / f"{name}.tsclab")
        runs = [predict(path, work / "one.txt")[1:] for _ in range(6)]
        seconds, cpu = np.median(runs[1:], axis=0)
        rows.append({"model": name, "MB": path.stat().st_size / 2**20, "s": seconds, "CPU s": cpu})
    return rows


def portable(folder: Path, models: list[str], work: Path) -> list[dict]:
    """How far a loaded model's probabilities are from the fitted one's, on the last subject."""
    train, new, rows = by_subject(folder)[0], max(folder.iterdir()), []
    for name in models:
        model = tsclab.fit(train, model=name)
        model.save(path := work / f"{name}.tsclab")
        fitted, row = model.classify(new), {"model": name}
        for cpu, environment in {"own": {}, "generic": {"NUMBA_CPU_NAME": "generic"}}.items():
            table = predict(path, new, **environment)[0]
            gaps = np.abs(table.filter(regex="^p_").to_numpy() - fitted.probabilities)
            row[f"{cpu} CPU: largest gap"] = f"{gaps.max():.1e}"
            row[f"{cpu} CPU: other class"] = int((table["predicted"] != fitted.predicted).sum())
        rows.append(row)
    return rows


def outcomes(name: str, train: tsclab.Dataset, test: tsclab.Dataset) -> pd.DataFrame:
    """Each test case's confidence before and after the calibration that `fit` adds."""
    model = tsclab.fit(train, model=name, metric="accuracy")
    after, before = model.classify(test), replace(model, recalibration=None).classify(test)
    columns = {"before": before.confidence, "after": after.confidence}
    return pd.DataFrame(
        columns | {"right": after.predicted == test.y, "alarm": after.unusual != ""}
    )


def summary(name: str, cases: pd.DataFrame) -> dict:
    """The expected calibration error is over ten equal bins of confidence."""
    row = {"model": name, "accuracy": cases["right"].mean(), "alarms": cases["alarm"].mean()}
    for when in ("before", "after"):
        excess = (cases[when] - cases["right"]).groupby((cases[when] * 10).astype(int).clip(0, 9))
        row[f"confidence {when}"] = cases[when].mean()
        row[f"ECE {when}"] = excess.sum().abs().sum() / len(cases)
    return row


def subjects(folder: Path, models: list[str]) -> list[dict]:
    train, test = by_subject(folder)
    inputs = tsclab.fit(train, model="naive").inputs
    for fault, change in FAULTS.items():
        share = np.mean(inputs.unusual(change(test.X)) != "")
        print(f"Unusual among {len(test.y):,} new windows, with the fault {fault}: {share:.2%}")
    return [summary(name, outcomes(name, train, test)) for name in models]


def archive(folder: Path, models: list[str], problems: list[str]) -> list[dict]:
    """All problems' test cases, pooled."""
    splits = []
    for problem in problems:
        train, test = (min(folder.glob(f"{problem}/*_{part}.*")) for part in ("TRAIN", "TEST"))
        data = tsclab.load(train, test=test)
        splits.append([subset(data, np.flatnonzero(data.is_test == side)) for side in (0, 1)])
    return [summary(name, pd.concat(outcomes(name, *each) for each in splits)) for name in models]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=["start", "portable", "subjects", "archive"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", nargs="+", default=[DEFAULT_MODEL])
    parser.add_argument("--problems", nargs="+", default=SMALL_PROBLEMS.split())
    given = parser.parse_args()
    with TemporaryDirectory() as work:
        rows = {
            "start": lambda: start(given.folder, given.models, Path(work)),
            "portable": lambda: portable(given.folder, given.models, Path(work)),
            "subjects": lambda: subjects(given.folder, given.models),
            "archive": lambda: archive(given.folder, given.models, given.problems),
        }[given.measure]()
    print(pd.DataFrame(rows).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
