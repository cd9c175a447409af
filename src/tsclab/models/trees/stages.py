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
class Stage(Generic[Family]):
    """The trees that one size of forest adds to the size below it."""

    family: Family
    trees: range
    payers: tuple[int, ...]  # the settings whose forests hold these trees


def plan_stages(families: Sequence[Family], sizes: Sequence[int]) -> list[Stage[Family]]:
    """Cut a grid's forests into stages: family by family, and from the first tree on."""
    stages = []
    for family in dict.fromkeys(families):
        members = [i for i, other in enumerate(families) if other == family]
        for start, stop in pairwise(sorted({0, *(sizes[i] for i in members)})):
            payers = tuple(i for i in members if sizes[i] >= stop)
            stages.append(Stage(family, range(start, stop), payers))
    return stages


class ForestAlgorithm(
    Algorithm[Prepared, tuple[int, list[Trees]]], Generic[Prepared, Family, Trees]
):
    """Grows and walks each tree once, and charges it to every setting that holds it."""

    @abstractmethod
    def family(self, setting: Any) -> Family:
        """All that tells one setting's trees from another's, apart from `n_estimators`."""

    @abstractmethod
    def grow(
        self, stage: Stage[Family], prepared: Prepared, rows: np.ndarray, y: np.ndarray
    ) -> Trees:
        """Grow the trees of one stage."""

    @abstractmethod
    def vote(
        self,
        stage: Stage[Family],
        trees: Trees,
        prepared: Prepared,
        rows: np.ndarray,
        votes: np.ndarray,
    ) -> None:
        """Add the votes of one stage's trees to (n_rows, n_classes), tree after tree."""

    @cached_property
    def stages(self) -> list[Stage[Family]]:
        """The grid's stages."""
        families = [self.family(setting) for setting in self.settings]
        return plan_stages(families, [setting.n_estimators for setting in self.settings])

    def fit(
        self, prepared: Prepared, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> tuple[int, list[Trees]]:
        """The number of classes, and each stage's trees."""
        grown = []
        for stage in self.stages:
            with clock.charge(stage.payers):
                grown.append(self.grow(stage, prepared, rows, y))
        return int(y.max()) + 1, grown

    def predict(
        self, fitted: tuple[int, list[Trees]], prepared: Prepared, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        """Each setting's mean vote. The last stage that a setting pays for completes it."""
        n_classes, grown = fitted
        scores: dict[int, np.ndarray] = {}
        for stage, trees in zip(self.stages, grown, strict=True):
            with clock.charge(stage.payers):
                if stage.trees.start == 0:
                    votes = np.zeros((len(rows), n_classes))
                self.vote(stage, trees, prepared, rows, votes)
                scores |= dict.fromkeys(stage.payers, votes / stage.trees.stop)
        return [Prediction.from_probabilities(scores[i]) for i in range(len(self.settings))]
