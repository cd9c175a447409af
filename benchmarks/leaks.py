"""Do folds leak, and what does the search for overlaps find and cost?

python benchmarks/leaks.py noise [SEEDS]     compare on data that holds nothing to learn
python benchmarks/leaks.py blocks [SEEDS]    how often intervals on blocks of time hold the truth
python benchmarks/leaks.py wisdm FOLDER      WISDM's data_*_accel_watch.txt, cut without ids
python benchmarks/leaks.py recall            the share of known overlaps that is found
python benchmarks/leaks.py generators        joins among generated cases, which should be none
python benchmarks/leaks.py speed             seconds for up to 200,000 cases of 100 points
python benchmarks/leaks.py archive FOLDER..  joins in each NAME/NAME_TRAIN.tsv or .ts
"""

import sys
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from common import show
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats
from scipy.ndimage import gaussian_filter1d
from sklearn.model_selection import StratifiedKFold, cross_val_score

import tsclab
from tsclab.data.noise import correlate
from tsclab.evaluation.overlaps import find_overlaps
from tsclab.models import RocketClassifier

Edit = Callable[[np.ndarray], np.ndarray]
SIGNALS: dict[str, Edit] = {
    "white noise": lambda noise: noise,
    "random walk": lambda noise: noise.cumsum(axis=-1),
    "whole numbers": lambda noise: noise.cumsum(axis=-1).round(),
    "smooth": lambda noise: 3 * gaussian_filter1d(noise, 3),
    "very smooth": lambda noise: 6 * gaussian_filter1d(noise, 10),
}


def standardised(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=-1, keepdims=True)) / X.std(axis=-1, keepdims=True)


def windows(
    signal: str, recordings: int, each: int, length: int, step: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Shuffled windows, with the recording and the start of each."""
    logs = SIGNALS[signal](rng.normal(size=(recordings, length + step * (each - 1))))
    recording, number = np.divmod(rng.permutation(recordings * each), each)
    X = sliding_window_view(logs, length, axis=1)[recording, step * number, None]
    return X, recording, step * number


def n_joins(X: Any) -> int:
    return len(X) - len(set(find_overlaps(tsclab.Dataset(X, np.zeros(len(X)))).recording))


class Outcome(NamedTuple):
    accuracy: float
    recommended: bool
    low: float
    high: float


def compared(X: np.ndarray, y: np.ndarray, model: Any, **options: Any) -> Outcome:
    """What `compare` says of one model."""
    with tempfile.TemporaryDirectory() as out:
        quick = {"stress": False, "report": False, "quiet": True, "jobs": 1}
        results = tsclab.compare(X, y, models=model, out=out, **quick, **options)
        row, is_recommended = results.ranking().iloc[0], results.answer().recommended is not None
        return Outcome(results.summary["accuracy"].mean(), is_recommended, row["low"], row["high"])


def shuffled_accuracy(X: np.ndarray, y: np.ndarray, estimator: Any) -> float:
    return cross_val_score(
        estimator, X, y, cv=StratifiedKFold(5, shuffle=True, random_state=0)
    ).mean()


def meaningless(kind: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    if kind == "near copies":
        X, original, _ = windows("white noise", 60, 2, 32, 0, rng)
        return X + 1e-6 * rng.normal(size=X.shape), original % 2
    if kind == "12 random walks, standardised and rounded":
        X, recording, _ = windows("random walk", 12, 12, 32, 4, rng)
        return standardised(X).round(2), recording % 2
    X, recording, _ = windows("white noise", 2, 72, 32, 4, rng)
    return X, recording


def noise(seeds: str = "100") -> None:
    rows = []
    for kind in (
        "white noise per class",
        "12 random walks, standardised and rounded",
        "near copies",
    ):
        runs = []
        for seed in range(int(seeds)):
            X, y = meaningless(kind, np.random.default_rng(seed))
            leaky = shuffled_accuracy(X, y, RocketClassifier(n_kernels=500, random_state=0))
            runs.append((leaky, *compared(X, y, {"rocket": {"n_kernels": 500}})[:2]))
        means = dict(
            zip(["shuffled folds", "compare", "recommended"], np.mean(runs, 0), strict=True)
        )
        rows.append({"data": kind, **means})
    show(f"ROCKET's accuracy on noise, and the share of {seeds} seeds that recommend it", rows)


class AboveZero:
    """A rule that learns nothing, so that its true accuracy has a closed form."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "AboveZero":
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (X.mean(axis=(1, 2)) > 0).astype(int)


def blocks(seeds: str = "100", each: int = 400, length: int = 20, step: int = 5) -> None:
    """A recording of AR(1) noise per class, at levels that the rule tells apart 80% of the time."""
    rows, y, truth = [], np.repeat([0, 1], each), 0.8
    for memory in (0.5, 0.99):
        lags = np.abs(np.subtract.outer(np.arange(length), np.arange(length)))
        level = stats.norm.ppf(truth) * np.sqrt((memory**lags).mean())
        runs = []
        for seed in range(int(seeds)):
            shocks = np.random.default_rng(seed).normal(size=(2, length + step * (each - 1)))
            logs = correlate(shocks, memory) + np.array([[-level], [level]])
            X = sliding_window_view(logs, length, axis=1)[:, ::step].reshape(-1, 1, length)
            ours = compared(X, y, [AboveZero()])
            plain = stats.binomtest(round(ours.accuracy * len(y)), len(y)).proportion_ci()
            runs.append([plain.low <= truth <= plain.high, ours.low <= truth <= ours.high])
        by_window, by_block = np.mean(runs, axis=0)
        rows.append({"autocorrelation": memory, "by window": by_window, "compare": by_block})
    show(f"The share of {seeds} seeds whose 95% interval holds the true accuracy", rows)


def wisdm(folder: str, subjects: int = 10, points: int = 1600) -> None:
    """The first 80 s of each activity, in windows of 5 s that overlap by 75%."""
    stretches, labels = [], []
    for file in sorted(Path(folder).glob("data_*.txt"))[:subjects]:
        log = pd.read_csv(file, header=None, sep="[,;]", engine="python", usecols=range(5))
        for activity, rows in log.groupby(1):
            readings = rows[[2, 3, 4]].to_numpy()[:points]
            stretches.append(sliding_window_view(readings, 100, axis=0)[::25])
            labels.append(activity)
    stretch = np.repeat(np.arange(len(stretches)), [len(cut) for cut in stretches])
    order = np.random.default_rng(0).permutation(len(stretch))
    X, y, stretch = (
        np.concatenate(stretches)[order],
        np.array(labels)[stretch][order],
        stretch[order],
    )
    rows = []
    for name, series in {
        "as recorded": X,
        "standardised, 2 decimals": standardised(X).round(2),
    }.items():
        rows.append(
            {
                "windows": name,
                "stretches": len(stretches),
                "found": len(X) - n_joins(series),
                "shuffled folds": shuffled_accuracy(series, y, tsclab.models.Catch22Classifier()),
                "no ids": compared(series, y, ["catch22"]).accuracy,
                "stretches as groups": compared(series, y, ["catch22"], groups=stretch).accuracy,
            }
        )
    show(f"Catch22's accuracy on {len(X)} WISDM windows", rows)


def recall() -> None:
    rng = np.random.default_rng(0)
    edits: dict[str, Edit] = {
        "2 decimals": lambda X: X.round(2),
        "standardised": standardised,
        "and 3 decimals": lambda X: standardised(X).round(3),
        "and 2": lambda X: standardised(X).round(2),
        "and 1": lambda X: standardised(X).round(1),
        "5% gaps": lambda X: np.where(rng.random(X.shape) < 0.05, np.nan, X),
        "noise 0.01": lambda X: X + 0.01 * rng.normal(size=X.shape),
    }
    for length, step in ((100, 25), (32, 16)):
        rows = []
        for signal in SIGNALS:
            X, recording, start = windows(signal, 25, 20, length, step, rng)
            row: dict[str, Any] = {"signal": signal, "wrong joins": 0}
            for name, edit in edits.items():
                places = find_overlaps(tsclab.Dataset(edit(X), recording))
                pieces = len(
                    set(zip(places.recording, recording, places.start - start, strict=True))
                )
                row[name] = (len(X) - pieces) / (len(X) - 25)
                row["wrong joins"] += pieces - len(set(places.recording))
            rows.append(row)
        show(f"The share of joins found among 500 windows of {length} points, {step} apart", rows)


def generators() -> None:
    names = ["waves", "shapelet", "interval", "dictionary", "elastic", "autoregressive", "cbf"]
    waves = [
        {},
        {"phase_jitter": 1},
        {"frequency_jitter": 0.1, "amplitude_jitter": 0.5},
        {"warp": 0.2},
    ]
    recipes = [
        *((name, {}) for name in names),
        *(
            ("waves", {"classes": 7, "length": n} | varied)
            for n in (24, 30, 100)
            for varied in waves
        ),
        *(("elastic", {"classes": 5, "length": length}) for length in (20, 50)),
        *(("shapelet", {"classes": 5, "length": length}) for length in (30, 60)),
        *(("cbf", {"length": length}) for length in (8, 32)),
        ("interval", {"classes": 5, "length": 16, "shape_length": 5}),
        ("dictionary", {"length": 80, "shape_length": 5}),
    ]
    noises = [
        *({"noise": level} for level in (0.01, 0.1, 1)),
        *({"noise": 0.01, "noise_type": kind} for kind in ("student-t", "autoregressive")),
        {"noise": 0.01, "channels": 3, "drift": 1},
    ]
    rows = []
    for (name, factors), noisy in product(recipes, noises):
        if joins := n_joins(tsclab.simulate(name, seed=0, **factors, **noisy)[0]):
            rows.append({"generator": name, "factors": factors | noisy, "joins": joins})
    show(f"Of {len(recipes) * len(noises)} generated datasets, {len(rows)} have joins", rows)


def speed() -> None:
    rng = np.random.default_rng(0)
    kinds: dict[str, Callable[[int], np.ndarray]] = {
        "no overlaps": lambda n: rng.normal(size=(n, 1, 100)),
        "75%, standardised and rounded": lambda n: standardised(
            windows("random walk", 100, n // 100, 100, 25, rng)[0]
        ).round(2),
        "99%": lambda n: windows("white noise", 2, n // 2, 100, 1, rng)[0],
        "waves at noise 0.01": lambda n: tsclab.simulate("waves", cases=n, length=100, noise=0.01)[
            0
        ],
    }
    rows = []
    for name, make in kinds.items():
        row: dict[str, Any] = {"cases": name}
        for n_cases in (100, 25_000, 50_000, 100_000, 200_000):
            X, start = make(n_cases), time.perf_counter()
            n_joins(X)
            row[f"{n_cases:,}"] = time.perf_counter() - start
        rows.append(row)
    show("Seconds to search cases of 100 points", rows)


def archive(*folders: str) -> None:
    patterns = product(map(Path, folders), ("*/*_TRAIN.tsv", "*/*_TRAIN.ts"))
    files = {
        file.parent.name: file for folder, glob in patterns for file in sorted(folder.glob(glob))
    }
    rows = []
    for name, file in files.items():
        data = tsclab.load(file, test=file.with_name(file.name.replace("_TRAIN", "_TEST")))
        places, test = find_overlaps(data), data.is_test
        n_places = len(set(zip(places.recording, places.start, strict=True)))
        if (n_recordings := len(set(places.recording))) < len(data.y):
            rows.append(
                {
                    "problem": name,
                    "cases": len(data.y),
                    "copies": len(data.y) - n_places,
                    "overlaps": n_places - n_recordings,
                    "test cases joined to training": np.isin(
                        places.recording[test], places.recording[~test]
                    ).sum(),
                }
            )
    show(f"Of {len(files)} problems, {len(rows)} have joins", rows)


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (noise, blocks, wisdm, recall, generators, speed, archive)
    }
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]](*sys.argv[2:])
