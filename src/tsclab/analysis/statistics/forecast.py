"""Where a learning curve is going: a posterior over the curves that its points allow.

The lead over chance at size n is L / (1 + (h / n)^c). That starts at chance, and ends as a power
law towards a ceiling, which is the usual shape: Viering and Loog (2023), The shape of learning
curves: a review. The priors and allowances were set by simulation, and `benchmarks/answers.py`
checks them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from tsclab.analysis.statistics.significance import ALPHA

EXPONENT, EXPONENT_SPREAD = 0.8, 0.4
"""The median of c, and the SD of its logarithm."""
REMOVABLE = 0.6, 0.6
"""The beta prior of the share of today's errors that endless data would remove."""
MISFIT = 0.3
"""The SD of the logarithm of a true gain over that of the curve."""
_DRAWS = 8000


@dataclass(frozen=True, eq=False)
class Forecast:
    """Draws of a curve on the cases that were tested, and of how far other cases would `shift`
    its present score. Sizes are multiples of the present one."""

    chance: float
    lead: np.ndarray
    final_lead: np.ndarray
    exponent: np.ndarray
    misfit: np.ndarray
    shift: np.ndarray

    @classmethod
    def fit(
        cls,
        sizes: np.ndarray,
        scores: np.ndarray,
        covariance: np.ndarray,
        interval: tuple[float, float],
        chance: float,
    ) -> Self:
        """Weigh a grid of curves by some scores.

        The last score is at size 1, with a 95% `interval`. `covariance` is that of the scores'
        errors, apart from what they share with the last through their test cases.
        """
        room, sd = 1 - chance, np.sqrt(covariance[-1, -1])
        least, most = np.clip(scores[-1] - chance + np.array([-4, 4]) * sd, 1e-4, room - 1e-4)
        quantiles = (np.arange(30) + 0.5) / 30
        axes = np.meshgrid(
            np.linspace(least, most, 41),
            special.betaincinv(*REMOVABLE, quantiles),
            EXPONENT * np.exp(EXPONENT_SPREAD * special.ndtri(quantiles[1::3])),
        )
        lead, removable, exponent = (axis.ravel() for axis in axes)
        final = lead + removable * (room - lead)
        curves = chance + _lead_at(sizes[:, None], lead, final, exponent)
        residuals = curves - scores[:, None]
        distance = (residuals * np.linalg.solve(covariance, residuals)).sum(axis=0)

        rng = np.random.default_rng(0)
        drawn = rng.choice(len(lead), _DRAWS, p=special.softmax(-distance / 2))
        misfit, z = rng.standard_normal((2, _DRAWS))
        margin = np.where(z < 0, scores[-1] - interval[0], interval[1] - scores[-1])
        shift = margin * z / special.ndtri(1 - ALPHA / 2)
        return cls(
            chance, lead[drawn], final[drawn], exponent[drawn], np.exp(MISFIT * misfit), shift
        )

    def draws(self, size: float) -> np.ndarray:
        """The score of each curve at a size. The shift shrinks with the errors that are left."""
        now = self.chance + self.lead
        gain = _lead_at(size, self.lead, self.final_lead, self.exponent) - self.lead
        removed = np.minimum(self.misfit * gain / (1 - now), 1)
        return (1 - (1 - now - self.shift) * (1 - removed)).clip(0, 1)

    def at(self, size: float) -> np.ndarray:
        """The score to expect at a size, and its 95% interval."""
        return np.quantile(self.draws(size), [0.5, ALPHA / 2, 1 - ALPHA / 2])

    def size_for(self, target: float, most: float) -> np.ndarray:
        """The size that reaches a score, and its 95% interval; infinite beyond `most`."""
        sizes = np.geomspace(1, most, 60)
        reached = np.array([np.mean(self.draws(size) >= target) for size in sizes])
        return np.append(sizes, np.inf)[reached.searchsorted([0.5, ALPHA / 2, 1 - ALPHA / 2])]


def _lead_at(
    size: np.ndarray | float, now: np.ndarray, final: np.ndarray, exponent: np.ndarray
) -> np.ndarray:
    return final / (1 + (final / now - 1) * size**-exponent)
