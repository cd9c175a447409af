"""Periodic waves, one per class.

After "Simulation Study on How Input Data Affects Time-Series Classification Model Results",
whose settings are the defaults.
"""

from collections.abc import Sequence
from math import ceil, tau
from typing import Annotated, ClassVar, Literal, get_args

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from tsclab.data.generators.base import Generator, Layout, Length, NoiseLevel, chosen, distinct
from tsclab.errors import InputError

Wave = Literal["pwm", "cos", "sin", "triangle", "sawtooth", "inverted_sawtooth", "square"]
WAVES: tuple[str, ...] = get_args(Wave)
PER_CLASS = ("min", "max", "amplitude", "frequency", "duty")
Duty = Annotated[float, Field(gt=0, lt=1)]


def wave(name: str, angle: np.ndarray, duty: float) -> np.ndarray:
    """The wave called `name`, between -1 and 1, at `angle` radians."""
    if name in ("sin", "cos"):
        return np.sin(angle) if name == "sin" else np.cos(angle)
    angle = np.mod(angle, tau)
    if name in ("pwm", "square"):
        return np.where(angle < tau * (duty if name == "pwm" else 0.5), 1.0, -1.0)
    ramp = angle / np.pi - 1
    if name == "triangle":
        return 1 - 2 * np.abs(ramp)
    return ramp if name == "sawtooth" else -ramp


class Waves(Generator):
    """One periodic wave per class, phase-locked unless a jitter is set."""

    summary: ClassVar[str] = "A periodic wave per class, as in the paper."

    classes: (
        Annotated[int, Field(ge=2, le=len(WAVES))]
        | Annotated[tuple[Wave, ...], Field(min_length=2)]
    ) = Field(2, description=f"A count from 2 to 7, or a list, of {', '.join(WAVES)}.")
    length: Length = 1000
    noise: NoiseLevel = 5
    min: float | tuple[float, ...] = Field(2, description="Lowest value; one, or one per class.")
    max: float | tuple[float, ...] = Field(6, description="Highest value; one, or one per class.")
    amplitude: NonNegativeFloat | tuple[NonNegativeFloat, ...] | None = Field(
        None,
        description="Height above the midline, in place of min and max; one, or one per class.",
    )
    frequency: PositiveFloat | tuple[PositiveFloat, ...] = Field(
        8, description="Cycles per series; one, or one per class."
    )
    duty: Duty | tuple[Duty, ...] = Field(
        0.7, description="Share of a cycle for which pwm is high; one, or one per class."
    )
    phase_jitter: float = Field(
        0,
        ge=0,
        le=1,
        description="Share of a cycle over which the phase varies; 1 is random phase.",
    )
    frequency_jitter: float = Field(
        0, ge=0, lt=1, description="Each series' frequency is off by up to this fraction."
    )
    amplitude_jitter: float = Field(
        0, ge=0, le=1, description="Each series' amplitude is off by up to this fraction."
    )
    warp: float = Field(
        0, ge=0, lt=1, description="Time runs faster and slower, smoothly, by up to this fraction."
    )

    @property
    def labels(self) -> Sequence[str]:
        return distinct(chosen(self.classes, WAVES))

    def check(self) -> None:
        n_classes = len(self.labels)
        for name in PER_CLASS:
            values = getattr(self, name)
            if isinstance(values, tuple) and len(values) != n_classes:
                raise InputError(
                    f"{name} = {list(values)} has {len(values)} values for {n_classes} classes. "
                    "Give one value, or one per class."
                )
        if self.amplitude is not None and {"min", "max"} & self.changed.keys():
            raise InputError(
                f"amplitude = {self.amplitude} and min = {self.min}, max = {self.max} both set the "
                "wave's height: give one or the other. noise_mean moves the midline."
            )
        for code in range(n_classes):
            low, high = self._of("min", code), self._of("max", code)
            if low > high:
                raise InputError(f"min = {low:g} is above max = {high:g}.")
            frequency = self._of("frequency", code)
            fastest = frequency * (1 + self.frequency_jitter) * (1 + self.warp)
            if 2 * fastest >= self.length:
                reach = f" ({fastest:g} with jitter and warp)" if fastest > frequency else ""
                raise InputError(
                    f"frequency = {frequency:g}{reach} is not below the Nyquist limit of "
                    f"{self.length / 2:g} cycles for length = {self.length}. "
                    "Lower the frequency, or raise the length."
                )
        super().check()

    @property
    def phases(self) -> np.ndarray:
        """The equally likely phases, in cycles: about 128, so that the ceiling can sum over them.

        Their step divides a quarter cycle, so that a shifted sine can be exactly a cosine.
        """
        if not self.phase_jitter:
            return np.zeros(1)
        per_cycle = 4.0 * ceil(32 / self.phase_jitter)
        n = round(self.phase_jitter * per_cycle)
        return (np.arange(n) - n // 2) / per_cycle

    @property
    def n_variants(self) -> int | None:
        varies_freely = self.frequency_jitter or self.amplitude_jitter or self.warp
        return None if varies_freely else len(self.phases)

    def variants(self, code: int, layout: Layout) -> np.ndarray:
        return self._wave(code, np.arange(self.length), self.phases[:, None], 1)

    def signal(self, code: int, n: int, layout: Layout, rng: np.random.Generator) -> np.ndarray:
        if self.n_variants == 1:
            return self.variants(code, layout)
        time = np.arange(self.length) + self._lead(n, rng)
        speed = 1 + self.frequency_jitter * rng.uniform(-1, 1, (n, 1))
        gain = 1 + self.amplitude_jitter * rng.uniform(-1, 1, (n, 1))
        return self._wave(code, time * speed, rng.choice(self.phases, (n, 1)), gain)

    def _lead(self, n: int, rng: np.random.Generator) -> np.ndarray | float:
        """How far warped time is ahead: 0 at both ends, and never steeper than `warp`."""
        if not self.warp:
            return 0.0
        weights = rng.uniform(-1, 1, (n, 3))
        weights *= self.warp / np.abs(weights).sum(axis=1, keepdims=True)
        rates = np.pi * np.arange(1, 4)[:, None] / self.length
        return weights @ (np.sin(rates * np.arange(self.length)) / rates)

    def _wave(
        self, code: int, time: np.ndarray, phase: np.ndarray, gain: np.ndarray | float
    ) -> np.ndarray:
        low, high = self._of("min", code), self._of("max", code)
        height = (high - low) / 2 if self.amplitude is None else self._of("amplitude", code)
        angle = tau * self._of("frequency", code) * time / self.length + tau * phase
        name = chosen(self.classes, WAVES)[code]
        return gain * height * wave(name, angle, self._of("duty", code)) + (high + low) / 2

    def _of(self, name: str, code: int) -> float:
        value = getattr(self, name)
        return value[code] if isinstance(value, tuple) else value
