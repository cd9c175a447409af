"""The Catch22 classifier."""

from collections.abc import Sequence
from math import log2, sqrt
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.models.base import Cost, StagedClassifier, require_count, require_flag
from tsclab.models.features.catch22.algorithm import CHUNK_VALUES, Catch22Forest, Family, FeatureSet
from tsclab.models.trees.nodes import tree_bytes
from tsclab.models.trees.tiers import plan_tiers, vote_seconds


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
        Standardise each series for the two outlier features. Without it, values may reach
        1e5 in size.
    random_state : int, RandomState or None, default=None
        An integer gives the forest that aeon grows for it.
    n_jobs : int, default=1
        Threads for the trees, and processes for the features of large data. -1 uses all cores.
    rescale : bool, default=True
        Standardise the features if a channel's size or offset is too extreme for float32.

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
        rescale: bool = True,
    ) -> None:
        self.n_estimators = n_estimators
        self.catch24 = catch24
        self.outlier_norm = outlier_norm
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.rescale = rescale
        super().__init__()

    def check_parameters(self) -> None:
        require_flag("rescale", self.rescale)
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
        families = [Family.of(setting) for setting in settings]
        tiers = plan_tiers(families, [setting.n_estimators for setting in settings])
        per_series = 1.4e-5 + 5e-7 * n_timepoints + 2.2e-11 * n_timepoints**2
        per_case = (3.2e-9 + 3.4e-10 * log2(n_classes)) * sqrt(n_channels) * log2(n_cases) ** 2
        per_tree = 2e-5 + n_cases * per_case
        n_trees = sum(len(tier.trees) for tier in tiers)
        n_series = len({family.features for family in families}) * n_cases * n_channels
        case = n_channels * n_timepoints
        spectra = 200 * min(n_cases * case, max(CHUNK_VALUES, case))
        forest = 900 * n_cases * n_channels + n_trees * tree_bytes(n_cases, n_classes)
        peak, voting = max(spectra, forest), vote_seconds(n_trees, n_cases)
        return Cost(n_series * per_series, n_trees * per_tree, 210 * n_series, peak, voting)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_estimators": 10}
