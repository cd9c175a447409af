"""`auto` on generated data, beside the best single model and the ceiling.

    python benchmarks/combination.py paper FOLDER [--folds 10]
    python benchmarks/combination.py mechanisms FOLDER [--replicates 4] [--generators ...]

`paper` is the 50 cells that the paper's class counts share, with independent noise. `mechanisms` is
the data of the built-in study. Both run as studies in FOLDER, so they can be stopped and resumed.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import show

import tsclab
from tsclab.models.catalog import BUILT_IN


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("study", choices=["paper", "mechanisms"])
    add("folder", type=Path)
    add("--models", nargs="+", choices=BUILT_IN, help="default: centroid for paper, or else all")
    add("--folds", type=int, help="default: the study's own; 1 is a single holdout")
    add("--generators", nargs="+", help="default: all of the study's")
    add("--replicates", type=int)
    add("--jobs", type=int)
    return parser.parse_args()


def study_of(options: argparse.Namespace) -> tsclab.Study:
    built_in = tsclab.Study.load(options.study)
    is_paper = options.study == "paper"
    blocks = built_in.data[:1] if is_paper else built_in.data
    if options.generators:
        blocks = [
            block | {"generator": name}
            for block in blocks
            for name in options.generators
            if name in np.atleast_1d(block["generator"])
        ]
    if options.replicates:
        blocks = [block | {"replicates": options.replicates} for block in blocks]
    folds = options.folds or built_in.evaluation.folds
    protocol = {"protocol": "holdout"} if folds == 1 else {"folds": folds}
    rivals = options.models or (["centroid"] if is_paper else BUILT_IN)
    models = list(dict.fromkeys(["auto", *rivals]))
    evaluation = protocol | {"measure_memory": False}
    return tsclab.Study(data=blocks, models=models, evaluation=evaluation, seed=built_in.seed)


def lead(rows: pd.DataFrame) -> dict[str, Any]:
    """The best is picked on the same results, which flatters it a little."""
    scores = rows.pivot(index="dataset", columns="model", values="accuracy")
    best = scores.drop(columns="auto").mean().idxmax()
    gap = scores["auto"] - scores[best]
    return (
        {"datasets": len(scores), "auto": scores["auto"].mean(), "best single": best}
        | {"its accuracy": scores[best].mean(), "difference": gap.mean(), "its SE": gap.sem()}
        | {"ceiling": rows["ceiling"].mean()}
    )


if __name__ == "__main__":
    options = parse()
    summary = tsclab.run(study_of(options), options.folder, jobs=options.jobs, report=False).summary
    [lone, *_] = options.generators or ["waves"]
    generators = summary.groupby("source") if "source" in summary else [(lone, summary)]
    show("Mean accuracy", [{"generator": name} | lead(rows) for name, rows in generators])
