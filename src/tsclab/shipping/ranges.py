"""Which new cases lie far outside the training cases, as with other units or a dead channel."""

from typing import NamedTuple, Self

import numpy as np

from tsclab.data.dataset import Series

SPREAD_MARGIN = 5.0
SIZE_MARGIN = 2.5
"""A case is unusual from this many times above the largest in training, or below the smallest."""
ROUNDING = 1e-9
"""A spread below this share of the level is that of a constant."""


class Summary(NamedTuple):
    """Each channel's mean and SD, and the root mean square of all channels together."""

    levels: np.ndarray
    spreads: np.ndarray
    sizes: np.ndarray

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, X: Series) -> Self:
        """A row per case. A channel of nothing but gaps has NaN for its level and spread."""
        if isinstance(X, list):
            return cls(*map(np.concatenate, zip(*(cls.of(case[None]) for case in X), strict=True)))
        counts = np.count_nonzero(~np.isnan(X), axis=2)
        levels = np.nansum(X, axis=2) / counts
        spreads = np.sqrt(np.nansum(np.square(X - levels[..., None]), axis=2) / counts)
        spreads[spreads < ROUNDING * np.abs(levels)] = 0
        return cls(levels, spreads, np.sqrt(np.nanmean(levels**2 + spreads**2, axis=1)))


class Ranges(NamedTuple):
    """The least and the greatest summaries of the training cases, and their median spread."""

    low: Summary
    high: Summary
    typical_spreads: np.ndarray

    @classmethod
    def learn(cls, X: Series) -> Self:
        """A channel that was ever missing counts as having been constant."""
        levels, spreads, sizes = Summary.of(X)
        seen = levels, np.nan_to_num(spreads), sizes[:, None]
        low, high = (Summary(*map(extreme.reduce, seen)) for extreme in (np.fmin, np.fmax))
        return cls(low, high, np.median(seen[1], axis=0))

    @np.errstate(all="ignore")
    def faults(self, X: Series, channels: list[str]) -> dict[str, np.ndarray]:
        """For each way of being unusual, the cases that are. The plainest causes come first."""
        (levels, spreads, sizes), low, high = Summary.of(X), self.low, self.high
        reach = high.levels - low.levels + self.typical_spreads + ROUNDING * np.abs(high.levels)
        dead = {
            "is missing": np.isnan(spreads) & (low.spreads > 0),
            "is constant": (spreads == 0) & (low.spreads > 0),
        }
        units = {
            "the values are far larger than in training": sizes > high.sizes * SIZE_MARGIN,
            "the values are far smaller than in training": sizes < low.sizes / SIZE_MARGIN,
        }
        odd = {
            "lies far above its range in training": levels > high.levels + reach,
            "lies far below its range in training": levels < low.levels - reach,
            "varies far more than in training": spreads > high.spreads * SPREAD_MARGIN,
            "varies far less than in training": spreads < low.spreads / SPREAD_MARGIN,
        }
        return _by_channel(dead, channels) | units | _by_channel(odd, channels)


def _by_channel(faults: dict[str, np.ndarray], channels: list[str]) -> dict[str, np.ndarray]:
    return {
        f"{channel} {fault}": cases[:, i]
        for fault, cases in faults.items()
        for i, channel in enumerate(channels)
    }
