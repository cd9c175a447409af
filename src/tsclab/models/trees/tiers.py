"""Grids of forests, in which the smaller forests are the first trees of the larger ones."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np

from tsclab.models.algorithm import Algorithm, Prepared
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction

Family = TypeVar("Family", bound=Hashable)
Trees = TypeVar("Trees")


@dataclass(frozen=True)
class Tier(Generic[Family]):
    """The trees that one size of forest adds to the size below it."""

    family: Family
    trees: range
    payers: tuple[int, ...]  # the settings whose forests hold these trees


def plan_tiers(families: Sequence[Family], sizes: Sequence[int]) -> list[Tier[Family]]:
    """Cut a grid's forests into tiers: family by family, and from the first tree on."""
    tiers = []
    for family in dict.fromkeys(families):
        members = [i for i, other in enumerate(families) if other == family]
        for start, stop in pairwise(sorted({0, *(sizes[i] for i in members)})):
            payers = tuple(i for i in members if sizes[i] >= stop)
            tiers.append(Tier(family, range(start, stop), payers))
    return tiers


def vote_seconds(n_trees: int, n_cases: int) -> float:
    """What it takes one case to walk trees that were grown on `n_cases`."""
    return 8.6e-9 * n_trees * float(np.log2(n_cases))


class ForestAlgorithm(
    Algorithm[Prepared, tuple[int, list[Trees]]], Generic[Prepared, Family, Trees]
):
    """Grows and walks each tree once, and charges it to every setting that holds it."""

    @abstractmethod
    def family(self, setting: Any) -> Family:
        """All that tells one setting's trees from another's, apart from `n_estimators`."""

    @abstractmethod
    def grow(
        self, tier: Tier[Family], prepared: Prepared, rows: np.ndarray, y: np.ndarray
    ) -> Trees:
        """Grow the trees of one tier."""

    @abstractmethod
    def vote(
        self,
        tier: Tier[Family],
        trees: Trees,
        prepared: Prepared,
        rows: np.ndarray,
        votes: np.ndarray,
    ) -> None:
        """Add the votes of one tier's trees to (n_rows, n_classes), tree after tree."""

    @cached_property
    def tiers(self) -> list[Tier[Family]]:
        """The grid's tiers."""
        families = [self.family(setting) for setting in self.settings]
        return plan_tiers(families, [setting.n_estimators for setting in self.settings])

    def fit(
        self, prepared: Prepared, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> tuple[int, list[Trees]]:
        """The number of classes, and each tier's trees."""
        grown = []
        for tier in self.tiers:
            with clock.charge(tier.payers):
                grown.append(self.grow(tier, prepared, rows, y))
        return int(y.max()) + 1, grown

    def predict(
        self, fitted: tuple[int, list[Trees]], prepared: Prepared, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        """Each setting's mean vote. The last tier that a setting pays for completes it."""
        n_classes, grown = fitted
        scores: dict[int, np.ndarray] = {}
        for tier, trees in zip(self.tiers, grown, strict=True):
            with clock.charge(tier.payers):
                if tier.trees.start == 0:
                    votes = np.zeros((len(rows), n_classes))
                self.vote(tier, trees, prepared, rows, votes)
                scores |= dict.fromkeys(tier.payers, votes / tier.trees.stop)
        return [Prediction.from_probabilities(scores[i]) for i in range(len(self.settings))]
