"""Mini-batch training with Adam (Kingma and Ba, ICLR 2015), with Keras's constants."""

import math

import numpy as np

from tsclab.models.kernels import inlined
from tsclab.models.networks.cnn.layers import NEGLIGIBLE, backward, flush, forward
from tsclab.models.networks.cnn.network import Network
from tsclab.models.simd import (
    LANES,
    aligned_zeros,
    broadcast,
    fma,
    load,
    load_rows,
    sqrt,
    store,
    total,
    vector_kernel,
    where_greater,
)

LEARNING_RATE, BETA_1, BETA_2, EPSILON = 1e-3, 0.9, 0.999, 1e-7
POINTS_PER_CALL = 2**24
"""Training returns to Python about this often, which lets it be interrupted."""


@vector_kernel
def infer(network: Network, X: np.ndarray, rows: np.ndarray, logits: np.ndarray) -> None:
    """Fill `logits` with a line for each of `rows` of the folded series `X`."""
    for i in range(len(rows)):
        forward(network, X[rows[i]])
        for k in range(logits.shape[1]):
            logits[i, k] = network.dense.logits[k]


@inlined
def _set_gradients(network: Network, X: np.ndarray, batch: np.ndarray) -> float:
    """Set the gradients of the batch's mean loss, and return its summed loss."""
    loss = 0.0
    for i in range(len(batch)):
        series, label = X[batch[i, 0]], batch[i, 1]
        forward(network, series)
        loss += backward(network, series, label, len(batch))
    for i in range(len(network.lane_gradients)):
        network.gradients[i] = total(load(network.lane_gradients, (i, 0)))
        store(network.lane_gradients, (i, 0), broadcast(0.0))
    return loss


@inlined
def _adam_step(network: Network, moments: np.ndarray, step: int) -> None:
    """Spend the gradients on update number `step`, counted from 1."""
    rate = LEARNING_RATE * math.sqrt(1 - BETA_2 ** float(step)) / (1 - BETA_1 ** float(step))
    for i in range(0, len(network.parameters), LANES):
        gradient = flush(load(network.gradients, (i,)))
        mean, square = load_rows(moments, (0, i), 2)
        mean = flush(fma(BETA_1, mean, (1 - BETA_1) * gradient))
        square = fma(BETA_2, square, (1 - BETA_2) * gradient * gradient)
        square = where_greater(square, NEGLIGIBLE**2, square, NEGLIGIBLE**2)
        store(moments, (0, i), (mean, square))
        change = rate * mean / (sqrt(square) + EPSILON)
        store(network.parameters, (i,), load(network.parameters, (i,)) - change)
        store(network.gradients, (i,), broadcast(0.0))


@vector_kernel
def _train(
    network: Network,
    X: np.ndarray,
    epochs: np.ndarray,
    batch_size: int,
    moments: np.ndarray,
    step: int,
    best: np.ndarray,
    best_loss: float,
) -> tuple[int, float]:
    """Run `epochs`, each a list of (row, label), and return the new `step` and `best_loss`."""
    for cases in epochs:
        loss = 0.0
        for start in range(0, len(cases), batch_size):
            loss += _set_gradients(network, X, cases[start : start + batch_size])
            step += 1
            _adam_step(network, moments, step)
        if loss / len(cases) < best_loss:
            best_loss = loss / len(cases)
            for i in range(len(best)):
                best[i] = network.parameters[i]
    return step, best_loss


class Training:
    """A run that can be continued, on `rows` of the folded series `X`.

    Attributes
    ----------
    best : ndarray
        The parameters at the end of the epoch whose batches had the lowest mean loss so far.
    best_loss : float
    """

    def __init__(
        self,
        network: Network,
        X: np.ndarray,
        rows: np.ndarray,
        y: np.ndarray,
        batch_size: int,
        rng: np.random.Generator,
    ) -> None:
        self.network, self.X, self.batch_size, self.rng = network, X, batch_size, rng
        self.cases = np.column_stack([rows, y]).astype(np.intp)
        self.moments = aligned_zeros(2, len(network.parameters))
        self.best, self.best_loss = network.parameters.copy(), math.inf
        self.epoch = self.step = 0

    def run_until(self, epoch: int) -> None:
        """Train until `epoch` epochs are done, shuffling the cases before each."""
        epochs_per_call = 1 + POINTS_PER_CALL // (len(self.cases) * self.X[0].size)
        while self.epoch < epoch:
            n_epochs = min(epochs_per_call, epoch - self.epoch)
            orders = np.tile(np.arange(len(self.cases)), (n_epochs, 1))
            epochs = self.cases[self.rng.permuted(orders, axis=1)]
            self.step, self.best_loss = _train(
                self.network,
                self.X,
                epochs,
                self.batch_size,
                self.moments,
                self.step,
                self.best,
                self.best_loss,
            )
            self.epoch += n_epochs
