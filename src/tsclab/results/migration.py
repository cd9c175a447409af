"""Reading a store of format 1 as one of today's format. Nothing on disk is changed."""

from typing import Any

import numpy as np

from tsclab.hashing import digest
from tsclab.models.prediction import Kind
from tsclab.results.records import Manifest

UNLISTED_OUTPUTS = ("scores.csv", "summary.csv", "report.html")
"""What format 1 always wrote, without listing it."""

_LEVELS = {"added_noise": 0, "outliers": 0, "missing": 0}
_LEVELS |= {"length_fraction": 1, "train_fraction": 1, "label_noise": 0}
_CORRUPTING = {*_LEVELS, "noise_on", "outlier_size", "missing_block"}


def upgrade(manifest: Manifest) -> Manifest:
    """Work out each dataset's sample and corruptions from the factors that made it."""
    if manifest["format"] > 1:
        return manifest
    datasets = manifest["datasets"]
    rows = []
    for at, name in enumerate(datasets["dataset"]):
        recipe, source = manifest["recipes"][name], datasets["source"][at]
        # A factor's column, unlike the recipe, also holds its default where it was left out.
        draw = [
            datasets[k][at] for k in [*manifest["columns"], "replicate"] if k not in _CORRUPTING
        ]
        active = [k for k, neutral in _LEVELS.items() if recipe.get(k, neutral) != neutral]
        rows.append(
            {
                "source_key": "",
                "sample": digest(source, datasets["generated"][at] and draw),
                "clean": not active,
                "corruption": "+".join(active),
                "test_only": "added_noise" in active and recipe.get("noise_on") == "test",
            }
        )
    added: dict[str, list[Any]] = {key: [row[key] for row in rows] for key in rows[0]}
    return manifest | {"datasets": added | datasets}


def kind_of(scores: np.ndarray | None) -> Kind:
    """What the scores of a fit are, which format 1 did not record."""
    if scores is None:
        return "labels"
    adds_up = scores.min() >= 0 and abs(scores.sum(axis=1) - 1).max() < 1e-5
    return "probabilities" if adds_up else "decisions"
