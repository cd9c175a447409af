"""A sensor that reads too high, in other units, or ever higher.

Each can be undone exactly, so the best possible accuracy stays as it is.
"""

import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, Observation
from tsclab.errors import InputError


class _Reversible(Corruption):
    side = "series"

    def observe(self, seen: Observation) -> Observation:
        return seen


class Gain(_Reversible):
    """Every value multiplied by one number."""

    name, title = "gain", "gain"
    stress_levels, phrase = (0.1, 0.8, 1.25, 10), "values {:g} times as large"

    gain: float = Field(1, description="Multiplied into every value.")

    def check(self) -> None:
        if self.gain == 0:
            raise InputError("gain = 0 leaves no signal. For one channel, give dead_channel.")

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return values * self.gain


class Offset(_Reversible):
    """One number added to every value of a channel."""

    name, title = "offset", "offset"
    stress_levels, phrase = (0.25, 1), "an offset of {:g} SD"

    offset: float = Field(
        0, description="Added to every value, in the channel's standard deviations."
    )

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return values + self.offset * sd


class AddedDrift(_Reversible):
    """A straight trend that leaves each series' mean as it is."""

    name, title = "added_drift", "added drift"
    stress_levels, phrase = (0.5, 2), "a drift of {:g} SD"

    added_drift: float = Field(
        0,
        description="Total rise of a trend over each series, in the channel's standard deviations.",
    )

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return values + self.added_drift * sd * np.linspace(-0.5, 0.5, values.shape[-1])
