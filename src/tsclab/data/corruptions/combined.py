"""The corruptions of one dataset, applied together."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import OF_SERIES, Corruption, Labels, Observation, Outline, Side
from tsclab.data.corruptions.catalog import CORRUPTIONS
from tsclab.data.dataset import Dataset, Series
from tsclab.data.factors import FactorDoc, Factors
from tsclab.errors import unknown


class _Target(Factors):
    noise_on: Literal["both", "test"] = Field(
        "both", description="Whether series are corrupted in training and test, or in test alone."
    )


@dataclass(frozen=True)
class Corruptions:
    """The corruptions that do something, in order. A dataset without any is *clean*."""

    steps: tuple[Corruption, ...] = ()
    test_only: bool = False

    @classmethod
    def build(cls, factors: Mapping[str, object]) -> Self:
        """Validate the factors of any corruptions, one value each."""
        for name in factors.keys() - cls.defaults().keys():
            raise unknown("factor", name, cls.defaults())

        def own(kind: type[Factors]) -> dict[str, object]:
            return {name: factors[name] for name in kind.defaults() if name in factors}

        built = [kind.build(own(kind)) for kind in CORRUPTIONS.values() if own(kind)]
        steps = tuple(step for step in built if step.name in step.changed)
        on_test = _Target.build(own(_Target)).noise_on == "test"
        sides = {step.side for step in steps}
        return cls(steps, on_test if "series" in sides else sides == {"test"})

    def bind(self, outline: Outline, seed: int) -> tuple[Self, Outline]:
        """These corruptions as they apply to one source, and the channels and classes left."""
        steps = []
        for step in self.steps:
            bound, outline = step.bind(outline, step.stream(seed))
            steps += [bound] if bound else []
        return replace(self, steps=tuple(steps)), outline

    def rows_used(self, y: np.ndarray) -> np.ndarray:
        """The cases that are used at all, given every case's label."""
        return np.flatnonzero(np.all([np.ones(len(y), bool), *(s.uses(y) for s in self.steps)], 0))

    def select(self, data: Dataset) -> Dataset:
        """The data without the other cases."""
        rows = self.rows_used(data.y)
        return data if len(rows) == len(data.y) else data.take(rows)

    @staticmethod
    def docs() -> list[FactorDoc]:
        """Each factor's name, default and description."""
        return [doc for kind in CORRUPTIONS.values() for doc in kind.docs()] + _Target.docs()

    @classmethod
    @cache
    def defaults(cls) -> dict[str, Any]:
        """Each factor's default."""
        return {name: default for name, default, _ in cls.docs()}

    @property
    def in_training(self) -> Self:
        """Those that a fit depends on."""
        spared = ("test", "series") if self.test_only else ("test",)
        return type(self)(tuple(step for step in self.steps if step.side not in spared))

    @property
    def has_own_series(self) -> bool:
        """Whether the series are tested otherwise than they are trained on."""
        return self.test_only and any(step.side == "series" for step in self.steps)

    def series(self, X: Series, seed: int, sd: np.ndarray | None = None) -> Series:
        """`X` under the corruptions of the series; `X` itself if there are none.

        Where `X` is a part of the data, `sd` is the `channel_sd` of the whole.
        """
        streams = [(step, step.stream(seed)) for step in self.steps if step.side in OF_SERIES]
        if not streams:
            return X
        sds = (channel_sd(X) if sd is None else sd)[:, None]

        def corrupt(values: np.ndarray) -> np.ndarray:
            for step, rng in streams:
                values = step.corrupt(values, sds, rng)
            return values

        if isinstance(X, list):
            return [corrupt(case) for case in X]
        return np.concatenate([corrupt(block) for block in _blocks(X)], dtype=float)

    def apply(self, data: Dataset, seed: int) -> Dataset:
        """`data` with corrupted series and labels. The original is left as it was."""
        data = self.select(data)
        y = reduce(lambda y, step: step.relabel(y, step.stream(seed)), self.steps, data.y)
        return replace(data, X=self.series(data.X, seed), y=y)

    def keep(self, side: Side, rows: np.ndarray, labels: Labels, seed: int) -> np.ndarray:
        """Which of a fold's "training" or "test" `rows` are used."""
        steps = (step for step in self.steps if step.side == side)
        return reduce(lambda rows, step: step.keep(rows, labels, step.stream(seed)), steps, rows)

    def share_kept(self, side: Side) -> float:
        """Roughly the share of a fold's "training" or "test" cases that are used."""
        return math.prod(step.share_kept for step in self.steps if step.side == side)

    def length_after(self, length: int) -> int:
        """The number of time points that are left of a series."""
        return reduce(lambda length, step: step.length_after(length), self.steps, length)

    def observe(self, length: int) -> Observation:
        """What is seen of a generated test case of this length."""
        return reduce(lambda seen, step: step.observe(seen), self.steps, Observation(length))


def channel_sd(X: Series) -> np.ndarray:
    """The standard deviation of each channel over all cases and time points, without the gaps."""
    blocks = [case[None] for case in X] if isinstance(X, list) else _blocks(X)
    count = np.maximum(1, sum((~np.isnan(block)).sum(axis=(0, 2)) for block in blocks))
    mean = sum(np.nansum(block, axis=(0, 2)) for block in blocks) / count
    squares = sum(np.nansum((block - mean[:, None]) ** 2, axis=(0, 2)) for block in blocks)
    return np.sqrt(squares / count)


def _blocks(X: np.ndarray) -> list[np.ndarray]:
    """A few cases at a time, so that temporaries stay small."""
    step = max(1, 2**18 // X[0].size)
    return [X[start : start + step] for start in range(0, len(X), step)]
