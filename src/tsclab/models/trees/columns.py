"""Features as trees read them: float32, with one contiguous row of all cases per feature."""

import numpy as np

from tsclab.models.kernels import inlined, kernel

FLOAT32_MAX = float(np.finfo(np.float32).max)
TOLERANCE = np.float32(1e-7)  # values this close are never split, as in scikit-learn


def as_columns(features: np.ndarray) -> np.ndarray:
    """Turn (n_cases, n_features) into columns, clipped to the range of float32."""
    columns = np.empty(features.shape[::-1], np.float32)
    return np.clip(features.T, -FLOAT32_MAX, FLOAT32_MAX, out=columns)


def sort_columns(columns: np.ndarray) -> np.ndarray:
    """Each column's cases by rising value, as uint32. Sorting keys is faster than `argsort`."""
    keys = _sort_keys(columns.view(np.int32))
    keys.sort(axis=1)
    return keys.astype(np.uint32)


@kernel
def _sort_keys(bits: np.ndarray) -> np.ndarray:
    """Integers that order as these float32 do, with the case in their lower half."""
    keys = np.empty(bits.shape, np.int64)
    for feature in range(bits.shape[0]):
        for case in range(bits.shape[1]):
            value = bits[feature, case]
            keys[feature, case] = (value ^ 0x7FFFFFFF if value < 0 else value) << 32 | case
    return keys


@inlined
def are_apart(low: np.float32, high: np.float32) -> np.bool_:
    """Whether a threshold may fall between two values."""
    return high > low + TOLERANCE
