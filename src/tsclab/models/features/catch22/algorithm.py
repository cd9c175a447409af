"""A random forest on 22 canonical features of each series.

Lubba, Sethi, Knaute, Schultz, Fulcher and Jones, "catch22: CAnonical Time-series
CHaracteristics", Data Mining and Knowledge Discovery 33, 2019.
"""

from typing import Any, NamedTuple

import numpy as np

from tsclab.errors import InputError
from tsclab.models.clock import Clock
from tsclab.models.scaling import Scaling, extents
from tsclab.models.trees.forest import Forest, grow_forest
from tsclab.models.trees.grow import first_draw
from tsclab.models.trees.tiers import ForestAlgorithm, Tier

# aeon pads a histogram by 0.1, and writes outside it once rounding swallows that margin.
MAX_EXPONENT = 43
# Without `outlier_norm`, it also stores a threshold for every 0.01 up to the largest value.
MAX_RAW_MAGNITUDE = 1e5
CHUNK_VALUES = 2**15  # aeon holds the spectra of all that it is given, at many times the size

DEGREES = np.array([1, 1, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1, 1, 1])
"""The power of a series' unit in which each feature comes."""


class FeatureSet(NamedTuple):
    """The parameters that decide the features."""

    catch24: bool
    outlier_norm: bool

    def extract(self, X: np.ndarray) -> np.ndarray:
        """aeon's features. A series that is too large for it is shrunk, and its features grown."""
        from aeon.transformations.collection.feature_based import Catch22

        magnitudes = np.abs(X).max(axis=2, keepdims=True)
        if not self.outlier_norm and magnitudes.max() > MAX_RAW_MAGNITUDE:
            raise InputError(
                f"With outlier_norm = False, Catch22 takes values up to {MAX_RAW_MAGNITUDE:g} in "
                f"size, and these reach {magnitudes.max():.3g}. Rescale them, or turn it on."
            )
        excess = np.maximum(np.frexp(magnitudes)[1] - MAX_EXPONENT, 0)
        # `transform` would check every chunk again.
        table = Catch22(replace_nans=True, **self._asdict())._transform(np.ldexp(X, -excess))
        exponents = (excess * DEGREES[: 24 if self.catch24 else 22]).reshape(table.shape)
        with np.errstate(over="ignore"):
            return np.nan_to_num(np.ldexp(table, exponents), posinf=0, neginf=0)


class Family(NamedTuple):
    """The parameters that decide the trees."""

    features: FeatureSet
    rescale: bool

    @classmethod
    def of(cls, setting: Any) -> "Family":
        """What a setting asks for."""
        return cls(FeatureSet(bool(setting.catch24), bool(setting.outlier_norm)), setting.rescale)


class Features(NamedTuple):
    """A table for each set of features, and the series' `extents`."""

    tables: dict[FeatureSet, np.ndarray]
    extents: np.ndarray


class Catch22Forest(ForestAlgorithm[Features, Family, tuple[Scaling, Forest]]):
    """Features depend on one series alone, so every fold and every forest shares them."""

    holds_gil = True

    def family(self, setting: Any) -> Family:
        return Family.of(setting)

    def draw(self, clock: Clock) -> None:
        import aeon.transformations.collection.feature_based  # noqa: F401 (no part of any cost)

    def prepare(self, X: np.ndarray, clock: Clock) -> Features:
        size = max(1, CHUNK_VALUES // X[0].size)
        chunks = [X[start : start + size] for start in range(0, len(X), size)]
        wanted = [Family.of(setting).features for setting in self.settings]
        tables = {}
        for kind in dict.fromkeys(wanted):
            with clock.charge(i for i, other in enumerate(wanted) if other == kind):
                tables[kind] = np.concatenate([kind.extract(chunk) for chunk in chunks])
        return Features(tables, extents(X))

    def join(self, parts: list[Features]) -> Features:
        tables = {
            kind: np.concatenate([part.tables[kind] for part in parts]) for kind in parts[0].tables
        }
        return Features(tables, np.concatenate([part.extents for part in parts]))

    def grow(
        self, tier: Tier[Family], prepared: Features, rows: np.ndarray, y: np.ndarray
    ) -> tuple[Scaling, Forest]:
        table, scaling = prepared.tables[tier.family.features][rows], Scaling.none()
        if tier.family.rescale:
            scaling = Scaling.of_features(table, prepared.extents[rows])
        seed, trees = first_draw(self.seed), tier.trees
        return scaling, grow_forest(
            scaling(table), y, trees.stop, seed, self.n_threads, trees.start
        )

    def vote(
        self,
        tier: Tier[Family],
        trees: tuple[Scaling, Forest],
        prepared: Features,
        rows: np.ndarray,
        votes: np.ndarray,
    ) -> None:
        scaling, forest = trees
        forest.vote(scaling(prepared.tables[tier.family.features][rows]), votes)
