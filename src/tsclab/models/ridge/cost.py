"""What the ridge takes, in time and in memory."""

import numpy as np

from tsclab.models.base import Cost
from tsclab.models.ridge.classifier import SAMPLE, is_solved_exactly
from tsclab.models.ridge.exact import BLOCK
from tsclab.models.ridge.large import CASES_PER_BLOCK, MOST_KEPT_CASES, PASSES


def ridge_cost(
    n_cases: int,
    n_columns: int,
    n_classes: int,
    read_seconds: float,
    dtype: type = np.float32,
    exact_up_to: int = 0,
) -> Cost:
    """One setting's cost, given the seconds that the features of one case take."""
    n_exact = n_cases if is_solved_exactly(n_cases, n_columns, exact_up_to) else SAMPLE
    size, side, width = n_exact * n_columns, min(n_exact, n_columns), np.dtype(dtype).itemsize
    scoring = n_columns * (4.8e-10 + 2.6e-11 * n_classes) * width / 4
    products = 4.8e-12 * width * side if n_exact <= n_columns else 9.8e-11 * side
    seconds = 2.5e-3 + 4.4e-8 * n_columns + 9.4e-7 * n_cases * n_classes
    seconds += n_exact * (read_seconds + scoring) + size * (3e-9 + products)
    seconds += side**2 * (3.6e-8 + 1.4e-10 * side)
    peak = 4 * size + 48 * side * max(side, BLOCK) + 200 * n_columns + 2**23
    if n_later := n_cases - n_exact:
        is_kept = n_cases <= MOST_KEPT_CASES
        reading = (1 if is_kept else PASSES) * (read_seconds + 6.2e-10 * n_columns)
        seconds += n_later * (reading + CASES_PER_BLOCK * (2.5e-11 * n_columns + 3.8e-8))
        seconds += (2 * PASSES + 1) * n_cases * scoring
        n_held = max(n_later * is_kept + CASES_PER_BLOCK, SAMPLE)
        peak += 4 * n_held * n_columns + 8 * CASES_PER_BLOCK * n_cases
    return Cost(0.0, seconds, 0.0, peak, read_seconds + scoring)
