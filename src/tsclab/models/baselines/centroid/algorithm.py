"""The nearest class mean, after empirical Bayes has denoised the means' Fourier coefficients.

Where classes are fixed waves in stationary noise, the best rule is linear, and what holds a nearest
mean back is the noise in the means. At each frequency, the class means are taken to scatter around
a common value with an unknown variance, the spread, which is zero where the classes do not differ.
The distribution of the spread is learnt from all frequencies together, so there is no threshold.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import polygamma, softmax

from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.prediction import Prediction

VARIANCE_FLOOR = 1e-12
"""Stands in for the noise of noise-free data, on values scaled to at most 1."""
EM_STEPS = 20


@dataclass(frozen=True)
class LinearRule:
    """Log posteriors, up to a constant, as a linear function of a series' coefficients."""

    origin: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray

    def probabilities(self, spectra: np.ndarray) -> np.ndarray:
        return softmax(_as_real(spectra - self.origin) @ self.weights + self.intercepts, axis=1)


class CentroidAlgorithm(Algorithm[np.ndarray, LinearRule]):
    """Spectra are complex, (n_cases, n_channels, n_frequencies)."""

    def draw(self, clock: Clock) -> None:
        # A coefficient has two real parts, but only one at frequency zero and at Nyquist's.
        frequencies = np.arange(self.n_timepoints // 2 + 1)
        self.n_parts = np.where(2 * frequencies % self.n_timepoints == 0, 1, 2)

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        with clock.charge():
            return np.fft.rfft(X) * np.sqrt(self.n_parts)  # White noise is equal in every part.

    def fit(
        self, prepared: np.ndarray, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> LinearRule:
        with clock.charge():
            origin = prepared[rows[0]].copy()  # What never varies becomes exactly zero.
            spectra = prepared[rows] - origin
            extent = np.abs(spectra).max(axis=(0, 2))[:, None]
            scale = 1 / np.where(extent > 0, extent, np.inf)
            spectra *= scale

            sizes = np.bincount(y)
            means = np.array([spectra[y == label].mean(axis=0) for label in range(len(sizes))])
            spectra -= means[y]
            degrees = max(len(y) - len(sizes), 1)
            sd = _noise_sd(spectra, degrees, self.n_parts)

            centroids = _shrink(means / sd, sizes, self.n_parts)
            weights, intercepts = _discriminant(
                _as_real(centroids), _as_real(spectra / sd), degrees
            )
            weights *= np.repeat(scale / sd, 2)[:, None]
            return LinearRule(origin, weights, intercepts + np.log(sizes))

    def predict(
        self, fitted: LinearRule, prepared: np.ndarray, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        with clock.charge():
            prediction = Prediction.from_probabilities(fitted.probabilities(prepared[rows]))
        return [prediction] * len(self.settings)


def _as_real(spectra: np.ndarray) -> np.ndarray:
    """A row per case, with real and imaginary parts interleaved."""
    return spectra.reshape(len(spectra), -1).view(np.float64)


def _noise_sd(residuals: np.ndarray, degrees: int, n_parts: np.ndarray) -> np.ndarray:
    """The noise per channel and frequency, pooled in a channel as far as it differs by chance."""
    variances = (np.abs(residuals) ** 2).sum(axis=0) / (degrees * n_parts)
    logs = np.log(np.maximum(variances, VARIANCE_FLOOR))
    by_chance = polygamma(1, degrees * n_parts / 2).mean()
    pooling = by_chance / np.maximum(logs.var(axis=1, keepdims=True), by_chance)
    return np.exp((logs + pooling * (logs.mean(axis=1, keepdims=True) - logs)) / 2)


def _shrink(means: np.ndarray, sizes: np.ndarray, n_parts: np.ndarray) -> np.ndarray:
    """The posterior class means, from observed ones in units of the noise.

    Small classes have noisier means, and are shrunk more.
    """
    observed = means.reshape(len(sizes), -1)
    smallest = 2 / sizes.mean()  # A spread below this cannot be told from none.
    n_doublings = np.log2(max(4 * observed.var(axis=0).max() / smallest, 4))
    spreads = np.append(0, smallest * 2 ** np.arange(np.ceil(n_doublings) + 1))[:, None]

    precisions = 1 / (spreads + 1 / sizes)
    total = precisions.sum(axis=1, keepdims=True)
    common = precisions @ observed / total
    misfit = precisions @ np.abs(observed) ** 2 - total * np.abs(common) ** 2
    log_determinant = np.log(precisions).sum(axis=1, keepdims=True) - np.log(total)
    log_likelihood = (log_determinant * np.tile(n_parts, means.shape[1]) - misfit) / 2

    posterior = _weigh_spreads(log_likelihood.reshape(-1, *means.shape[1:])).reshape(common.shape)
    kept = (spreads * precisions).T
    return (kept @ posterior * observed + (1 - kept) @ (posterior * common)).reshape(means.shape)


def _weigh_spreads(log_likelihood: np.ndarray) -> np.ndarray:
    """The posterior over (spread, channel, frequency), under a prior that EM fits.

    Each band of two octaves in each channel has its own prior, so that a weak difference counts
    for more among frequencies where the classes differ. One frequency's worth of the overall
    prior steadies the narrow bands.
    """
    bands = np.log2(1 + np.arange(log_likelihood.shape[2])).astype(int) // 2
    starts = np.unique(bands, return_index=True)[1]
    posterior = likelihood = softmax(log_likelihood, axis=0)
    for _ in range(EM_STEPS):
        prior = np.add.reduceat(posterior, starts, axis=2)
        prior += posterior.mean(axis=(1, 2), keepdims=True)
        posterior = likelihood * prior[..., bands]
        posterior /= posterior.sum(axis=0)
    return posterior


def _discriminant(
    centroids: np.ndarray, residuals: np.ndarray, degrees: int
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and intercepts of Fisher's rule in the space that the centroids span.

    Noise that is correlated across coefficients would make plain distances overconfident. In
    these few dimensions its covariance can be measured.
    """
    from sklearn.covariance import oas  # which a saved model need not wait for

    basis = np.linalg.svd(centroids[1:] - centroids[0], full_matrices=False)[2].T
    covariance = oas(residuals @ basis, assume_centered=True)[0] * len(residuals) / degrees
    covariance += VARIANCE_FLOOR * np.eye(len(covariance))
    points = centroids @ basis
    directions = np.linalg.solve(covariance, points.T)
    return basis @ directions, -(points.T * directions).sum(axis=0) / 2
