"""The ceiling against closed forms, and against Bayes classifiers written out with SciPy."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import integrate, linalg, special, stats

from tsclab.data.simulation import build_recipe

SMALL = {"length": 24, "frequency": 2, "cases": 60_000}


def build(generator="waves", **factors):
    """A recipe, with its corruptions and what it knows under them."""
    recipe, corruptions = build_recipe(generator, factors, 0)
    facts = recipe.facts(corruptions)
    ceiling = facts.pop("ceiling", np.nan)
    return SimpleNamespace(source=recipe, corruptions=corruptions, facts=facts, ceiling=ceiling)


def signals(recipe):
    return recipe.source.clean_examples()[0][:, 0]


def two_class_accuracy(distance, prior=0.5):
    shift = np.log(prior / (1 - prior)) / distance
    cdf = stats.norm.cdf
    return prior * cdf(distance / 2 + shift) + (1 - prior) * cdf(distance / 2 - shift)


def accuracy_of(recipe, log_likelihood):
    """How often the likeliest class is right on the recipe's own test cases."""
    data = recipe.corruptions.apply(recipe.source.draw(), 0)
    scores = [
        log_likelihood(data.X, k) + np.log(n) for k, n in enumerate(recipe.source.class_counts)
    ]
    return np.mean(np.array(recipe.source.clean_examples()[1])[np.argmax(scores, axis=0)] == data.y)


def ar_covariance(correlation, length):
    return linalg.toeplitz(correlation ** np.arange(length))


@pytest.mark.parametrize(
    ("classes", "expected"),
    [(2, [1, 0.989, 0.820]), (4, [0.996, 0.864, 0.530]), (6, [0.963, 0.744, 0.394])],
)
def test_ceilings_of_the_papers_datasets(classes, expected):
    found = [build(classes=classes, noise=noise).ceiling for noise in (10, 20, 50)]
    assert found == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("imbalance", [1, 3, 19])
@pytest.mark.parametrize("noise", [20, 50, 200])
@pytest.mark.parametrize("informative", [1, 3])
def test_two_classes_match_the_closed_form(imbalance, noise, informative):
    recipe = build(noise=noise, imbalance=imbalance, channels=4, informative_channels=informative)
    distance = np.linalg.norm(np.subtract(*signals(recipe))) * np.sqrt(informative) / noise
    expected = two_class_accuracy(distance, imbalance / (1 + imbalance))
    assert recipe.ceiling == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("generator", ["waves", "interval"])
def test_correlated_noise_and_drift_match_the_mahalanobis_distance(generator):
    factors = {"noise": 8, "noise_type": "autoregressive", "drift": 30, "length": 120}
    recipe = build(generator, **factors, length_fraction=0.5, added_noise=0.5, cases=4000)
    ramp = 30 * np.linspace(-0.5, 0.5, 120)[:60]
    added = 0.25 * recipe.source.draw().X.var() * np.eye(60)
    covariance = 64 * ar_covariance(0.8, 60) + np.outer(ramp, ramp) + added
    gap = np.subtract(*signals(recipe))[:60]
    expected = two_class_accuracy(np.sqrt(gap @ np.linalg.solve(covariance, gap)))
    assert recipe.ceiling == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("factors", "law"),
    [
        ({"noise_type": "laplace", "noise": 10}, stats.laplace(scale=10 / np.sqrt(2))),
        ({"noise_type": "student-t", "noise": 10}, stats.t(4, scale=10 / np.sqrt(2))),
        ({"noise_type": "uniform", "noise": 20}, stats.uniform(-20 * 3**0.5, 40 * 3**0.5)),
        ({"noise": 6, "missing": 0.5, "missing_block": 8}, stats.norm(scale=6)),
    ],
)
def test_other_noise_and_gaps_match_their_own_likelihood(factors, law):
    recipe = build(**SMALL, **factors, classes=3, imbalance=2, channels=2)
    waves = signals(recipe)
    found = accuracy_of(recipe, lambda X, k: np.nansum(law.logpdf(X - waves[k]), axis=(1, 2)))
    assert recipe.ceiling == pytest.approx(found, abs=0.007)


def test_random_phase_matches_noncoherent_detection():
    recipe = build(classes=["sin", "sin"], frequency=[3, 5], length=100, noise=8, phase_jitter=1)
    energy = 2**2 / 2 * 100
    assert recipe.ceiling == pytest.approx(1 - np.exp(-energy / (4 * 8**2)) / 2, abs=0.005)


@pytest.mark.parametrize(("jitter", "expected"), [(0.2, 1), (0.3, 11 / 12), (1, 0.5)])
def test_sine_and_cosine_are_confused_where_their_phases_overlap(jitter, expected):
    recipe = build(classes=["sin", "cos"], noise=0, length=50, phase_jitter=jitter)
    assert recipe.ceiling == pytest.approx(expected, abs=0.005)


def test_a_shapelets_place_is_summed_over():
    recipe = build("shapelet", length=16, shape_length=9, noise=2, cases=60_000)
    plain = build("shapelet", length=9, shape_length=9)
    placed = [[np.pad(shape, (i, 7 - i)) for i in range(8)] for shape in signals(plain)]
    found = accuracy_of(
        recipe, lambda X, k: special.logsumexp(-((X - placed[k]) ** 2).sum(axis=2) / 8, axis=1)
    )
    assert recipe.ceiling == pytest.approx(found, abs=0.007)


@pytest.mark.parametrize(("noise", "channels"), [(0, 1), (0.7, 1), (1.5, 2)])
def test_autoregressive_classes_match_their_gaussian_likelihood(noise, channels):
    sizes = {"length": 30, "channels": channels, "cases": 60_000}
    recipe = build("autoregressive", spacing=0.5, noise=noise, **sizes)
    white, copies = noise**2 * np.eye(30 * channels), np.ones((channels, channels))
    covariances = [np.kron(copies, ar_covariance(c, 30)) + white for c in (0.2, 0.7)]
    laws = [stats.multivariate_normal(cov=covariance) for covariance in covariances]
    found = accuracy_of(recipe, lambda X, k: laws[k].logpdf(X.reshape(len(X), -1)))
    assert recipe.ceiling == pytest.approx(found, abs=0.007)


@pytest.mark.parametrize(
    "factors", [{"amplitude": 0}, {"amplitude": 0, "noise": 0}, {"informative_channels": 0}]
)
def test_without_a_signal_the_ceiling_is_chance(factors):
    assert build(imbalance=3, **factors).ceiling == pytest.approx(0.75)


def test_what_touches_training_alone_leaves_the_ceiling():
    harder = build(noise=50, label_noise=0.3, train_fraction=0.1)
    assert harder.ceiling == build(noise=50).ceiling


@pytest.mark.parametrize(
    "factors",
    [
        {"warp": 0.1},
        {"frequency_jitter": 0.1},
        {"amplitude_jitter": 0.1},
        {"outliers": 0.1},
        {"noise_type": "laplace", "added_noise": 1},
        {"noise_type": "autoregressive", "missing": 0.1},
        {"generator": "dictionary"},
        {"generator": "cbf"},
    ],
)
def test_an_unknown_ceiling_is_not_guessed(factors):
    recipe = build(**factors)
    assert np.isnan(recipe.ceiling)
    assert np.isnan(recipe.facts["conditional_entropy"])


def test_conditional_entropy_and_signal_to_noise_match_their_definitions():
    recipe = build(classes=["sin", "cos"], noise=50)
    d = np.linalg.norm(np.subtract(*signals(recipe))) / 50
    ratio = stats.norm(d**2 / 2, d)  # the log likelihood ratio, given the first class
    bits = integrate.quad(lambda x: ratio.pdf(x) * np.logaddexp(0, -x) / np.log(2), -20, 20)[0]
    expected = {"signal_to_noise": 2 / 50**2, "conditional_entropy": bits}
    assert recipe.facts == pytest.approx(expected, rel=0.01)
