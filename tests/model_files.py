"""The model files that every release must open: a tiny one of each built-in model.

Run this file after adding a model. It writes only the files that are missing.
"""

import json
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import tsclab
from tsclab.models.catalog import BUILT_IN
from tsclab.models.convolution.classifiers import MultiRocketHydraClassifier
from tsclab.models.convolution.transform import Design
from tsclab.models.ensemble.classifier import MEMBERS
from tsclab.shipping.file.container import FORMAT
from tsclab.study.models import build_model

FORMATS = Path(__file__).parent / "shipping" / "formats"
NEW_CASES = FORMATS / "new.csv"
SMALL = {
    "rocket": {"n_kernels": 20},
    "minirocket": {"n_kernels": 168},
    "multirocket": {"n_kernels": 84},
    "hydra": {"n_groups": 4, "n_kernels": 3},
    "weasel": {"p_threshold": 0.3},
    "weasel2": {"max_feature_count": 100},
    "catch22": {"n_estimators": 5},
    "tsfresh": {"n_estimators": 5, "default_fc_parameters": "minimal"},
    "tsf": {"n_estimators": 5},
    "quant": {"n_estimators": 5, "interval_depth": 2},
    "rdst": {"max_shapelets": 20},
    "cnn": {"n_epochs": 300},
}


def log(subjects, seed, points=64):
    """Two channels at 10 Hz, in which each subject rests, walks and runs."""
    rng, t = np.random.default_rng(seed), np.arange(points)
    parts = [
        pd.DataFrame(
            {
                "subject": f"s{subject}",
                "seconds": (t + points * pace) / 10,
                "acc": (pace * np.sin(0.7 * pace * t) + rng.normal(0, 0.7, points)).round(3),
                "gyro": (50 + 3 * pace + rng.normal(0, 5, points)).round(2),
                "label": label,
            }
        )
        for subject in range(subjects)
        for pace, label in enumerate(["rest", "walk", "run"])
    ]
    return pd.concat(parts, ignore_index=True)


def small_members():
    """While it is open, `auto` combines small models, with MiniRocket for MR-Hydra."""
    names = {name: "minirocket" if name == "mrhydra" else name for name in MEMBERS}
    return patch.dict(MEMBERS, {name: small(other) for name, other in names.items()})


def small(name):
    return build_model(name, SMALL.get(name, {})).settings[0].estimator


def small_model(name):
    """Fitted on windows of a log. MR-Hydra has no parameter that makes it small enough."""
    design = patch.object(MultiRocketHydraClassifier, "design", lambda _: Design(4, 3, 84, 32, 4))
    with design, small_members():
        return tsclab.fit(log(3, seed=0), model=small(name), window="1.6s", jobs=1)


def add_missing():
    folder = FORMATS / str(FORMAT)
    folder.mkdir(parents=True, exist_ok=True)
    if not NEW_CASES.exists():
        log(1, seed=1, points=40).drop(columns="label").to_csv(NEW_CASES, index=False)
    for name in BUILT_IN:
        if not (path := folder / f"{name}.tsclab").exists():
            model = small_model(name)
            model.save(path)
            expected = model.classify(NEW_CASES).table().round(7).to_dict("list")
            path.with_suffix(".json").write_text(json.dumps(expected) + "\n")
            print(f"Wrote {path}")


if __name__ == "__main__":
    add_missing()
