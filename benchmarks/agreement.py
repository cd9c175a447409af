"""Do we give the same answers?

`python benchmarks/agreement.py aeon [MODEL ...]`: mean accuracy over five seeds on real data.
`python benchmarks/agreement.py authors SCORES FOLDS`: the scores.csv of `paper-as-published`
against the authors' fold accuracies, as a CSV of model, setting, classes, noise and accuracy.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from common import MODELS, aeon, alone, cost, ours, own_split, show

DATASETS = ["GunPoint", "ArrowHead", "ItalyPowerDemand"]
PARAMETERS = {"cnn": {"n_epochs": 500}}


def mean_accuracies(make: Any, model: str) -> list[float]:
    parameters = PARAMETERS.get(model, {})
    return [
        np.mean([cost(make(model, seed, **parameters), fold).accuracy for seed in range(5)])
        for fold in map(own_split, DATASETS)
    ]


def with_aeon(*models: str) -> None:
    for model in models or MODELS:
        sides = {make.__name__: alone(mean_accuracies, make, model) for make in (aeon, ours)}
        show(model, pd.DataFrame({"data": DATASETS} | sides).to_dict("records"))


def with_authors(scores_path: str, folds_path: str) -> None:
    cell = ["model", "setting", "classes", "noise"]
    scores, theirs = (
        pd.read_csv(scores_path),
        pd.read_csv(folds_path).fillna({"setting": "default"}),
    )
    scores["setting"] = scores["setting"].str.replace(r" \w+=False", "", regex=True)
    gaps = scores.groupby(cell)["accuracy"].mean() - theirs.groupby(cell)["accuracy"].mean()
    by_model = gaps.dropna().abs().groupby("model").agg(["size", "mean", "max"])
    show("Absolute difference of cell means", by_model.reset_index().to_dict("records"))


if __name__ == "__main__":
    {"aeon": with_aeon, "authors": with_authors}[sys.argv[1]](*sys.argv[2:])
