import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, Observation
from tsclab.hashing import seeded


class AddedNoise(Corruption):
    """White Gaussian noise."""

    name, side, title = "added_noise", "series", "added noise"
    stress_levels, phrase = (0.1, 0.25, 0.5, 1), "noise of {:g} SD"

    added_noise: float = Field(
        0, ge=0, description="Normal noise to add, in units of each channel's standard deviation."
    )

    def stream(self, seed: int) -> np.random.Generator:
        return seeded("noise", seed)

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return values + self.added_noise * sd * rng.standard_normal(values.shape)

    def observe(self, seen: Observation) -> Observation:
        return seen._replace(added_noise=self.added_noise)
