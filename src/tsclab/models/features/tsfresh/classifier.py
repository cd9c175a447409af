"""The TSFresh classifier."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tsclab.errors import InputError
from tsclab.models.base import Cost, StagedClassifier, require_count, require_flag
from tsclab.models.features.tsfresh.algorithm import TSFreshAlgorithm
from tsclab.models.trees.nodes import tree_bytes
from tsclab.models.trees.tiers import vote_seconds

FEATURE_SETS = ("minimal", "efficient", "comprehensive")


class TSFreshClassifier(StagedClassifier):
    """A random forest on tsfresh's features of each channel.

    Features that are not finite are imputed from the training cases.

    Parameters
    ----------
    default_fc_parameters : {"efficient", "minimal", "comprehensive"}, default="efficient"
        The feature set: 777, 10 or 783 features per channel.
    relevant_feature_extractor : bool, default=True
        Keep only the features that pass tsfresh's hypothesis tests, or all if none does.
    n_estimators : int, default=200
        Trees in the forest.
    random_state : int, RandomState or None, default=None
        Seeds the forest.
    n_jobs : int, default=1
        Threads, and processes for the features of large data. -1 uses all cores.
    rescale : bool, default=True
        Standardise the features if a channel's size or offset is too extreme for float32.
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "feature"}
    algorithm = TSFreshAlgorithm

    def __init__(
        self,
        default_fc_parameters: str = "efficient",
        relevant_feature_extractor: bool = True,
        n_estimators: int = 200,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
        rescale: bool = True,
    ) -> None:
        self.default_fc_parameters = default_fc_parameters
        self.relevant_feature_extractor = relevant_feature_extractor
        self.n_estimators = n_estimators
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.rescale = rescale
        super().__init__()

    def check_parameters(self) -> None:
        require_flag("rescale", self.rescale)
        if self.default_fc_parameters not in FEATURE_SETS:
            raise InputError(
                f"default_fc_parameters = {self.default_fc_parameters!r} is not valid: "
                f"choose from {', '.join(FEATURE_SETS)}."
            )
        require_flag("relevant_feature_extractor", self.relevant_feature_extractor)
        require_count("n_estimators", self.n_estimators)

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n = shape
        per_series = {"minimal": 8e-5 + 2.4e-8 * n, "efficient": 5.6e-3 + 2.6e-6 * n}
        per_series["comprehensive"] = per_series["efficient"] + 5e-9 * n**2
        prepare = n_cases * n_channels * max(per_series[s.default_fc_parameters] for s in settings)
        fit = voting = forests = widest = 0.0
        for s in settings:
            n_features = n_channels * (10 if s.default_fc_parameters == "minimal" else 780)
            visits = s.n_estimators * n_cases * np.log2(n_cases) ** 2 * np.sqrt(n_features)
            fit += 9.4e-3 + (5.4e-10 + 3.8e-11 * n_classes) * visits
            voting += vote_seconds(s.n_estimators, n_cases) + 2e-8 * n_features
            forests += s.n_estimators * tree_bytes(n_cases, n_classes)
            widest = max(widest, n_features)
        table = 8 * n_cases * widest
        extracting = 130 * min(n_cases * n_channels * n, max(2**15, n))  # a block of series
        return Cost(prepare, fit, 1.1 * table, max(extracting, 6 * table + forests), voting)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"default_fc_parameters": "minimal", "n_estimators": 5}
