"""Keys and seeds derived from names and values, never from a position in a list."""

import hashlib
import json

import numpy as np


def digest(*parts: object) -> str:
    """A short key for JSON-like values: the same in every process, whatever their keys' order."""
    text = json.dumps(parts, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def seeded(*parts: object) -> np.random.Generator:
    """A random stream that depends on `parts` alone."""
    return np.random.default_rng(int(digest(*parts), 16))
