"""The features of MiniRocket, MultiRocket, Hydra and MR-Hydra, as one transform.

Each is some kernels on the series and, but for MiniRocket, some more on its first difference.
"""

from typing import NamedTuple, Self

import numpy as np

from tsclab.models.convolution.competing_kernels import CompetingKernels, compete
from tsclab.models.convolution.dilated import widest_dilation
from tsclab.models.convolution.fixed_kernels import (
    N_KERNELS,
    FixedKernels,
    biases_per_kernel,
    share_dilations,
)
from tsclab.models.convolution.pooling import pool
from tsclab.models.ridge.features import ColumnScaling, moments
from tsclab.models.scaling import Scaling

LARGEST_VALUE = 1e20
"""Scaled values are cut off here, which leaves float32 room for every sum of them."""


class Design(NamedTuple):
    """The size of a transform. It has no kernels of a kind whose first number is 0."""

    n_groups: int = 0
    n_competitors: int = 0
    n_biases: int = 0
    max_dilations: int = 0
    n_poolings: int = 1
    """With 1, the fixed kernels are MiniRocket's, and leave the difference alone."""

    def competing_shapes(self, n_timepoints: int) -> list[tuple[int, int, int]]:
        """The dilations, kernels and groups on the series, and on its difference."""
        n_dilations = int(np.log2(widest_dilation(n_timepoints))) + 1
        halves = self.n_groups - self.n_groups // 2, self.n_groups // 2
        return [(n_dilations, self.n_competitors, half) for half in halves if half]

    @property
    def n_fixed(self) -> int:
        """On how many of the series and its difference the fixed kernels are."""
        return min(self.n_poolings, 2) if self.n_biases else 0

    def cost(self, n_channels: int, n_timepoints: int) -> tuple[int, float]:
        """The number of features, and roughly the seconds that they take for one case."""
        n_competing = sum(int(np.prod(shape)) for shape in self.competing_shapes(n_timepoints))
        n_biases = n_outputs = 0
        if self.n_fixed:
            dilations, _ = share_dilations(n_timepoints, self.n_biases, self.max_dilations)
            n_outputs = self.n_fixed * N_KERNELS * len(dilations)
            n_biases = self.n_fixed * N_KERNELS * biases_per_kernel(self.n_biases)
        n_features = 2 * n_competing + self.n_poolings * n_biases
        mixing = (1.7e-10 + 8.9e-11 * min(n_channels, 30)) * (n_outputs + n_competing / 8)
        pooling = (9.8e-12 if self.n_poolings == 1 else 6e-11) * n_biases
        per_point = (
            4.6e-10 * n_competing + 4.2e-10 * n_outputs + pooling + mixing * (n_channels > 1)
        )
        return n_features, 5.9e-6 + 1.1e-9 * n_features + n_timepoints * per_point


class Transform(NamedTuple):
    """Item 1 of each tuple of kernels is for the difference. Hydra's features come first."""

    scaling: Scaling
    competing: tuple[CompetingKernels, ...]
    fixed: tuple[FixedKernels, ...]
    n_poolings: int

    @classmethod
    def learn(
        cls, design: Design, X: np.ndarray, scaling: Scaling, seed: int, n_threads: int = 1
    ) -> Self:
        """Draw the kernels, and take the fixed kernels' biases from the cases of `X`."""
        rng, (_, n_channels, n_timepoints) = np.random.default_rng(seed), X.shape
        shapes = design.competing_shapes(n_timepoints)
        competing = tuple(CompetingKernels.draw(shape, n_channels, rng) for shape in shapes)
        fixed = tuple(
            FixedKernels.learn(view, design.n_biases, design.max_dilations, seed, n_threads)
            for view in _views(scaling(X), design.n_fixed)
        )
        return cls(scaling, competing, fixed, design.n_poolings)

    @property
    def n_sparse(self) -> int:
        return sum(kernels.n_features for kernels in self.competing)

    @property
    def n_features(self) -> int:
        return self.n_sparse + sum(self.n_poolings * kernels.biases.size for kernels in self.fixed)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """The float32 features of each case."""
        views = _views(self.scaling(X), max(len(self.competing), len(self.fixed)))
        features = rest = np.empty((len(X), self.n_features), np.float32)
        for groups, view in zip(self.competing, views, strict=False):
            filled, rest = np.hsplit(rest, [groups.n_features])
            compete(groups, view, filled)
        for kernels, view in zip(self.fixed, views, strict=False):
            filled, rest = np.hsplit(rest, [self.n_poolings * kernels.biases.size])
            pool(kernels, self.n_poolings, view, filled)
        return features

    def scale_columns(self, table: np.ndarray) -> ColumnScaling:
        """Standard scores, but Hydra's zeros stay zeros, and shrink a column that they fill."""
        (means, sds), n_rows, n_sparse = moments(table), len(table), self.n_sparse
        spreads = np.where(sds > 0, sds, np.inf)
        spreads[:n_sparse] *= np.sqrt(n_rows / (n_rows - 1))
        spreads[:n_sparse] += (table[:, :n_sparse] == 0).mean(axis=0) ** 4
        return ColumnScaling(means, 1 / spreads, n_sparse)


def _views(scaled: np.ndarray, n_views: int) -> list[np.ndarray]:
    np.clip(scaled, -LARGEST_VALUE, LARGEST_VALUE, out=scaled)
    return [np.diff(scaled, order).astype(np.float32) for order in range(n_views)]
