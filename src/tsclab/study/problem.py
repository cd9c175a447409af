"""One dataset of a study, described without its series."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsclab.data.corruptions import Corruptions
from tsclab.data.recipe import Recipe

_UNBALANCED = 1.25


@dataclass(frozen=True, eq=False, slots=True)
class Loaded:
    """Data that was read rather than generated: its contents' key, and each fold's test cases."""

    key: str
    tests: list[np.ndarray]
    shortest: int
    chance: float


@dataclass(frozen=True, eq=False, slots=True)
class Problem:
    """A source at one level of each factor, and one replicate.

    `written` holds the factors that the study gave, and `seed` is the study's plus the replicate.
    `key` changes with anything that could change a result on this data.
    """

    name: str
    key: str
    source: str
    written: dict[str, Any]
    replicate: int
    seed: int
    origin: Recipe | Loaded
    corruptions: Corruptions
    shape: tuple[int, int, int]
    class_counts: tuple[int, ...]
    n_folds: int
    n_tested: int

    @property
    def unbalanced(self) -> bool:
        """Whether accuracy would favour the larger classes enough to mislead."""
        return max(self.class_counts) >= _UNBALANCED * min(self.class_counts)

    @property
    def chance(self) -> float:
        """The accuracy of always answering with the most frequent class."""
        if isinstance(self.origin, Loaded):
            return self.origin.chance
        return max(self.class_counts) / sum(self.class_counts)

    @property
    def shortest(self) -> int:
        """The shortest series that a model is given in any fold."""
        if isinstance(self.origin, Loaded):
            return self.corruptions.length_after(self.origin.shortest)
        return self.shape[2]

    def factor(self, name: str) -> Any:
        """The factor's value, written or by default; None if this source has no such factor."""
        if isinstance(self.origin, Recipe):
            return self.origin.factors.get(name)
        return getattr(self.corruptions, name, None)
