"""What a corruption declares, and what it may do."""

from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from tsclab.data.factors import Factors
from tsclab.hashing import seeded

Side: TypeAlias = Literal["series", "data", "training", "test"]
OF_SERIES: tuple[Side, ...] = ("series", "data")


class Observation(NamedTuple):
    """What is seen of a generated test case, in the terms from which the ceiling is derived."""

    length: int
    added_noise: float = 0
    missing: float = 0
    missing_block: int = 1
    known: bool = True


class Outline(NamedTuple):
    """A source's channels, by name or else by number, the size of each of its classes, and the
    number of its subjects, if it has any."""

    channels: tuple[str, ...]
    class_counts: dict[str, int]
    n_subjects: int = 0

    @classmethod
    def of(cls, n_channels: int, class_counts: dict[str, int], names: tuple[str, ...] = ()) -> Self:
        return cls(names or tuple(map(str, range(1, n_channels + 1))), class_counts)


class Labels(NamedTuple):
    """The code of every case's true class and, if the data has any, of its subject."""

    y: np.ndarray
    subjects: np.ndarray | None = None


class Corruption(Factors):
    """A subclass's fields are its factors. The one called `name` is its level, and does nothing
    at its default.

    Attributes
    ----------
    side : {"series", "data", "training", "test"}
        A corruption of the series overrides `corrupt`, and follows ``noise_on``. One of the data
        changes the channels or the classes, which training and test must agree on. One of
        training overrides `relabel` or `keep`, and never touches a test case. One of the test
        overrides `keep`, and never touches a fit.
    title : str
        What the report calls its level.
    stress_levels : tuple
        The levels that `compare` tries on the test cases alone.
    phrase : str
        How a level reads in a sentence, as a format. By default, the title and the number.
    """

    name: ClassVar[str]
    side: ClassVar[Side]
    title: ClassVar[str]
    stress_levels: ClassVar[tuple[float, ...]] = ()
    phrase: ClassVar[str] = ""

    @classmethod
    def stress(cls, outline: Outline, length: int) -> dict[str, Any]:
        """The factors with which `compare` tries it on such data; none if it does not."""
        return {cls.name: list(cls.stress_levels)} if cls.stress_levels else {}

    @classmethod
    def in_words(cls, level: Any) -> str:
        """A level as it reads in a sentence."""
        return cls.phrase.format(level) if cls.phrase else f"{cls.title} {level}"

    def stream(self, seed: int) -> np.random.Generator:
        """Its own random numbers. All levels share them, so a higher one adds to a lower one."""
        return seeded(self.name, seed)

    def bind(self, outline: Outline, rng: np.random.Generator) -> tuple[Self | None, Outline]:
        """Itself as it applies to a source, or None if it does nothing there; and what is left."""
        return self, outline

    def uses(self, y: np.ndarray) -> np.ndarray:
        """Whether each case is used at all, given its label."""
        return np.ones(len(y), bool)

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """New values for some cases, shaped (..., channels, time). `sd` is (channels, 1)."""
        return values

    def length_after(self, length: int) -> int:
        """The number of time points that `corrupt` leaves."""
        return length

    def relabel(self, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The labels that a model learns from."""
        return y

    def keep(self, rows: np.ndarray, labels: Labels, rng: np.random.Generator) -> np.ndarray:
        """Which of a fold's `rows` on its side are used."""
        return rows

    @property
    def share_kept(self) -> float:
        """Roughly the share of the rows that `keep` keeps."""
        return 1

    def observe(self, seen: Observation) -> Observation:
        """Its effect on the ceiling. Unless a subclass says, other series leave it unknown."""
        return seen._replace(known=False) if self.side in OF_SERIES else seen


def rank_in_class(codes: np.ndarray, priority: np.ndarray) -> np.ndarray:
    """Each case's place, from 0, when its class is sorted by `priority`."""
    order = np.lexsort((priority, codes))
    ranks = np.empty(len(codes), dtype=int)
    ranks[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return ranks
