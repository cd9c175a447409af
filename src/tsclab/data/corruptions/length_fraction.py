import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, Observation


class LengthFraction(Corruption):
    """Series that end early, after one point at the least."""

    name, side, title = "length_fraction", "series", "share of the length"
    stress_levels, brief_stress_levels = (0.25, 0.5), (0.5,)

    length_fraction: float = Field(
        1, gt=0, le=1, description="Share of each series to keep, from its start."
    )

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return values[..., : self.length_after(values.shape[-1])]

    def length_after(self, length: int) -> int:
        return max(1, round(self.length_fraction * length))

    def observe(self, seen: Observation) -> Observation:
        return seen._replace(length=self.length_after(seen.length))
