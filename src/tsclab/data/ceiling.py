"""The Bayes ceiling: the accuracy of the classifier that knows each class's likelihood.

Cases are simulated from a fixed seed, and each gets its exact posterior. The mean of the largest
posterior is the Bayes accuracy, with less variance than a count of right answers; the mean entropy
of the posterior is the label's entropy given the series.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from tsclab.data.corruptions.base import Observation
from tsclab.data.corruptions.missing import draw_gaps
from tsclab.data.generators.base import Generator, Layout, signal_moments
from tsclab.data.generators.processes import Autoregressive
from tsclab.data.noise import whiten
from tsclab.hashing import seeded

STANDARD_ERROR = 0.001
"""Simulation stops once the accuracy is this precise."""
FEWEST_CASES = 8192
MOST_VALUES = 20_000_000
"""Values in all signals together. Past this or either limit below, there is no ceiling."""
MOST_PRODUCTS = 4_000_000
"""Multiplications per simulated case, under Gaussian noise."""
MOST_DENSITIES = 100_000
"""Densities evaluated per simulated case, under other noise or with gaps."""


class Experiment(NamedTuple):
    """A way to simulate cases, and the `width` of its arrays, which sets the batch size.

    `run` takes a class code per case, and returns each case's log likelihood under every signal,
    shaped (cases, classes, variants), less any constant per case.
    """

    run: Callable[[np.ndarray, np.random.Generator], np.ndarray]
    width: int


class Bayes(NamedTuple):
    """The best possible accuracy, and the label's entropy given the series, in bits."""

    accuracy: float
    entropy: float


def bayes(generator: Generator, layout: Layout, seen: Observation) -> Bayes | None:
    """What the best classifier reaches on the test cases, or None where that is not derived."""
    white = generator.noise_type != "autoregressive" and not generator.drift
    if layout and white and seen.length == generator.length and not seen.missing:
        layout = generator.layout(seeded("any"))  # all layouts are equally hard: solve one
    return _solve(generator, layout, seen) if seen.known else None


def added_variance(generator: Generator, seen: Observation) -> float:
    """The variance that `added_noise` puts on a channel that carries the signal."""
    if not seen.added_noise:
        return 0.0
    own = signal_moments(generator).pooled + generator.noise_model.sd**2 + generator.trend.var()
    return float(seen.added_noise**2 * own)


@lru_cache(maxsize=4096)
def _solve(generator: Generator, layout: Layout, seen: Observation) -> Bayes | None:
    priors = np.array(generator.class_counts) / sum(generator.class_counts)
    if generator.n_informative == 0:
        return Bayes(float(priors.max()), float(-priors @ np.log2(priors)))
    experiment = _experiment(generator, layout, seen)
    return _simulate(experiment, priors) if experiment else None


def _experiment(generator: Generator, layout: Layout, seen: Observation) -> Experiment | None:
    """The way to simulate this problem, if there is one."""
    kind, length = generator.noise_type, seen.length
    added = added_variance(generator, seen)
    if isinstance(generator, Autoregressive):
        small = generator.classes * generator.length <= MOST_DENSITIES
        if kind != "normal" or seen.missing or generator.drift or not small:
            return None
        # The informative channels hold one process, so their mean says all that they do.
        variance = (generator.noise_model.sd**2 + added) / generator.n_informative
        return _processes(generator, length, variance)
    if generator.n_variants is None:
        return None

    n_classes = len(generator.labels)
    n_signals = n_classes * generator.n_variants
    if n_signals * generator.length > MOST_VALUES:
        return None
    gaussian = kind in ("normal", "autoregressive") and not seen.missing
    white = kind != "autoregressive" and not generator.drift and (kind == "normal" or not added)
    if gaussian and n_signals * min(n_signals, length) <= MOST_PRODUCTS:
        method = _projected
    elif white and n_signals * length * generator.n_informative <= MOST_DENSITIES:
        method = _pointwise
    else:
        return None
    signals = np.stack([generator.variants(code, layout) for code in range(n_classes)])[
        ..., :length
    ]
    return method(signals - signals.mean(axis=(0, 1)), generator, seen)


def _noise_sd(signals: np.ndarray, generator: Generator) -> float:
    """The noise level, kept just above 0 so that noise-free data needs no method of its own."""
    return max(generator.noise_model.sd, 1e-4 * float(np.abs(signals).max())) or 1.0


def _projected(signals: np.ndarray, generator: Generator, seen: Observation) -> Experiment:
    """Gaussian noise. Once it is whitened, only the space that the signals span matters."""
    n_classes, n_variants, length = signals.shape
    variance, added = _noise_sd(signals, generator) ** 2, added_variance(generator, seen)
    coloured = variance if generator.noise_type == "autoregressive" else 0
    rows = np.vstack([signals.reshape(-1, length), generator.trend[:length]])
    rows = whiten(rows, generator.noise_correlation, coloured, variance - coloured + added)[0]
    rows, trend = rows[:-1], rows[-1]
    if size := trend @ trend:  # drift is further noise along one direction
        rows -= np.outer(rows @ trend, trend) * (1 - 1 / sqrt(1 + size)) / size
    points = _coordinates(rows) * sqrt(generator.n_informative)
    halves = (points**2).sum(axis=1) / 2

    def run(codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        truth = points[codes * n_variants + rng.integers(n_variants, size=len(codes))]
        noisy = truth + rng.standard_normal(truth.shape)
        return (noisy @ points.T - halves).reshape(-1, n_classes, n_variants)

    return Experiment(run, len(points))


def _coordinates(rows: np.ndarray) -> np.ndarray:
    """`rows` in as few dimensions as keep their inner products."""
    tall = len(rows) > rows.shape[1]
    spread, axes = np.linalg.eigh(rows.T @ rows if tall else rows @ rows.T)
    kept = spread > 1e-13 * spread[-1]
    return rows @ axes[:, kept] if tall else axes[:, kept] * np.sqrt(spread[kept])


def _pointwise(signals: np.ndarray, generator: Generator, seen: Observation) -> Experiment:
    """White noise of any density, or gaps: the likelihood is a sum over the values seen."""
    n_classes, n_variants, length = signals.shape
    sd = sqrt(_noise_sd(signals, generator) ** 2 + added_variance(generator, seen))
    noise = replace(generator.noise_model, sd=sd)
    scaled = (signals / noise.scale).astype(np.float32)

    def run(codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        shape = len(codes), generator.n_informative, length
        errors = (noise.draw(rng, shape) / noise.scale).astype(np.float32)
        kept = ~draw_gaps(shape, seen.missing, seen.missing_block, rng) if seen.missing else True
        truth = scaled[codes, rng.integers(n_variants, size=len(codes)), None]
        sums = [
            (noise.log_density(truth - signal + errors) * kept).sum(axis=(1, 2))
            for signal in scaled.reshape(-1, length)
        ]
        return np.stack(sums, axis=1, dtype=float).reshape(-1, n_classes, n_variants)

    return Experiment(run, max(generator.n_informative * length, n_classes * n_variants))


def _processes(generator: Autoregressive, length: int, white_variance: float) -> Experiment:
    """AR(1) processes in white Gaussian noise: each class's Kalman filter gives its likelihood."""

    def run(codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        series = sqrt(white_variance) * rng.standard_normal((len(codes), length))
        for code in np.unique(codes):
            rows = np.flatnonzero(codes == code)
            series[rows] += generator.signal(code, len(rows), (), rng)[:, :length]
        filtered = (whiten(series, c, 1, white_variance) for c in generator.coefficients)
        sums = [-((white**2).sum(axis=1) + log_det) / 2 for white, log_det in filtered]
        return np.stack(sums, axis=1)[:, :, None]

    return Experiment(run, generator.length // 8 + 1)  # the filter steps in Python: batch widely


def _simulate(experiment: Experiment, priors: np.ndarray) -> Bayes:
    rng = seeded("ceiling")
    batch = int(np.clip(2**18 // experiment.width, 64, FEWEST_CASES))
    n, sums = 0, np.zeros(3)
    while n < FEWEST_CASES or sums[1] / n - (sums[0] / n) ** 2 > n * STANDARD_ERROR**2:
        codes = np.searchsorted(np.cumsum(priors)[:-1], (np.arange(batch) + rng.random()) / batch)
        log_likelihood = experiment.run(codes, rng)
        log_likelihood -= log_likelihood.max(axis=(1, 2), keepdims=True)
        posterior = np.exp(np.maximum(log_likelihood, -100)).sum(axis=2) * priors
        posterior /= posterior.sum(axis=1, keepdims=True)
        best = posterior.max(axis=1)
        sums += best.sum(), best @ best, -(posterior * np.log(posterior)).sum() / log(2)
        n += batch
    return Bayes(round(max(sums[0] / n, priors.max()).item(), 6), round(sums[2].item() / n, 6))
