"""The ridge regression for many cases, in time and memory that are linear in their number.

The cases are dealt into blocks. Each block in turn solves its own equations exactly, with the
others' parts of the weights held fixed: block Gauss-Seidel on the dual, which converges to the
exact ridge. The weights lean towards the latest block, so the result is their mean over the later
passes.
"""

from typing import NamedTuple

import numpy as np

from tsclab.models.kernels import thread_map
from tsclab.models.ridge.exact import BLOCK, Solution, gram_matrix, regularised_inverse
from tsclab.models.ridge.features import Features, blocks

CASES_PER_BLOCK = 512
PASSES = 3
MOST_KEPT_CASES = 4096
"""With more cases, the features of all blocks but the first are computed again in each pass."""


class FirstBlock(NamedTuple):
    """The scaled features of the first rows, and their products, which are already at hand."""

    table: np.ndarray
    gram: np.ndarray


def solve_in_blocks(
    scaled: Features,
    rows: np.ndarray,
    targets: np.ndarray,
    first: FirstBlock,
    penalty: float,
    n_threads: int,
) -> Solution:
    """Regress on centred features. `rows` must be in random order.

    A case's held-out score is from the mean weights of the first pass, as far as its own block and
    without the case itself. So it comes from half the cases on average, and is a little worse than
    a new case's.
    """
    base_rates = targets.mean(axis=0)
    centred = targets - base_rates
    head, rest = np.split(np.arange(len(rows)), [len(first.table)])
    parts = [head, *np.array_split(rest, -(-len(rest) // CASES_PER_BLOCK))]
    kept = {0: first.table}

    def read(number: int) -> np.ndarray:
        table = kept[number] if number in kept else scaled.table(rows[parts[number]], n_threads)
        if len(rows) <= MOST_KEPT_CASES:
            kept[number] = table
        return table

    solvers: list[_Block] = []
    weights = np.zeros((scaled.n_columns, targets.shape[1]))
    total, held_out = np.zeros(weights.shape), np.empty(targets.shape)
    for number, part in enumerate(parts):
        table = read(number)
        gram = _gram(table, n_threads) if number else first.gram
        solvers.append(block := _Block(gram, centred[part], penalty, n_threads))
        earlier = _predict(table, total, n_threads)
        weights += block.solve(table, weights)
        held_out[part] = (earlier + block.held_out()) / (number + 1)
        total += weights
    total[:] = 0
    for _ in range(PASSES - 1):
        for number, block in enumerate(solvers):
            weights += block.solve(read(number), weights)
            total += weights
    mean = total / ((PASSES - 1) * len(parts))
    return Solution(mean, base_rates, penalty, base_rates + held_out)


class _Block:
    """Some cases' equations: (XX' + penalty I) duals = what the other cases leave of targets."""

    def __init__(
        self, gram: np.ndarray, targets: np.ndarray, penalty: float, n_threads: int
    ) -> None:
        self.inverse, self.penalty = regularised_inverse(gram, penalty, np.float32)
        self.targets, self.duals, self.n_threads = targets, np.zeros(targets.shape), n_threads

    def solve(self, table: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Meet this block's equations, and return the change of the weights that it takes."""
        misfit = self.targets - _predict(table, weights, self.n_threads) - self.penalty * self.duals
        change = self.inverse @ misfit
        self.duals += change
        single, parts = change.astype(np.float32), blocks(table.shape[1], BLOCK)
        return np.vstack(thread_map(lambda part: table[:, part].T @ single, parts, self.n_threads))

    def held_out(self) -> np.ndarray:
        """After the first `solve`, what each case would have got had it been left out."""
        return self.targets - self.duals / self.inverse.diagonal()[:, None]


def _gram(table: np.ndarray, n_threads: int) -> np.ndarray:
    return gram_matrix(lambda columns: table[:, columns], table.shape, n_threads)


def _predict(table: np.ndarray, weights: np.ndarray, n_threads: int) -> np.ndarray:
    single, parts = weights.astype(np.float32), blocks(table.shape[1], BLOCK)
    return np.sum(thread_map(lambda part: table[:, part] @ single[part], parts, n_threads), axis=0)
