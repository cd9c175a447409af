"""The ridge's solver for many cases beside the exact one.

    python benchmarks/ridge.py FOLDER PROBLEM [PROBLEM ...] [--models ...]

FOLDER is an archive, as for archive.py. A problem needs more than 1,024 training cases.
"""

import argparse
from pathlib import Path

from archive import problems, read_problem
from common import Cost, Fold, alone, cost, ours, show, warm_up

from tsclab.models.ridge import classifier


def solved(model: str, fold: Fold, most_exact: int) -> Cost:
    warm_up(ours, model, fold)
    classifier.MOST_EXACT_CASES = most_exact
    return cost(ours(model), fold)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("problems", nargs="+")
    parser.add_argument("--models", nargs="+", default=["minirocket", "mrhydra"])
    options = parser.parse_args()
    for train in problems(options.folder, options.problems):
        fold, rows = read_problem(train), []
        for model in options.models:
            for solver, most_exact in ("exact", len(fold.y_train)), ("in blocks", 0):
                result = alone(solved, model, fold, most_exact)
                rows.append({"model": model, "solver": solver} | result._asdict())
        show(train.parent.name, rows)
