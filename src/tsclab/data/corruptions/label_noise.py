import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, rank_in_class


class LabelNoise(Corruption):
    """Wrong training labels, the same share in every class."""

    name, side, title = "label_noise", "training", "share of wrong labels"
    phrase = "{:.0%} wrong labels"

    label_noise: float = Field(
        0, ge=0, le=1, description="Share of training labels changed to another class."
    )

    def relabel(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        labels, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        ranks = rank_in_class(codes, rng.random(len(y)))
        # A random offset per class rounds its count up or down without bias.
        wrong = (ranks + rng.random(len(labels))[codes]) / sizes[codes] < self.label_noise
        others = (codes + rng.integers(1, max(2, len(labels)), len(y))) % len(labels)
        return labels[np.where(wrong, others, codes)]
