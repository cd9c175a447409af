"""Series that come early or late, too fast or too slow, or at a lower rate."""

import numpy as np
from pydantic import Field

from tsclab.data.conform import fill_gaps
from tsclab.data.corruptions.base import Corruption


class TimeShift(Corruption):
    """Each case moves by a whole number of points, uniform in both directions."""

    name, side, title = "time_shift", "series", "shift in time"
    stress_levels, phrase = (0.05, 0.2), "shifts of up to {:.0%} of the length"

    time_shift: float = Field(
        0, ge=0, le=1, description="Each series moves by up to this share of its length."
    )

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        length = values.shape[-1]
        shifts = self.time_shift * length * rng.uniform(-1, 1, (*values.shape[:-2], 1, 1))
        return _sample(values, np.arange(length) - np.round(shifts))


class Clock(Corruption):
    """As many points as before, taken closer together or further apart."""

    name, side, title = "clock", "series", "speed of the clock"
    stress_levels, phrase = (0.8, 0.95, 1.05, 1.25), "a clock at {:.0%} of its speed"

    clock: float = Field(
        1,
        ge=0.01,
        le=100,
        description="The sensor takes points this many times as fast as assumed.",
    )

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return _sample(values, np.arange(values.shape[-1]) / self.clock)


class Downsample(Corruption):
    """Fewer points, after a filter that removes what they would alias."""

    name, side, title = "downsample", "series", "downsampling"

    downsample: int = Field(
        1, ge=1, le=10_000, description="Keep one point in so many, after a low-pass filter."
    )

    def corrupt(self, values: np.ndarray, sd: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        from scipy.signal import resample_poly

        gaps = np.isnan(values)
        whole = fill_gaps(values.reshape(-1, *values.shape[-2:])) if gaps.any() else values
        whole = np.reshape(whole, values.shape)
        level = whole.mean(axis=-1, keepdims=True)  # the filter passes a constant only nearly
        padding = "reflect" if values.shape[-1] > 1 else "constant"
        kept = resample_poly(whole - level, 1, self.downsample, axis=-1, padtype=padding) + level
        return np.where(gaps[..., :: self.downsample], np.nan, kept)

    def length_after(self, length: int) -> int:
        return -(-length // self.downsample)


def _sample(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The series at other times, interpolated linearly. Past either end it is mirrored."""
    last = max(values.shape[-1] - 1, 1e-9)
    times = np.broadcast_to(last - abs(times % (2 * last) - last), values.shape)
    before, after = (
        np.take_along_axis(values, whole(times.round(6)).astype(int), -1)
        for whole in (np.floor, np.ceil)
    )
    return before + (after - before) * (times.round(6) % 1)
