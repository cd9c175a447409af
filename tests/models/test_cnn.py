"""The kernels against a plain float64 NumPy statement of the network and of Adam."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

from tsclab.errors import InputError
from tsclab.models import CNNClassifier
from tsclab.models.clock import Clock
from tsclab.models.networks.cnn import training
from tsclab.models.networks.cnn.network import Layout
from tsclab.models.networks.cnn.training import Training, infer

# Either side of the change of padding, and of a column count that just fills its vectors.
SHAPES = [(1, 9), (2, 24), (1, 47), (1, 53), (1, 59), (1, 60), (1, 149), (3, 150), (1, 400)]


def plain_logits(weights, X):
    padding = 3 if X.shape[2] < 60 else 0
    for filters, biases in (weights[:2], weights[2:4]):
        windows = sliding_window_view(np.pad(X, [(0, 0), (0, 0), (padding, padding)]), 7, axis=2)
        X = expit(np.einsum("nctk,fck->nft", windows, filters) + biases[:, None])
        X = sliding_window_view(X, 3, axis=2)[:, :, ::3].mean(axis=3)
    return np.einsum("nft,kft->nk", X, weights[4]) + weights[5]


def plain_loss(weights, X, y):
    outputs = expit(plain_logits(weights, X))
    return np.mean((outputs - np.eye(outputs.shape[1])[y]) ** 2)


class Problem:
    """Random series of three classes, and a network with random weights and biases."""

    def __init__(self, shape, n_cases=5):
        rng = np.random.default_rng(0)
        self.X, self.y = 3 * rng.normal(size=(n_cases, *shape)), np.arange(n_cases) % 3
        self.layout = Layout(*shape)
        self.network = self.layout.network(3)
        self.layout.initialise(self.network, rng)
        for layer in self.network[:3]:
            layer.biases[:] = rng.normal(size=len(layer.biases))

    def unflatten(self, flat):
        network = self.layout.network(3)
        network.parameters[:] = flat
        return [array.astype(float) for array in self.layout.weights(network)]

    def training(self, batch_size, rows=None):
        rows = np.arange(len(self.X)) if rows is None else rows
        folded, rng = self.layout.fold(self.X), np.random.default_rng(1)
        return Training(self.network, folded, rows, self.y[rows], batch_size, rng)

    def gradient(self, parameters, rows):
        """One step from rest leaves a tenth of the gradient as Adam's first moment."""
        self.network.parameters[:] = parameters
        run = self.training(len(rows), rows)
        run.run_until(1)
        return 10 * run.moments[0].astype(float)


@pytest.mark.parametrize("shape", SHAPES)
def test_logits_equal_the_plain_networks(shape):
    problem, logits = Problem(shape), np.empty((5, 3))
    infer(problem.network, problem.layout.fold(problem.X), np.arange(5), logits)
    expected = plain_logits(problem.unflatten(problem.network.parameters), problem.X)
    assert_allclose(logits, expected, atol=5e-6)


@pytest.mark.parametrize("shape", SHAPES)
def test_gradients_equal_finite_differences(shape):
    problem, rng = Problem(shape), np.random.default_rng(2)
    weights = problem.unflatten(problem.network.parameters)
    gradients = problem.unflatten(problem.gradient(problem.network.parameters, np.arange(5)))
    for array, gradient in zip(weights, gradients, strict=True):
        for i in [0, array.size - 1, *rng.integers(array.size, size=20)]:
            losses = []
            for change in (1e-5, -2e-5, 1e-5):
                array.flat[i] += change
                losses.append(plain_loss(weights, problem.X, problem.y))
            expected = (losses[0] - losses[1]) / 2e-5
            assert gradient.flat[i] == pytest.approx(expected, abs=1e-4 * np.abs(gradient).max())


def test_training_is_adam_on_reshuffled_batches_with_a_short_last_one():
    problem, rng = Problem((1, 70), n_cases=11), np.random.default_rng(1)
    parameters = problem.network.parameters.astype(float)
    run = problem.training(batch_size=4)
    run.run_until(3)
    trained = problem.network.parameters.copy()

    mean = square = step = 0
    losses = np.zeros(3)
    for epoch in range(3):
        for rows in np.split(rng.permutation(11), [4, 8]):
            loss = plain_loss(problem.unflatten(parameters), problem.X[rows], problem.y[rows])
            losses[epoch] += loss * len(rows) / 11
            gradient, step = problem.gradient(parameters, rows), step + 1
            mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
            rate = 1e-3 * np.sqrt(1 - 0.999**step) / (1 - 0.9**step)
            parameters -= rate * mean / (np.sqrt(square) + 1e-7)
    assert_allclose(trained, parameters, atol=1e-5)
    assert run.best_loss == pytest.approx(losses.min(), rel=1e-5)


def test_the_weights_kept_are_those_of_the_best_epoch():
    problem = Problem((1, 400), n_cases=9)
    run, n_worse = problem.training(batch_size=1), 0
    for epoch in range(1, 30):
        best, best_loss = run.best.copy(), run.best_loss
        run.run_until(epoch)
        n_worse += run.best_loss == best_loss
        assert run.best_loss <= best_loss
        expected = problem.network.parameters if run.best_loss < best_loss else best
        assert_array_equal(run.best, expected)
    assert 0 < n_worse < 28


def test_a_grid_gives_what_each_setting_gives_alone(monkeypatch):
    problem = Problem((2, 30), n_cases=13)
    X, y, rows, clock = problem.X, problem.y, np.arange(13), Clock(4)
    grid = [CNNClassifier(*pair, random_state=4) for pair in [(9, 4), (2, 5), (3, 4), (9, 4)]]
    algorithm = CNNClassifier.algorithm(grid, (2, 30), seed=4, n_threads=2)
    prepared = algorithm.prepare(X, clock)
    predictions = algorithm.predict(algorithm.fit(prepared, rows, y, clock), prepared, rows, clock)
    monkeypatch.setattr(training, "POINTS_PER_CALL", 0)
    for setting, prediction in zip(grid, predictions, strict=True):
        assert_array_equal(prediction.scores, setting.fit(X, y).predict_proba(X))


def test_it_learns_waves_that_it_has_not_seen():
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(size=(90, 1, 120))
    X += np.sin(0.2 * np.arange(120) + 2 * y[:, None, None])
    model = CNNClassifier(n_epochs=200, random_state=0).fit(X[:45], y[:45])
    assert model.score(X[45:], y[45:]) > 0.95


@pytest.mark.parametrize("scale", [1e-23, 1e4, 1e30])
def test_extreme_values_leave_the_weights_and_moments_finite_and_normal(scale):
    problem = Problem((1, 70))
    problem.X *= scale
    run = problem.training(batch_size=2)
    run.run_until(500)
    assert np.isfinite(problem.network.parameters).all()
    assert np.abs(run.moments[run.moments != 0]).min() >= np.finfo(np.float32).smallest_normal


def test_values_that_could_overflow_are_refused():
    problem = Problem((1, 30))
    with pytest.raises(InputError, match="Rescale"):
        CNNClassifier(n_epochs=1, rescale=False).fit(problem.X * 1e39, problem.y)
