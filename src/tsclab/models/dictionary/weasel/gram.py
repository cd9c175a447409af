"""The Gram matrix K of the cases' word counts, held whole or applied through the sparse bags.

Both forms include the intercept's column of ones. Both solve (I + R K R) z = b for a diagonal R,
which is the one costly step of the logistic regression, and return R z and K R z.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve, eigh
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dposv

from tsclab.models.dictionary.weasel.bags import Bag
from tsclab.models.kernels import kernel, thread_map

FREQUENT = 1 / 8
"""A term in this share of the cases is quicker to multiply as a dense column."""

SKETCH_RANK = 128
"""The preconditioner's rank. Its probes are fixed: it alters the solver's path, not its goal."""

STEP_ERROR = 0.2
"""Conjugate gradients stop when the step's error is at most this share of its size."""

MANY_CASES, MOST_PASSES = 10_000, 48
"""Convergence takes more passes as cases grow. Past this many, time is kept linear by a budget."""


def suits_dense(n_cases: int, n_entries: float) -> bool:
    """Whether K is small, and factorising it is quicker than passes over the bags' entries."""
    return n_cases <= 2000 and n_cases**3 <= 400 * (n_entries + 50_000)


def lower_gram(bags: Iterable[Bag], n_cases: int) -> np.ndarray:
    """The lower triangle of the sum of counts @ counts.T. Whole numbers, so exact in any order."""
    gram = np.zeros((n_cases, n_cases))
    for bag in bags:
        frequent = _add_rare_terms(*bag.widened(), gram)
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
        start, end = starts[term], starts[term + 1]
        if end - start >= least:
            n_frequent -= 1
            for entry in range(start, end):
                frequent[n_frequent, cases[entry]] = counts[entry]
        else:
            for entry in range(start, end):
                case, count = cases[entry], float(counts[entry])
                for other in range(start, entry + np.uint64(1)):
                    gram[case, cases[other]] += count * counts[other]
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

    def __init__(self, bags: Sequence[Bag], n_cases: int, n_threads: int) -> None:
        self.bags = bags
        self.n_threads = n_threads
        self.passes_left = MOST_PASSES if n_cases > MANY_CASES else np.inf
        self.sketch = self._sketch(n_cases)
        diagonal = 1.0 + sum(np.bincount(bag.cases, bag.counts**2.0, n_cases) for bag in bags)
        self.rest = np.maximum(diagonal - (self.sketch**2).sum(axis=1), 0.0)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """The product of each row of `vectors` with K."""
        n_vectors, n_cases = vectors.shape
        padded = np.vstack([vectors, np.zeros((-n_vectors % 4, n_cases))])
        fours = np.ascontiguousarray(padded.reshape(-1, 4, n_cases).swapaxes(1, 2))
        product = np.zeros_like(fours)
        for first in range(0, len(self.bags), 4 * self.n_threads):
            for part in thread_map(
                lambda bag: _there_and_back(*bag, fours),
                self.bags[first : first + 4 * self.n_threads],
                self.n_threads,
            ):
                product += part
        return product.swapaxes(1, 2).reshape(-1, n_cases)[:n_vectors] + vectors.sum(1)[:, None]

    def solve(self, roots: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """R z and K R z, for each row of `roots`, the diagonal of R, and of `targets`, b.

        The systems advance together, to share each pass over the bags. The norm of a residual
        bounds the error of the Newton step in the norm of the Hessian. Once the passes are spent,
        the steps are zero, which ends Newton's method.
        """
        preconditioners = [_Preconditioner(self.sketch, self.rest, root) for root in roots]
        steps, images, directions = np.zeros((3, *targets.shape))
        residuals, previous = targets.copy(), np.ones(len(targets))
        for _ in range(targets.shape[1]):
            sizes = np.vecdot(steps, images) + np.vecdot(roots * images, roots * images)
            (rows,) = np.nonzero(np.vecdot(residuals, residuals) > STEP_ERROR**2 * sizes)
            if len(rows) == 0 or self.passes_left == 0:
                break
            self.passes_left -= 1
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
        images = np.vstack([self.times(batch) for batch in np.split(probes, SKETCH_RANK // 16)])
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


@kernel
def _there_and_back(
    starts: np.ndarray, cases: np.ndarray, counts: np.ndarray, fours: np.ndarray
) -> np.ndarray:
    """counts @ (counts.T @ V) for each (n_cases, 4) matrix V in `fours`.

    A term's four weights live in registers only. A case's values and its products share a cache
    line, since with many cases the time goes to fetching them. For the same reason, the bag is
    not widened.
    """
    n_cases = fours.shape[1]
    products, room = np.empty_like(fours), np.empty(8 * (n_cases + 1))
    both = room[-np.int64(room.ctypes.data) % 64 // 8 :][: 8 * n_cases].reshape(n_cases, 8)
    for index in range(len(fours)):
        for case in range(n_cases):
            for k in range(4):
                both[case, k], both[case, 4 + k] = fours[index, case, k], 0.0
        for term in range(len(starts) - 1):
            a = b = c = d = 0.0
            for entry in range(starts[term], starts[term + 1]):
                case, count = cases[entry], float(counts[entry])
                a += count * both[case, 0]
                b += count * both[case, 1]
                c += count * both[case, 2]
                d += count * both[case, 3]
            for entry in range(starts[term], starts[term + 1]):
                case, count = cases[entry], float(counts[entry])
                both[case, 4] += count * a
                both[case, 5] += count * b
                both[case, 6] += count * c
                both[case, 7] += count * d
        for case in range(n_cases):
            for k in range(4):
                products[index, case, k] = both[case, 4 + k]
    return products
