"""Problems whose signal is itself random: autoregressive processes and cylinder-bell-funnel."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from tsclab.data.generators.base import Generator, Layout, Length, NoiseLevel
from tsclab.data.noise import correlate
from tsclab.errors import InputError


class Autoregressive(Generator):
    """AR(1) processes of mean 0 and variance 1, after Bagnall et al. (2017), arXiv:1703.09480."""

    summary: ClassVar[str] = "An AR(1) process per class; only the autocorrelation differs."

    classes: int = Field(2, ge=2, le=100, description="How many processes.")
    length: Length = 200
    noise: NoiseLevel = 0
    coefficient: float = Field(0.2, gt=-1, lt=1, description="AR coefficient of the first class.")
    spacing: float = Field(0.15, ge=0, description="Rise in the coefficient from class to class.")

    @property
    def labels(self) -> Sequence[str]:
        return [f"ar_{k + 1}" for k in range(self.classes)]

    @property
    def coefficients(self) -> list[float]:
        """The AR coefficient of each class."""
        return [self.coefficient + k * self.spacing for k in range(self.classes)]

    def check(self) -> None:
        if self.coefficients[-1] >= 1:
            raise InputError(
                f"coefficient = {self.coefficient:g}, spacing = {self.spacing:g} and classes = "
                f"{self.classes} give the last class {self.coefficients[-1]:g}, and a stationary "
                "process needs less than 1. Lower one of them."
            )
        super().check()

    def signal(self, code: int, n: int, layout: Layout, rng: np.random.Generator) -> np.ndarray:
        return correlate(rng.standard_normal((n, self.length)), self.coefficients[code])


class CylinderBellFunnel(Generator):
    """Saito's (1994) problem. At lengths other than 128, the event's span keeps its proportions."""

    summary: ClassVar[str] = "Cylinder-bell-funnel: a plateau, a rise or a fall over a random span."

    classes: int = Field(3, ge=2, le=3, description="The first 2 or 3 of cylinder, bell, funnel.")
    length: Annotated[Length, Field(ge=8)] = 128

    @property
    def labels(self) -> Sequence[str]:
        return ("cylinder", "bell", "funnel")[: self.classes]

    def signal(self, code: int, n: int, layout: Layout, rng: np.random.Generator) -> np.ndarray:
        start = rng.integers(self.length // 8, self.length // 4 + 1, (n, 1))
        span = rng.integers(self.length // 4, self.length * 3 // 4 + 1, (n, 1))
        position = (np.arange(1, self.length + 1) - start) / span
        profile = (np.ones_like(position), position, 1 - position)[code]
        height = 6 + rng.standard_normal((n, 1))
        return np.where((position >= 0) & (position <= 1), height * profile, 0)
