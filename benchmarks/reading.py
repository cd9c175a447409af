"""Time and peak memory of reading: a long log, many small files, and a very wide table.

    python benchmarks/reading.py FOLDER [--scale 0.1]

The files are written into a temporary folder inside FOLDER, and removed after. Each is read in a
fresh process, whose time and memory include Python's start.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

RNG = np.random.default_rng(0)
ROWS_PER_LABEL = 30_000


def write_log(folder: Path, scale: float) -> tuple[Path, dict]:
    """1 GiB of three sensors at 50 Hz, with a subject, a label and a time in each row."""
    path = folder / "log.csv"
    readings = [",".join(f"{v:.5f}" for v in row) for row in RNG.normal(size=(ROWS_PER_LABEL, 3))]
    with path.open("w") as file:
        file.write("subject,label,timestamp,x,y,z\n")
        stretch = 0
        while file.tell() < scale * 2**30:
            start = f"s{stretch // 12},{('walk', 'run', 'sit')[stretch % 3]}"
            began = 1_700_000_000_000 + 20 * ROWS_PER_LABEL * stretch
            file.write("".join(f"{start},{began + 20 * i},{r}\n" for i, r in enumerate(readings)))
            stretch += 1
    return path, {"window": "5s"}


def write_small_files(folder: Path, scale: float) -> tuple[Path, dict]:
    """10,000 files of 100 time points and three channels, in a folder per class."""
    for number in range(round(10_000 * scale)):
        path = folder / "cases" / ("walk", "run")[number % 2] / f"{number}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = (f"{i / 50},{x:.4f},{y:.4f},{z:.4f}\n" for i, (x, y, z) in enumerate(_noise(100, 3)))
        path.write_text("time,x,y,z\n" + "".join(rows))
    return folder / "cases", {}


def write_wide(folder: Path, scale: float) -> tuple[Path, dict]:
    """20 cases of 200,000 points."""
    return _write_table(folder / "wide.csv", 20, round(200_000 * scale))


def write_tall(folder: Path, scale: float) -> tuple[Path, dict]:
    """200,000 cases of 20 points."""
    return _write_table(folder / "tall.csv", round(200_000 * scale), 20)


def _noise(n_rows: int, n_columns: int) -> list[list[float]]:
    return RNG.normal(size=(n_rows, n_columns)).round(4).tolist()


def _write_table(path: Path, n_cases: int, n_points: int) -> tuple[Path, dict]:
    with path.open("w") as file:
        print("label", *(f"t{i}" for i in range(n_points)), sep=",", file=file)
        for number, row in enumerate(_noise(n_cases, n_points)):
            file.write(f"{'ab'[number % 2]},{','.join(map(str, row))}\n")
    return path, {}


def measure(path: Path, options: dict) -> dict:
    """Load a source in another process. Its peak is Linux's: that of its own memory alone."""
    code = (
        f"import re, tsclab; shape = tsclab.load({str(path)!r}, **{options}).shape\n"
        "print(*shape, re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    )
    began, before = time.perf_counter(), os.times()
    done = subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, check=True)
    seconds, after = time.perf_counter() - began, os.times()
    *shape, peak = map(int, done.stdout.split())
    cpu = sum(after[2:4]) - sum(before[2:4])
    return {"shape": tuple(shape), "seconds": seconds, "cpu_seconds": cpu, "peak_mib": peak / 1024}


SOURCES = {"log": write_log, "files": write_small_files, "wide": write_wide, "tall": write_tall}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--only", nargs="+", choices=SOURCES, default=list(SOURCES))
    arguments = parser.parse_args()
    results = {}
    for name in arguments.only:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            results[name] = measure(*SOURCES[name](Path(folder), arguments.scale))
    print(pd.DataFrame.from_dict(results, orient="index").round(1).to_string())
