import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption


class Outliers(Corruption):
    """Spikes of one size, as often up as down."""

    name, side, title = "outliers", "series", "share of outliers"
    stress_levels, phrase = (0.01, 0.05), "spikes in {:.0%} of the values"

    outliers: float = Field(0, ge=0, le=1, description="Share of values thrown up or down.")
    outlier_size: float = Field(
        5, gt=0, description="How far an outlier is thrown, in the channel's standard deviations."
    )

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        draw = rng.uniform(-1, 1, values.shape)
        return values + np.copysign(self.outlier_size * sd, draw) * (abs(draw) < self.outliers)
