import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, Observation
from tsclab.errors import InputError


class LengthFraction(Corruption):
    """A part of each series, of one point at the least."""

    name, side, title = "length_fraction", "series", "share of the length"

    length_fraction: float = Field(1, gt=0, le=1, description="Share of each series to keep.")
    length_start: float = Field(
        0, ge=0, lt=1, description="Share of each series that comes before the part that is kept."
    )

    def check(self) -> None:
        if self.length_start + self.length_fraction > 1 + 1e-9:
            raise InputError(
                f"length_start = {self.length_start} and length_fraction = {self.length_fraction} "
                "reach past the end of the series. They may add up to 1."
            )

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        length = values.shape[-1]
        kept = self.length_after(length)
        start = min(round(self.length_start * length), length - kept)
        return values[..., start : start + kept]

    def length_after(self, length: int) -> int:
        return max(1, round(self.length_fraction * length))

    def observe(self, seen: Observation) -> Observation:
        known = seen.known and not self.length_start
        return seen._replace(length=self.length_after(seen.length), known=known)
