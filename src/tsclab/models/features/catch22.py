"""A random forest on 22 canonical features of each series.

Lubba, Sethi, Knaute, Schultz, Fulcher and Jones, "catch22: CAnonical Time-series
CHaracteristics", Data Mining and Knowledge Discovery 33, 2019.
"""

from collections.abc import Sequence
from math import log2, sqrt
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tsclab.errors import InputError
from tsclab.models.base import Cost, StagedClassifier, require_count, require_flag
from tsclab.models.clock import Clock
from tsclab.models.trees.forest import Forest, grow_forest
from tsclab.models.trees.grow import first_draw
from tsclab.models.trees.tiers import ForestAlgorithm, Tier, plan_tiers

# aeon pads a histogram by 0.1, and writes outside it once rounding swallows that margin.
MAX_MAGNITUDE = 1e13
# Without `outlier_norm`, it also stores a threshold for every 0.01 up to the largest value.
MAX_RAW_MAGNITUDE = 1e5
CHUNK_VALUES = 2**15  # aeon holds the spectra of all that it is given, at many times the size


class FeatureSet(NamedTuple):
    """The parameters that decide the features."""

    catch24: bool
    outlier_norm: bool

    @classmethod
    def of(cls, setting: Any) -> "FeatureSet":
        """What a setting asks for."""
        return cls(bool(setting.catch24), bool(setting.outlier_norm))

    def check_magnitude(self, X: np.ndarray) -> None:
        """Refuse values that aeon's kernels cannot take."""
        magnitude = max(-X.min(), X.max())
        limit = MAX_MAGNITUDE if self.outlier_norm else MAX_RAW_MAGNITUDE
        if magnitude > limit:
            fix = "Rescale them" if magnitude > MAX_MAGNITUDE else "Rescale them, or turn it on"
            raise InputError(
                f"With outlier_norm = {self.outlier_norm}, Catch22 takes values up to {limit:g} "
                f"in size, and these reach {magnitude:.3g}. {fix}."
            )


Features = dict[FeatureSet, np.ndarray]


class Catch22Forest(ForestAlgorithm[Features, FeatureSet, Forest]):
    """Features depend on one series alone, so every fold and every forest shares them."""

    def family(self, setting: Any) -> FeatureSet:
        return FeatureSet.of(setting)

    def prepare(self, X: np.ndarray, clock: Clock) -> Features:
        from aeon.transformations.collection.feature_based import Catch22

        features = {}
        size = max(1, CHUNK_VALUES // X[0].size)
        for tier in self.tiers:
            if tier.family in features:
                continue
            with clock.charge(tier.payers):
                tier.family.check_magnitude(X)
                transformer = Catch22(replace_nans=True, **tier.family._asdict())
                # `transform` would check every chunk again.
                chunks = [transformer._transform(X[i : i + size]) for i in range(0, len(X), size)]
                features[tier.family] = np.concatenate(chunks)
        return features

    def join(self, parts: list[Features]) -> Features:
        return {kind: np.concatenate([part[kind] for part in parts]) for kind in parts[0]}

    def grow(
        self, tier: Tier[FeatureSet], prepared: Features, rows: np.ndarray, y: np.ndarray
    ) -> Forest:
        features, seed = prepared[tier.family][rows], first_draw(self.seed)
        return grow_forest(features, y, tier.trees.stop, seed, self.n_threads, tier.trees.start)

    def vote(
        self,
        tier: Tier[FeatureSet],
        trees: Forest,
        prepared: Features,
        rows: np.ndarray,
        votes: np.ndarray,
    ) -> None:
        trees.vote(prepared[tier.family][rows], votes)


class Catch22Classifier(StagedClassifier):
    """A random forest on the catch22 features of each channel.

    A feature that is undefined for a series is 0.

    Parameters
    ----------
    n_estimators : int, default=200
        The number of trees.
    catch24 : bool, default=True
        Add the mean and the standard deviation to the 22 features.
    outlier_norm : bool, default=True
        Standardise each series for the two outlier features. Values may reach 1e13 in size with
        it, and 1e5 without.
    random_state : int, RandomState or None, default=None
        An integer gives the forest that aeon grows for it.
    n_jobs : int, default=1
        The number of threads that grow trees. -1 uses all cores.

    Examples
    --------
    >>> from aeon.datasets import load_gunpoint
    >>> model = Catch22Classifier(random_state=0).fit(*load_gunpoint(split="train"))
    >>> model.score(*load_gunpoint(split="test")) > 0.9
    True
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "feature"}

    algorithm = Catch22Forest

    def __init__(
        self,
        n_estimators: int = 200,
        catch24: bool = True,
        outlier_norm: bool = True,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.n_estimators = n_estimators
        self.catch24 = catch24
        self.outlier_norm = outlier_norm
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        require_count("n_estimators", self.n_estimators)
        for name in FeatureSet._fields:
            require_flag(name, getattr(self, name))

    def min_length(self) -> int:
        return 3

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        families = [FeatureSet.of(setting) for setting in settings]
        tiers = plan_tiers(families, [setting.n_estimators for setting in settings])
        per_series = 3e-5 + 2.8e-7 * n_timepoints + 2e-11 * n_timepoints**2
        per_tree = 1.2e-5 + 2.5e-8 * sqrt(n_channels) * n_cases * log2(n_cases)
        return Cost(
            len(set(families)) * n_cases * n_channels * per_series,
            per_tree * sum(len(tier.trees) for tier in tiers),
            len(set(families)) * n_cases * n_channels * 200,
            n_cases * (600 * n_channels + 4000),
        )

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_estimators": 10}
