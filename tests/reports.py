"""Two reports, each made once: of `compare` on recordings, and of a study with awkward names."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from stored_runs import FOLDERS, fading, stored_run

import tsclab
from tsclab.analysis.overview import Analysis
from tsclab.report.outputs import write_report

NAMES = ["<b>x</b></script>", "=1+1", "_a_b$ and $"]


@cache
def odd_run():
    models = dict(zip(NAMES, [fading(40), fading(12), None], strict=True))
    options = {"labels": [*NAMES, "d"], "settings": 2, "ceiling": 0.99, "shared_noise": True}
    return stored_run(None, models, failed=[(1, NAMES[1])], **options)


@cache
def study_report():
    return write_report(Analysis(odd_run()), Path(tempfile.mkdtemp(dir=FOLDERS.name)))


@cache
def compare_results():
    """Six people hold three poses for 24 s, at 10 Hz. Only the channel `tilt` tells which."""
    rng, folder = np.random.default_rng(0), Path(tempfile.mkdtemp(dir=FOLDERS.name))
    pd.concat(
        pd.DataFrame(
            {"subject": f"p{subject}", "label": pose, "tilt": rng.normal(0.6 * level, size=240)}
            | {"heat": rng.normal(size=240), "light": rng.normal(size=240)}
        )
        for subject in range(6)
        for level, pose in enumerate(["lie", "sit", "stand"])
    ).to_csv(folder / "poses.csv", index=False)
    reading = {"group": "subject", "window": "2s", "rate": 10}
    running = {"out": folder / "out", "jobs": 1, "report": False, "quiet": True}
    options = {"models": ["naive", "centroid"], "evaluation": {"folds": 2}}
    return tsclab.compare(folder / "poses.csv", **options, **reading, **running)


@cache
def compare_report():
    compare_results().export("xlsx")
    return compare_results().write_report()
