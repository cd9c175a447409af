"""One set of probabilities from those of several models: a weighted sum of their logarithms.

Each member is calibrated by itself, which silences one that knows nothing. The weights then start
from the members' skill, raised to a power as in Large, Lines and Bagnall, "A probabilistic
classifier ensemble weighting scheme based on cross-validated accuracy estimates" (2019), and move
from there only as far as the held-out cases demand.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax, softmax

from tsclab.models.algorithm import Goal

SKILL_POWER = 4
WEIGHT_SD = 0.15
"""The prior SD of each weight about its starting value. Those values add up to 1."""
TOTAL_SD = 0.5
"""The prior SD of a factor on all the weights, which sets the confidence."""
SLOPE_SD = 3.0
PULL_SD = 2.0
"""The prior SD of the weight of the classes' log shares."""
LEAST_SLOPE = 0.01
"""Even a member that says nothing keeps this much, so that the cases are still ordered."""
LEAST_WEIGHT = 0.01
"""A member with a smaller share is dropped, which spares its time and its size."""


class Pool(NamedTuple):
    """The softmax of `offsets` plus each member's evidence times its gain.

    `weights` are the members' shares in how far that sum varies, and 0 for those without a gain.
    """

    gains: dict[str, float]
    offsets: np.ndarray
    weights: dict[str, float]

    @classmethod
    def learn(
        cls, held_out: dict[str, np.ndarray], y: np.ndarray, counts: np.ndarray, goal: Goal
    ) -> Self:
        """Minimise the log loss.

        Parameters
        ----------
        held_out : each member's (n_cases, n_classes) evidence on cases that it was fitted without
        y : the classes of those cases, of which there may be none
        counts : the size of each class in training
        goal : with the groups of those cases
        """
        evidence = np.stack(list(held_out.values()), axis=2)
        judge = _Judge(y, counts, goal.balanced, _design_effect(evidence, y, goal.groups))
        alone = [judge.calibrate(each[..., None]) for each in evidence.transpose(2, 0, 1)]
        slopes, pulls, losses = np.array(alone).T
        skill = np.maximum(judge.loss_of_guessing() - losses, 1e-9) ** SKILL_POWER
        start = skill / skill.sum()
        covariance = WEIGHT_SD**2 * np.eye(len(start)) + TOTAL_SD**2 * np.outer(start, start)
        calibrated = evidence * slopes + pulls * judge.log_shares[:, None]
        weights, pull, _ = judge.fit(calibrated, start, covariance, LEAST_SLOPE * start)

        spreads = evidence.std(axis=1).mean(axis=0) if len(y) else 1.0
        shares = weights * slopes * (spreads + 1e-9)
        kept = shares >= LEAST_WEIGHT * shares.sum()
        weights, shares = weights * kept, shares * kept / shares[kept].sum()
        gains = dict(zip(held_out, (weights * slopes).tolist(), strict=True))
        return cls(
            {name: gain for name, gain in gains.items() if gain},
            (1 + pull + weights @ pulls) * judge.log_shares,
            dict(zip(held_out, shares.tolist(), strict=True)),
        )

    def __call__(self, evidence: dict[str, np.ndarray]) -> np.ndarray:
        """The probabilities."""
        total = sum(gain * evidence[name] for name, gain in self.gains.items())
        return softmax(self.offsets + total, axis=1)


def _design_effect(evidence: np.ndarray, y: np.ndarray, groups: np.ndarray | None) -> float:
    """How many cases are worth one independent case, by how alike a group's margins are."""
    if groups is None:
        return 1.0
    margins = evidence[np.arange(len(y)), y] - evidence.mean(axis=1)
    margins -= margins.mean(axis=0)
    together = np.array([np.square(np.bincount(groups, each)).sum() for each in margins.T])
    return max(float(np.mean(together / (np.square(margins).sum(axis=0) + 1e-12))), 1.0)


class _Judge:
    """The log loss on the held-out cases, of evidence added to the classes' log shares.

    As in the ridge's calibration, each label is doubted by Laplace's rule of succession.
    """

    def __init__(self, y: np.ndarray, counts: np.ndarray, balanced: bool, effect: float) -> None:
        n, n_classes = len(y), len(counts)
        doubt = 1 / (n / effect + 2)
        truth = np.where(y[:, None] == np.arange(n_classes), 1 - doubt, doubt / (n_classes - 1))
        self.log_shares = np.log(counts / counts.sum())
        self.prior = self.log_shares * (not balanced)
        self.importance = np.full((n, 1), 1 / effect)
        if balanced and n:
            self.importance /= np.bincount(y)[y, None] * len(np.unique(y)) / n
        self.truth = self.importance * truth

    def loss_of_guessing(self) -> float:
        return -float(self.truth.sum(axis=0) @ log_softmax(self.prior))

    def calibrate(self, evidence: np.ndarray) -> tuple[float, float, float]:
        """As `fit`, for one member."""
        one = np.ones(1)
        (slope,), pull, loss = self.fit(evidence, one, SLOPE_SD**2 * np.eye(1), LEAST_SLOPE * one)
        return slope, pull, loss

    def fit(
        self, evidence: np.ndarray, mean: np.ndarray, covariance: np.ndarray, least: np.ndarray
    ) -> tuple[np.ndarray, float, float]:
        """The likeliest weights under a normal prior, that of the log shares, and their loss."""
        from scipy.linalg import block_diag
        from scipy.optimize import minimize

        pulled = np.broadcast_to(self.log_shares[:, None], (*self.truth.shape, 1))
        terms, mean = np.concatenate([evidence, pulled], axis=2), np.append(mean, 0)
        precision = np.linalg.inv(block_diag(covariance, PULL_SD**2))

        def loss(weights: np.ndarray, precision: np.ndarray) -> tuple[float, np.ndarray]:
            logs = log_softmax(terms @ weights + self.prior, axis=1)
            excess, strain = self.importance * np.exp(logs) - self.truth, weights - mean
            value = strain @ precision @ strain / 2 - np.vdot(self.truth, logs)
            return value, np.tensordot(excess, terms, 2) + precision @ strain

        bounds = [*((low, None) for low in least), (None, None)]
        best = minimize(loss, mean, (precision,), jac=True, bounds=bounds, tol=1e-12).x
        return best[:-1], best[-1], loss(best, 0 * precision)[0]
