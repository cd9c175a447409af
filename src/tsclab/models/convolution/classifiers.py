"""MiniRocket, MultiRocket, Hydra and MR-Hydra.

Dempster, Schmidt and Webb, "MiniRocket: a very fast (almost) deterministic transform for time
series classification", KDD 2021. Tan, Dempster, Bergmeir and Webb, "MultiRocket: multiple pooling
operators and transformations for fast and effective time series classification", Data Mining and
Knowledge Discovery 36, 2022. Dempster, Schmidt and Webb, "Hydra: competing convolutional kernels
for fast and accurate time series classification", the same journal, 37, 2023.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from tsclab.models.base import Cost, require_count, require_flag
from tsclab.models.convolution.algorithm import Convolutions
from tsclab.models.convolution.fixed_kernels import N_KERNELS
from tsclab.models.convolution.pooling import POOLINGS
from tsclab.models.convolution.transform import Design
from tsclab.models.ridge.cost import ridge_cost
from tsclab.models.ridge.estimator import RidgeEstimator

Seed = int | np.random.RandomState | None


class ConvolutionClassifier(RidgeEstimator):
    """Base of the four, which differ in their `design` alone."""

    algorithm = Convolutions
    rescale: bool

    def design(self) -> Design:
        """The size of this setting's transform."""
        raise NotImplementedError

    def min_length(self) -> int:
        return 2

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        n_cases, n_channels, n_timepoints = shape
        costs, kept = [], 0
        for setting in settings:
            n_features, per_case = setting.design().cost(n_channels, n_timepoints)
            ridge = ridge_cost(n_cases, n_features, n_classes, per_case)
            costs.append(ridge.plus(fit_seconds=2e-3 + 8.6 * per_case))
            kept += n_features * (16 + 4 * n_classes)
        copies = n_timepoints * (32 * n_cases * n_channels + 16 * N_KERNELS * min(n_channels, 9))
        cost = Cost.in_turn(costs)
        return cost._replace(fit_bytes=max(cost.fit_bytes, copies) + kept)


class _FixedKernelClassifier(ConvolutionClassifier):
    def __init__(
        self,
        n_kernels: int = 10000,
        max_dilations_per_kernel: int = 32,
        rescale: bool = True,
        random_state: Seed = None,
        n_jobs: int = 1,
    ) -> None:
        self.n_kernels = n_kernels
        self.max_dilations_per_kernel = max_dilations_per_kernel
        self.rescale = rescale
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        require_count("n_kernels", self.n_kernels, N_KERNELS)
        require_count("max_dilations_per_kernel", self.max_dilations_per_kernel)
        require_flag("rescale", self.rescale)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_kernels": 2 * N_KERNELS}


class _CompetingKernelClassifier(ConvolutionClassifier):
    def __init__(
        self,
        n_kernels: int = 8,
        n_groups: int = 64,
        rescale: bool = True,
        random_state: Seed = None,
        n_jobs: int = 1,
    ) -> None:
        self.n_kernels = n_kernels
        self.n_groups = n_groups
        self.rescale = rescale
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        require_count("n_kernels", self.n_kernels)
        require_count("n_groups", self.n_groups)
        require_flag("rescale", self.rescale)

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"n_groups": 4}


class MiniRocketClassifier(_FixedKernelClassifier):
    """Fixed convolutional kernels at many dilations, and a ridge classifier.

    A feature is the share of a kernel's outputs that pass a bias taken from a training case.

    Parameters
    ----------
    n_kernels : int, default=10000
        The number of features, rounded down to a multiple of 84.
    max_dilations_per_kernel : int, default=32
    rescale : bool, default=True
        Bring each channel to mean 0 and SD 1 over the training cases.
    random_state : int, RandomState or None, default=None
        Seeds the choice of cases and channels.
    n_jobs : int, default=1
        Threads.
    """

    def design(self) -> Design:
        return Design(n_biases=self.n_kernels, max_dilations=self.max_dilations_per_kernel)

    def min_length(self) -> int:
        return 1


class MultiRocketClassifier(_FixedKernelClassifier):
    """MiniRocket on the series and its difference, pooled in four ways.

    The outputs above a bias give their share, longest run, mean value and mean position.

    Parameters
    ----------
    n_kernels : int, default=10000
        An eighth of the number of features, rounded down to a multiple of 84.
    max_dilations_per_kernel : int, default=32
    rescale : bool, default=True
        Bring each channel to mean 0 and SD 1 over the training cases.
    random_state : int, RandomState or None, default=None
        Seeds the choice of cases and channels.
    n_jobs : int, default=1
        Threads.
    """

    def design(self) -> Design:
        return Design(0, 0, self.n_kernels, self.max_dilations_per_kernel, len(POOLINGS))


class HydraClassifier(_CompetingKernelClassifier):
    """Groups of competing random kernels, and a ridge classifier.

    Parameters
    ----------
    n_kernels : int, default=8
        Kernels in a group.
    n_groups : int, default=64
        Groups at each dilation. Half of them take the difference of the series.
    rescale : bool, default=True
        Bring each channel to mean 0 and SD 1 over the training cases.
    random_state : int, RandomState or None, default=None
        Seeds the kernels.
    n_jobs : int, default=1
        Threads.
    """

    def design(self) -> Design:
        return Design(self.n_groups, self.n_kernels)


class MultiRocketHydraClassifier(_CompetingKernelClassifier):
    """Hydra's features and 49,728 of MultiRocket's, in one ridge classifier.

    Parameters
    ----------
    n_kernels : int, default=8
        Hydra's kernels in a group.
    n_groups : int, default=64
        Hydra's groups at each dilation.
    rescale : bool, default=True
        Bring each channel to mean 0 and SD 1 over the training cases.
    random_state : int, RandomState or None, default=None
        Seeds Hydra's kernels, and MultiRocket's choice of cases and channels.
    n_jobs : int, default=1
        Threads.
    """

    def design(self) -> Design:
        return Design(self.n_groups, self.n_kernels, 6250, 32, len(POOLINGS))
