"""What every built-in generator shares: sizes, class ratios, channels and noise."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import sqrt
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field

from tsclab.data.factors import Factors
from tsclab.data.noise import Noise, NoiseType
from tsclab.errors import InputError
from tsclab.hashing import seeded
from tsclab.machine import GB, usable_memory

BLOCK = 2**18
"""Signals are made this many values at a time, so that their temporaries stay small."""

Layout = tuple[int, ...]
"""What is drawn once for a whole problem, such as the places of its windows."""

Length = Annotated[int, Field(ge=1, description="Time points per series.")]
NoiseLevel = Annotated[
    float | None,
    Field(ge=0, description="Standard deviation of the noise, whatever its type."),
]


class Generator(Factors):
    """A signal per class, plus noise. A subclass gives the `labels` and the `signal`."""

    summary: ClassVar[str]

    cases: int = Field(200, ge=2, description="Series in all; even classes get cases // classes.")
    length: Length
    channels: int = Field(1, ge=1, description="Channels per series, each with its own noise.")
    informative_channels: int | None = Field(
        None, ge=0, description="How many channels, the first ones, carry the signal; all if unset."
    )
    imbalance: float = Field(1, ge=1, description="Size of the first class over that of the last.")
    noise: NoiseLevel = 1
    snr: float | None = Field(
        None, gt=0, description="Signal variance over noise variance (not dB), in place of noise."
    )
    noise_type: NoiseType = Field(
        "normal", description="One of normal, uniform, laplace, student-t, autoregressive."
    )
    noise_mean: float = Field(0, description="Mean of the noise.")
    noise_df: float = Field(4, gt=2, description="Degrees of freedom of student-t noise.")
    noise_correlation: float = Field(
        0.8, gt=-1, lt=1, description="Lag-1 autocorrelation of autoregressive noise."
    )
    drift: float = Field(
        0, ge=0, description="Standard deviation of the total rise of a random linear trend."
    )
    shared_noise: bool = Field(
        False, description="Give every class the same noise, as the paper did. This leaks."
    )

    @property
    @abstractmethod
    def labels(self) -> Sequence[str]:
        """The name of each class."""

    @abstractmethod
    def signal(self, code: int, n: int, layout: Layout, rng: np.random.Generator) -> np.ndarray:
        """`n` noise-free series of class `code`; or one row, if they are all the same."""

    def layout(self, rng: np.random.Generator) -> Layout:
        """Draw what all cases of one problem share."""
        return ()

    @property
    def n_variants(self) -> int | None:
        """How many equally likely signals a class has, or None if they cannot be listed."""
        return None

    def variants(self, code: int, layout: Layout) -> np.ndarray:
        """Every signal of class `code`, shaped (n_variants, length)."""
        raise NotImplementedError

    @classmethod
    def build(cls, factors: Mapping[str, object]) -> Self:
        if factors.get("snr") is not None:
            factors = {"noise": None, **factors}
        return super().build(factors)

    def check(self) -> None:
        if (self.noise is None) == (self.snr is None):
            raise InputError(
                f"noise = {self.noise} and snr = {self.snr} both set the noise level: give one."
            )
        if self.noise and self.noise > 1e100:
            raise InputError(f"noise = {self.noise:g} is past the limit of 1e100.")
        if self.n_informative > self.channels:
            raise InputError(
                f"informative_channels = {self.n_informative} is more than "
                f"channels = {self.channels}."
            )
        gib = self.cases * self.channels * self.length * 8 / 2**30
        if 2 * gib > usable_memory() / GB:
            raise InputError(
                f"cases = {self.cases}, channels = {self.channels} and length = {self.length} make "
                f"{gib:,.1f} GiB of series. The limit is half of this machine's memory, "
                f"{usable_memory() / GB / 2:,.1f} GiB."
            )
        if min(self.class_counts) == 0:
            raise InputError(
                f"cases = {self.cases} with imbalance = {self.imbalance:g} leaves one of "
                f"{len(self.labels)} classes empty. Use more cases, or less imbalance."
            )

    @property
    def n_informative(self) -> int:
        """The number of channels that carry the signal."""
        return self.channels if self.informative_channels is None else self.informative_channels

    @property
    def class_counts(self) -> tuple[int, ...]:
        """Cases per class. Under imbalance, sizes fall geometrically from the first to the last."""
        n = len(self.labels)
        if self.imbalance == 1:
            return (self.cases // n,) * n
        return apportion(self.cases, [self.imbalance ** (-k / (n - 1)) for k in range(n)])

    @property
    def noise_model(self) -> Noise:
        """The noise, with a level given as `snr` turned into a standard deviation."""
        sd = sqrt(signal_moments(self).power / self.snr) if self.snr else self.noise
        return Noise(self.noise_type, sd or 0.0, self.noise_df, self.noise_correlation)

    @property
    def trend(self) -> np.ndarray:
        """The drift of a series whose slope is one standard deviation."""
        return self.drift * np.linspace(-0.5, 0.5, self.length)

    def draw(
        self,
        counts: Sequence[int],
        layout: Layout,
        rng: np.random.Generator,
        shared_seed: int | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Series and labels, class by class. With `shared_seed`, all classes get the same noise."""
        if shared_seed is None:
            X = self.noise_model.draw(rng, (sum(counts), self.channels, self.length))
        else:
            shape = self.channels, self.length, max(counts)
            shared = self.noise_model.draw(np.random.RandomState(shared_seed), shape, time_axis=1)
            X = shared.transpose(2, 0, 1).take(np.concatenate([np.arange(n) for n in counts]), 0)
        rows = max(1, BLOCK // self.length)
        for code, cases in enumerate(np.split(X, np.cumsum(counts)[:-1])):
            for start in range(0, len(cases), rows):
                block = cases[start : start + rows]
                block[:, : self.n_informative] += self.signal(code, len(block), layout, rng)[
                    :, None
                ]
                if self.drift:
                    block += rng.standard_normal((len(block), self.channels, 1)) * self.trend
        if self.noise_mean:
            X += self.noise_mean
        return X, np.repeat(self.labels, counts)


class Moments(NamedTuple):
    """The variance of the noise-free signal: within a series, and over all series together."""

    power: float
    pooled: float


@lru_cache(maxsize=1024)
def signal_moments(generator: Generator) -> Moments:
    """Measure the signal on a fixed sample, so that the result depends on the factors alone."""
    rng = seeded("moments")
    layout, n = generator.layout(rng), max(16, 2**16 // generator.length)
    signals = (generator.signal(code, n, layout, rng) for code in range(len(generator.labels)))
    moments = np.array([(s.var(axis=1).mean(), s.var(), s.mean()) for s in signals])
    power, within, mean = np.average(moments, axis=0, weights=generator.class_counts)
    between = np.average((moments[:, 2] - mean) ** 2, weights=generator.class_counts)
    return Moments(float(power), float(within + between))


def apportion(total: int, weights: Sequence[float]) -> tuple[int, ...]:
    """Whole numbers in proportion to `weights` that add up to `total`, by largest remainder."""
    unit = total / sum(weights)
    counts = [int(weight * unit) for weight in weights]
    by_remainder = sorted(range(len(counts)), key=lambda k: counts[k] - weights[k] * unit)
    for k in by_remainder[: total - sum(counts)]:
        counts[k] += 1
    return tuple(counts)


def chosen(classes: int | tuple[Any, ...], names: Sequence[str]) -> Sequence[str]:
    """The names that `classes` stands for: the first so many, or those that it lists."""
    return names[:classes] if isinstance(classes, int) else classes


def distinct(names: Sequence[str]) -> Sequence[str]:
    """`names`, with those that repeat told apart by their class number."""
    if len(set(names)) == len(names):
        return names
    uses = Counter(names)
    return [f"{name}_{k}" if uses[name] > 1 else name for k, name in enumerate(names, start=1)]
