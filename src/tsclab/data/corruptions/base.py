"""What a corruption declares, and what it may do."""

from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np

from tsclab.data.dataset import Dataset
from tsclab.data.factors import Factors
from tsclab.hashing import seeded


class Observation(NamedTuple):
    """What is seen of a generated test case, in the terms from which the ceiling is derived."""

    length: int
    added_noise: float = 0
    missing: float = 0
    missing_block: int = 1
    known: bool = True


class Outline(NamedTuple):
    """A source's channels, by name or else by number, and the size of each of its classes."""

    channels: tuple[str, ...]
    class_counts: dict[str, int]

    @classmethod
    def of(cls, n_channels: int, class_counts: dict[str, int], names: tuple[str, ...] = ()) -> Self:
        return cls(names or tuple(map(str, range(1, n_channels + 1))), class_counts)


class Corruption(Factors):
    """A subclass's fields are its factors. The one called `name` is its level, and does nothing
    at its default.

    Attributes
    ----------
    side : {"series", "training", "data"}
        A corruption of the series overrides `corrupt`, and follows ``noise_on``. One of training
        overrides `relabel` or `keep`, and never touches a test case. One of the data changes
        the channels or the classes, which training and test must agree on.
    title : str
        What the report calls its level.
    stress_levels, brief_stress_levels : tuple
        The levels that `compare` tries, and those that it tries on large data.
    test_stress_levels : tuple
        The levels that `compare` tries on the test cases alone.
    """

    name: ClassVar[str]
    side: ClassVar[Literal["series", "training", "data"]]
    title: ClassVar[str]
    stress_levels: ClassVar[tuple[float, ...]] = ()
    brief_stress_levels: ClassVar[tuple[float, ...]] = ()
    test_stress_levels: ClassVar[tuple[float, ...]] = ()

    def stream(self, seed: int) -> np.random.Generator:
        """Its own random numbers. All levels share them, so a higher one adds to a lower one."""
        return seeded(self.name, seed)

    def bind(self, outline: Outline, rng: np.random.Generator) -> tuple[Self | None, Outline]:
        """Itself as it applies to a source, or None if it does nothing there; and what is left."""
        return self, outline

    def select(self, data: Dataset) -> Dataset:
        """The cases that are used at all."""
        return data

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """New values for some cases, shaped (..., channels, time). `sd` is (channels, 1)."""
        return values

    def length_after(self, length: int) -> int:
        """The number of time points that `corrupt` leaves."""
        return length

    def relabel(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The labels that a model learns from."""
        return y

    def keep(self, rows: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Which of a fold's training `rows` are used, given the true labels of all cases."""
        return rows

    @property
    def share_kept(self) -> float:
        """Roughly the share of the rows that `keep` keeps."""
        return 1

    def observe(self, seen: Observation) -> Observation:
        """Its effect on the ceiling. Unless a subclass says, only training leaves it known."""
        return seen._replace(known=False) if self.side != "training" else seen


def rank_in_class(codes: np.ndarray, priority: np.ndarray) -> np.ndarray:
    """Each case's place, from 0, when its class is sorted by `priority`."""
    order = np.lexsort((priority, codes))
    ranks = np.empty(len(codes), dtype=int)
    ranks[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return ranks
