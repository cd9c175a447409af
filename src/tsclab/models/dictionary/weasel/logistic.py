"""One-vs-rest logistic regression with an L2 penalty, C = 1 and a penalised intercept.

The weights are a combination of the training cases, w = X.T @ a, so Newton's method can work on
`a` and needs the features only through their Gram matrix K. For labels s of +1 and -1, and scores
f = K @ a, it minimises a @ f / 2 + sum(log(1 + exp(-s * f))). Arrays have a row per problem.
"""

import numpy as np
from scipy.special import expit, log_expit, softmax

from tsclab.models.dictionary.weasel.gram import DenseGram, SparseGram
from tsclab.models.kernels import kernel

TOLERANCE = 1e-6
"""A problem is solved once a step lowers its objective by less than this share."""

LEAST_CURVATURE = 1e-16


def fit_logistic(gram: DenseGram | SparseGram, y: np.ndarray) -> np.ndarray:
    """The (n_cases, n_problems) combinations. Two classes make one problem, for class 1."""
    classes = np.arange(y.max() + 1) if y.max() > 1 else np.array([1])
    signs = np.where(y == classes[:, None], 1.0, -1.0)
    combinations, scores = np.zeros((2, *signs.shape))
    objectives = np.full(len(signs), len(y) * np.log(2))
    rows = np.arange(len(signs))
    while len(rows):
        s, a, f = signs[rows], combinations[rows], scores[rows]
        errors = expit(-s * f)
        roots = np.sqrt(np.maximum(errors * (1 - errors), LEAST_CURVATURE))
        steps, images = gram.solve(roots, (s * errors - a) / roots)
        lengths = _step_lengths(s * f, s * images, np.vecdot(a, images), np.vecdot(steps, images))
        combinations[rows] = a = a + lengths[:, None] * steps
        scores[rows] = f = f + lengths[:, None] * images
        before = objectives[rows]
        objectives[rows] = np.vecdot(a, f) / 2 - log_expit(s * f).sum(axis=1)
        rows = rows[objectives[rows] < (1 - TOLERANCE) * before]
    return np.ascontiguousarray(combinations.T)


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Each class's probability against the rest, scaled so that a case's add up to 1."""
    if scores.shape[1] == 1:
        scores = np.hstack([-scores, scores])
    return softmax(log_expit(scores), axis=1)


@kernel
def _step_lengths(
    margins: np.ndarray, changes: np.ndarray, slopes: np.ndarray, curvatures: np.ndarray
) -> np.ndarray:
    """Where the objective is least along each step, by Newton's method inside a bracket.

    `slopes` and `curvatures` are those of the penalty. Raw counts make the margins large, and
    steps of length 1 would raise them by only about 1 at a time.
    """
    lengths = np.empty(len(margins))
    for row in range(len(margins)):
        length, low, high = 1.0, 0.0, 64.0
        for _ in range(30):
            slope, curvature = slopes[row] + length * curvatures[row], curvatures[row]
            for case in range(margins.shape[1]):
                change = changes[row, case]
                error = 1.0 / (1.0 + np.exp(margins[row, case] + length * change))
                slope -= error * change
                curvature += error * (1.0 - error) * change * change
            if abs(slope) <= 1e-3 * length * curvature:
                break
            low, high = (length, high) if slope < 0 else (low, length)
            length -= slope / curvature
            if not low < length < high:
                length = (low + high) / 2
        lengths[row] = length
    return lengths
