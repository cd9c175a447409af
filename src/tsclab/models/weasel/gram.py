"""The Gram matrix K of the cases' word counts, held whole or applied through the sparse bags.

Both forms include the intercept's column of ones. Both solve (I + R K R) z = b for a diagonal R,
which is the one costly step of the logistic regression, and return R z and K R z.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve, eigh
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dposv
from scipy.sparse import csr_array

from tsclab.models.kernels import kernel, thread_map

MOST_DENSE_CASES = 2000
"""Up to here, the whole matrix is small and its factorisation beats conjugate gradients."""

FREQUENT = 1 / 8
"""A term in this share of the cases is quicker to multiply as a dense column."""

SKETCH_RANK = 128
SKETCH_BATCH = 16
STEP_ERROR = 0.2
"""Conjugate gradients stop when the step's error is at most this share of its size."""


def lower_gram(bags: Iterable[csr_array], n_cases: int) -> np.ndarray:
    """The lower triangle of the sum of bag @ bag.T. Whole numbers, so exact in any order."""
    gram = np.zeros((n_cases, n_cases))
    for bag in bags:
        by_term = bag.tocsc()
        frequent = _add_rare_terms(
            by_term.indptr, by_term.indices, by_term.data.astype(np.float64), gram
        )
        if len(frequent):
            dsyrk(1.0, frequent.T, beta=1.0, c=gram.T, overwrite_c=True)
    return gram


@kernel
def _add_rare_terms(
    starts: np.ndarray, cases: np.ndarray, counts: np.ndarray, gram: np.ndarray
) -> np.ndarray:
    """Add the products of the rare terms to `gram`, and return the others as dense rows."""
    least, n_frequent = FREQUENT * len(gram), 0
    for term in range(len(starts) - 1):
        n_frequent += starts[term + 1] - starts[term] >= least
    frequent = np.zeros((n_frequent, len(gram)))
    for term in range(len(starts) - 1):
        start, end = np.uint64(starts[term]), np.uint64(starts[term + 1])
        if end - start >= least:
            n_frequent -= 1
            for entry in range(start, end):
                frequent[n_frequent, np.uint32(cases[entry])] = counts[entry]
        else:
            for entry in range(start, end):
                case, count = np.uint32(cases[entry]), counts[entry]
                for other in range(start, entry + np.uint64(1)):
                    gram[case, np.uint32(cases[other])] += count * counts[other]
    return frequent


class DenseGram:
    """K held whole, from its `lower` triangle. Systems are solved by Cholesky factorisation."""

    def __init__(self, lower: np.ndarray) -> None:
        self.matrix = lower + np.tril(lower, -1).T + 1.0

    def solve(self, roots: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """R z and K R z, for each row of `roots`, the diagonal of R, and of `targets`, b."""
        steps, system = np.empty_like(targets), np.empty_like(self.matrix)
        for step, root, target in zip(steps, roots, targets, strict=True):
            np.copyto(system, self.matrix)
            system.flat[:: len(system) + 1] += root**-2  # the same system, for R z
            step[:] = dposv(system.T, target / root, lower=True, overwrite_a=True)[1]
        return steps, steps @ self.matrix


class SparseGram:
    """K applied through the bags, in time and memory that grow with their entries.

    Systems are solved by conjugate gradients. A few directions of the frequent words dominate K,
    so the preconditioner is a low-rank Nyström sketch of it, plus what that leaves of its diagonal
    (Frangella, Tropp and Udell, "Randomized Nyström Preconditioning", 2023).
    """

    def __init__(self, bags: Sequence[csr_array], n_threads: int) -> None:
        self.bags = bags
        self.n_threads = n_threads
        self.sketch = self._sketch(bags[0].shape[0])
        diagonal = 1.0 + sum(_squared_norms(bag) for bag in bags)
        self.rest = np.maximum(diagonal - (self.sketch**2).sum(axis=1), 0.0)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """The product of each row of `vectors` with K."""
        columns = np.ascontiguousarray(vectors.T)

        def through(bag: csr_array) -> np.ndarray:
            wide = _as_floats(bag)
            return wide @ (wide.T @ columns)

        product = np.zeros_like(columns) + columns.sum(axis=0)
        for first in range(0, len(self.bags), 4 * self.n_threads):
            batch = self.bags[first : first + 4 * self.n_threads]
            for part in thread_map(through, batch, self.n_threads):
                product += part
        return product.T

    def solve(self, roots: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """R z and K R z, for each row of `roots`, the diagonal of R, and of `targets`, b.

        The systems advance together, to share each pass over the bags. The norm of a residual
        bounds the error of the Newton step in the norm of the Hessian.
        """
        preconditioners = [_Preconditioner(self.sketch, self.rest, root) for root in roots]
        steps, images, directions = np.zeros((3, *targets.shape))
        residuals, previous = targets.copy(), np.ones(len(targets))
        for _ in range(targets.shape[1]):
            sizes = np.vecdot(steps, images) + np.vecdot(roots * images, roots * images)
            (rows,) = np.nonzero(np.vecdot(residuals, residuals) > STEP_ERROR**2 * sizes)
            if len(rows) == 0:
                break
            guesses = np.array([preconditioners[row](residuals[row]) for row in rows])
            current = np.vecdot(guesses, residuals[rows])
            direction = guesses + (current / previous[rows])[:, None] * directions[rows]
            image = self.times(roots[rows] * direction)
            change = direction + roots[rows] * image
            length = (current / np.vecdot(direction, change))[:, None]
            steps[rows] += length * roots[rows] * direction
            images[rows] += length * image
            residuals[rows] -= length * change
            directions[rows], previous[rows] = direction, current
        return steps, images

    def _sketch(self, n_cases: int) -> np.ndarray:
        """An (n_cases, rank) matrix S with S @ S.T close to K, and nowhere above it."""
        probes = np.random.default_rng(0).standard_normal((SKETCH_RANK, n_cases))
        batches = np.split(probes, SKETCH_RANK // SKETCH_BATCH)
        images = np.concatenate([self.times(batch) for batch in batches])
        values, vectors = eigh(images @ probes.T)
        sound = values > 1e-12 * values[-1]
        return images.T @ (vectors[:, sound] / np.sqrt(values[sound]))


class _Preconditioner:
    """The inverse of I + R (S @ S.T + diag(rest)) R, by the Woodbury identity."""

    def __init__(self, sketch: np.ndarray, rest: np.ndarray, root: np.ndarray) -> None:
        self.sketch = sketch
        self.diagonal = 1.0 + root**2 * rest
        self.weights = root / self.diagonal
        scaled = sketch * (root / np.sqrt(self.diagonal))[:, None]
        self.core = cho_factor(np.eye(sketch.shape[1]) + scaled.T @ scaled)

    def __call__(self, residual: np.ndarray) -> np.ndarray:
        low_rank = self.sketch @ cho_solve(self.core, (self.weights * residual) @ self.sketch)
        return residual / self.diagonal - self.weights * low_rank


def _as_floats(bag: csr_array) -> csr_array:
    """Unlike `astype`, this neither sorts nor copies the indices."""
    return csr_array((bag.data.astype(np.float64), bag.indices, bag.indptr), bag.shape)


def _squared_norms(bag: csr_array) -> np.ndarray:
    squares = _as_floats(bag)
    squares.data **= 2
    return squares @ np.ones(bag.shape[1])
