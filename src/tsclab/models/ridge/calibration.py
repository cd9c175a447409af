"""Probabilities from a ridge's scores, learnt from the scores of cases that it was fitted without.

This is Platt's method ("Probabilistic outputs for support vector machines", 1999) for any number
of classes, held to the order of the scores at the top.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax, softmax

LEAST_SLOPE = 0.01
"""Even scores that say nothing keep this much weight, so that they still order the cases."""
PULL_SD = 2.0
"""The prior SD of the weight of the class shares, which nearly equal shares cannot settle."""


class Calibration(NamedTuple):
    """The softmax of `slope * scores + offsets`.

    The offsets are a multiple of the classes' log shares. A ridge shrinks a rare class's scores
    towards -1, so without them its cases would look too unlikely, or all others too likely.
    """

    slope: float
    offsets: np.ndarray

    @classmethod
    def learn(cls, scores: np.ndarray, y: np.ndarray) -> Self:
        """By maximum likelihood, from held-out scores and the true classes.

        Each label is doubted by Laplace's rule of succession, so that n cases without an error
        give a confidence near (n + 1) / (n + 2), and not certainty.
        """
        from scipy.optimize import minimize  # which a saved model need not wait for

        n, n_classes = scores.shape
        doubt = 1 / (n + 2)
        truth = np.where(y[:, None] == np.arange(n_classes), 1 - doubt, doubt / (n_classes - 1))
        log_shares = np.log(np.bincount(y, minlength=n_classes).clip(1) / n)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            slope, pull = weights
            logs = log_softmax(slope * scores + pull * log_shares, axis=1)
            excess = np.exp(logs) - truth
            gradient = np.vdot(excess, scores), excess.sum(axis=0) @ log_shares + pull / PULL_SD**2
            return (pull / PULL_SD) ** 2 / 2 - np.vdot(truth, logs), np.array(gradient)

        bounds = [(LEAST_SLOPE, None), (None, None)]
        slope, pull = minimize(loss, [2.0, 0.0], jac=True, bounds=bounds, tol=1e-12).x
        return cls(float(slope), pull * log_shares)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """The probabilities. A class that would overtake the top score stays just behind it."""
        top = scores.argmax(axis=1)[:, None]
        behind = np.take_along_axis(scores, top, axis=1) - scores
        gaps = self.slope * behind + self.offsets[top] - self.offsets
        return softmax(-np.maximum(gaps, LEAST_SLOPE * behind), axis=1)
