"""Features as trees read them: float32, with one contiguous row of all cases per feature."""

import numpy as np

from tsclab.models.trees.step import step

FLOAT32_MAX = float(np.finfo(np.float32).max)
TOLERANCE = np.float32(1e-7)  # values this close are never split, as in scikit-learn
SPARE_BITS = np.uint32(2**29 - 1)  # what a float32 leaves empty in a float64


def as_columns(features: np.ndarray) -> np.ndarray:
    """Turn (n_cases, n_features) into columns, clipped to the range of float32."""
    columns = np.empty(features.shape[::-1], np.float32)
    return np.clip(features.T, -FLOAT32_MAX, FLOAT32_MAX, out=columns)


def sort_columns(columns: np.ndarray) -> np.ndarray:
    """Each column's cases by rising value, as uint32.

    Each value carries its case in its spare bits, since sorting is much faster than `argsort`.
    """
    keys = columns.astype(np.float64)
    bits = keys.view(np.uint64)
    bits |= np.arange(columns.shape[1], dtype=np.uint64)
    keys.sort(axis=1)
    order = bits.astype(np.uint32)
    order &= SPARE_BITS
    return order


@step
def are_apart(low: np.float32, high: np.float32) -> np.bool_:
    """Whether a threshold may fall between two values."""
    return high > low + TOLERANCE
