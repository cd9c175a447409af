import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, rank_in_class


class TrainFraction(Corruption):
    """Fewer training cases. Each class keeps its share, and two cases at the least."""

    name, side, title = "train_fraction", "training", "share of training cases"
    stress_levels, brief_stress_levels = (0.25, 0.5), (0.5,)

    train_fraction: float = Field(
        1, gt=0, le=1, description="Share of each class's training cases to keep."
    )

    @property
    def share_kept(self) -> float:
        return self.train_fraction

    def keep(self, rows: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        codes = np.unique(y[rows], return_inverse=True)[1]
        ranks = rank_in_class(codes, rng.random(len(y))[rows])
        quota = np.maximum(2, np.round(self.train_fraction * np.bincount(codes)))
        return rows[ranks < quota[codes]]
