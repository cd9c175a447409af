"""A recipe: the generator, factors and seed that fix one simulated sample. It is a `Source`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING, Any

import numpy as np

from tsclab.data.ceiling import added_variance, bayes
from tsclab.data.corruptions.base import Outline
from tsclab.data.dataset import Dataset
from tsclab.data.generators.base import Generator, Layout, apportion, signal_moments
from tsclab.hashing import digest, seeded

if TYPE_CHECKING:
    from tsclab.data.corruptions import Corruptions


@dataclass(frozen=True)
class Recipe(ABC):
    """`seed` is the study's, and `replicate` says which of the independent draws this is."""

    name: str
    seed: int
    replicate: int

    generated = True

    @property
    @abstractmethod
    def changed(self) -> dict[str, Any]:
        """The factors that are not at their default, in their one spelling."""

    @abstractmethod
    def draw(self) -> Dataset:
        """The cases, before corruptions."""

    @property
    def key(self) -> str:
        return digest(self.problem, self.changed)

    @property
    def sample(self) -> str:
        return self.key

    def load(self, file: bytes) -> Dataset:
        return self.draw()

    @property
    def problem(self) -> list[Any]:
        """Seeds what all levels of the factors share, such as the places of windows."""
        return [self.name, self.seed, self.replicate]

    def stream(self, purpose: str) -> np.random.Generator:
        """Random numbers that no other recipe or purpose has."""
        return seeded(purpose, self.problem, self.changed)


@dataclass(frozen=True)
class BuiltInRecipe(Recipe):
    """The recipe of a generator whose likelihood is known."""

    generator: Generator

    @property
    def changed(self) -> dict[str, Any]:
        return self.generator.changed

    @property
    def factors(self) -> dict[str, Any]:
        return self.generator.values

    @property
    def modules(self) -> tuple[str, ...]:
        return __name__, type(self.generator).__module__

    @property
    def class_counts(self) -> tuple[int, ...]:
        return self.generator.class_counts

    @property
    def outline(self) -> Outline:
        counts = dict(zip(self.generator.labels, self.class_counts, strict=True))
        return Outline.of(self.generator.channels, counts)

    @property
    def shape(self) -> tuple[int, int, int]:
        return sum(self.class_counts), self.generator.channels, self.generator.length

    def draw(self) -> Dataset:
        shared_seed = self.seed + self.replicate if self.generator.shared_noise else None
        X, y = self.generator.draw(
            self.class_counts, self._layout, self.stream("cases"), shared_seed
        )
        return Dataset(X, y, name=self.name)

    def fresh_cases(self, n_cases: int) -> Dataset:
        counts = [max(1, count) for count in apportion(n_cases, self.class_counts)]
        X, y = self.generator.draw(counts, self._layout, self.stream("validation"))
        return Dataset(X, y, name=self.name)

    def facts(self, corruptions: "Corruptions") -> dict[str, float]:
        generator = self.generator
        seen = corruptions.observe(generator.length)
        best = bayes(generator, self._layout, seen)
        noise = generator.noise_model.sd**2 + added_variance(generator, seen)
        power = signal_moments(generator).power if generator.n_informative else 0.0
        return {
            "ceiling": best.accuracy if best else nan,
            "signal_to_noise": power / noise if noise else nan,
            "conditional_entropy": best.entropy if best else nan,
        }

    def clean_examples(self) -> tuple[np.ndarray, list[str]]:
        """A noise-free series per class, shaped (n_classes, 1, n_timepoints), and their labels."""
        labels, rng = list(self.generator.labels), self.stream("examples")
        signals = [self.generator.signal(code, 1, self._layout, rng) for code in range(len(labels))]
        return np.stack(signals), labels

    @property
    def _layout(self) -> Layout:
        return self.generator.layout(seeded(self.problem))
