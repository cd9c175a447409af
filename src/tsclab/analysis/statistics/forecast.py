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

EXPONENT = 0.8, 0.35
GROWTH = 0.1, 1.5
"""The priors of c, and of the share by which endless data would grow the lead: each a median, and
the SD of its logarithm."""
MISFIT = 0.3
"""The SD of the logarithm of a true gain over that of the curve."""
_DRAWS = 8000


@dataclass(frozen=True, eq=False)
class Forecast:
    """Draws of a curve on the cases that were tested, and of the present `score` on new cases.

    Sizes are multiples of the present one, and `room` is the lead of a perfect score.
    """

    room: float
    lead: np.ndarray
    final_lead: np.ndarray
    exponent: np.ndarray
    misfit: np.ndarray
    score: np.ndarray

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
        room, now, sd = 1 - chance, scores[-1], np.sqrt(covariance[-1, -1])
        least, most = np.clip(now - chance + np.array([-4, 4]) * sd, 1e-4, room - 1e-4)
        axes = np.linspace(least, most, 41), _spread(*GROWTH, 60), _spread(*EXPONENT, 9)
        lead, growth, exponent = (axis.ravel() for axis in np.meshgrid(*axes))
        final = np.minimum(lead * (1 + growth), room)
        residuals = chance + _lead_at(sizes[:, None], lead, final, exponent) - scores[:, None]
        distance = (residuals * np.linalg.solve(covariance, residuals)).sum(axis=0)

        rng = np.random.default_rng(0)
        drawn = rng.choice(len(lead), _DRAWS, p=special.softmax(-distance / 2))
        misfit, z = rng.standard_normal((2, _DRAWS))
        margin = np.where(z < 0, now - interval[0], interval[1] - now)
        score = (now + margin * z / special.ndtri(1 - ALPHA / 2)).clip(0, 1)
        return cls(room, lead[drawn], final[drawn], exponent[drawn], np.exp(MISFIT * misfit), score)

    def draws(self, size: float) -> np.ndarray:
        """Scores at a size. Each curve says what share of the present errors is gone by then."""
        gain = _lead_at(size, self.lead, self.final_lead, self.exponent) - self.lead
        removed = np.minimum(self.misfit * gain / (self.room - self.lead), 1)
        return self.score + removed * (1 - self.score)

    def at(self, size: float) -> np.ndarray:
        """The score to expect at a size, and its 95% interval."""
        return np.quantile(self.draws(size), [0.5, ALPHA / 2, 1 - ALPHA / 2])

    def size_for(self, target: float, most: float) -> np.ndarray:
        """The size that reaches a score, and its 95% interval; infinite beyond `most`."""
        sizes = np.geomspace(1, most, 60)
        reached = np.array([np.mean(self.draws(size) >= target) for size in sizes])
        return np.append(sizes, np.inf)[reached.searchsorted([0.5, ALPHA / 2, 1 - ALPHA / 2])]


def _spread(median: float, log_sd: float, n: int) -> np.ndarray:
    """Equally likely values of a log-normal prior."""
    return median * np.exp(log_sd * special.ndtri((np.arange(n) + 0.5) / n))


def _lead_at(
    size: np.ndarray | float, now: np.ndarray, final: np.ndarray, exponent: np.ndarray
) -> np.ndarray:
    return final / (1 + (final / now - 1) * size**-exponent)
