"""The time and memory of a whole default `compare`, beside what it forecast.

    python benchmarks/comparing.py OUT SOURCE [reading options]
    python benchmarks/comparing.py OUT 100000

A number in place of the source stands for so many generated cases of 100 points. OUT must be new.
Run it once before, on any small source, so that the kernels are compiled.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

import tsclab


def resident(process: psutil.Process) -> int:
    total = 0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):
            total += each.memory_info().rss
    return total


def watch(process: psutil.Process, sizes: list[int]) -> None:
    with suppress(psutil.Error):
        while True:
            sizes.append(resident(process))
            time.sleep(0.5)


if __name__ == "__main__":
    out, source, *options = sys.argv[1:]
    Path(out).mkdir(parents=True)
    if source.isdecimal():
        X, y = tsclab.simulate("cbf", cases=int(source), length=100, noise=3, seed=0)
        tsclab.save(tsclab.Dataset(X, y), source := f"{out}/cases.npz")
    command = [sys.executable, "-m", "tsclab", "compare", source, *options, "--out", out]
    start, sizes, unbuffered = time.monotonic(), [0], os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=unbuffered) as child:
        threading.Thread(target=watch, args=(psutil.Process(child.pid), sizes), daemon=True).start()
        for line in child.stdout or ():
            print(f"{time.monotonic() - start:6.1f} s | {line}", end="", flush=True)
    print(f"\n{time.monotonic() - start:.1f} s, and {max(sizes) / 2**30:.2f} GiB in all processes")
