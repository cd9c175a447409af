"""Features sorted once, so that no node of any tree has to compare values to sort them."""

from typing import NamedTuple

import numpy as np

FLOAT32_MAX = float(np.finfo(np.float32).max)


def as_columns(features: np.ndarray) -> np.ndarray:
    """Turn (n_cases, n_features) into C-ordered float32 (n_features, n_cases), clipped to fit."""
    return np.ascontiguousarray(np.clip(features.T, -FLOAT32_MAX, FLOAT32_MAX), dtype=np.float32)
