from typing import Any

import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, Observation, Outline


class Missing(Corruption):
    """Gaps. Each channel is cut into blocks, from a random offset, and loses some of them."""

    name, side, title = "missing", "series", "share of values missing"
    stress_levels, phrase = (0.1, 0.3), "gaps in {:.0%} of the values"

    missing: float = Field(0, ge=0, lt=1, description="Share of values replaced by gaps.")
    missing_block: int = Field(
        1, ge=1, le=10**9, description="Time points per block of gaps; 1 scatters them."
    )

    @classmethod
    def stress(cls, outline: Outline, length: int) -> dict[str, Any]:
        return super().stress(outline, length) | {"missing_block": max(length // 20, 1)}

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return np.where(
            draw_gaps(values.shape, self.missing, self.missing_block, rng), np.nan, values
        )

    def observe(self, seen: Observation) -> Observation:
        return seen._replace(missing=self.missing, missing_block=self.missing_block)


def draw_gaps(
    shape: tuple[int, ...], share: float, block: int, rng: np.random.Generator
) -> np.ndarray:
    """Which values go missing, with time on the last axis."""
    if block == 1:
        return rng.random(shape) < share
    *rows, length = shape
    offsets = rng.integers(block, size=(*rows, 1))
    lost = rng.random((*rows, length // block + 2)) < share
    return np.take_along_axis(lost, (offsets + np.arange(length)) // block, -1)
