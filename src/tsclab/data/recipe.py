"""A recipe: the generator, factors and seed that fix one simulated dataset."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan
from typing import Any, Self

import numpy as np

from tsclab.data.ceiling import Bayes, added_variance, bayes
from tsclab.data.corruptions import Corruptions
from tsclab.data.dataset import Dataset, Series
from tsclab.data.descriptors import DESCRIPTORS
from tsclab.data.factors import FactorDoc, canonical
from tsclab.data.generators.base import Generator, Layout, apportion, signal_moments
from tsclab.data.generators.custom import Custom, signature_of
from tsclab.data.generators.processes import Autoregressive, CylinderBellFunnel
from tsclab.data.generators.shapes import Dictionary, Elastic, Interval, Shapelet
from tsclab.data.generators.waves import Waves
from tsclab.errors import InputError, unknown
from tsclab.hashing import seeded

GENERATORS: dict[str, type[Generator]] = {
    "waves": Waves,
    "shapelet": Shapelet,
    "interval": Interval,
    "dictionary": Dictionary,
    "elastic": Elastic,
    "autoregressive": Autoregressive,
    "cbf": CylinderBellFunnel,
}


@dataclass(frozen=True)
class Recipe:
    """All that fixes one simulated dataset. Make one with `build`.

    Attributes
    ----------
    generator : str
        A name in `GENERATORS`, or "package.module:function".
    source : Generator or Custom
        The generator with its own factors.
    corruptions : Corruptions
        What is done to the data once it is drawn.
    seed, replicate : int
        The study's seed, and which of the independent draws this is.
    """

    generator: str
    source: Generator | Custom
    corruptions: Corruptions
    seed: int
    replicate: int

    @classmethod
    def build(
        cls, generator: str, factors: Mapping[str, object], seed: int, replicate: int = 0
    ) -> Self:
        """Validate a generator's and the corruptions' `factors`, one value each. Draws nothing."""
        seed = canonical(seed)
        if type(seed) is not int or not 0 <= seed < 2**32 - replicate:
            raise InputError(
                f"seed = {seed!r} is not a whole number from 0 to {2**32 - 1 - replicate}."
            )
        corrupting = set(Corruptions.defaults())
        source: Generator | Custom
        if _is_path(generator):
            # An argument of the user's function is the function's, whatever it is called.
            corrupting -= {name for name, *_ in signature_of(generator).docs()}
            source = Custom.build(
                generator, {k: factors[k] for k in factors if k not in corrupting}
            )
            if clash := source.values.keys() & DESCRIPTORS.keys():
                raise InputError(
                    f"The factor {min(clash)} has the name of a descriptor: rename it."
                )
        else:
            kind = _built_in(generator)
            own = {name: value for name, value in factors.items() if name not in corrupting}
            if strangers := own.keys() - kind.defaults().keys():
                raise unknown(
                    f"{generator} factor",
                    min(strangers),
                    [*kind.defaults(), *Corruptions.defaults()],
                )
            source = kind.build(own)
        corruptions = Corruptions.build({k: factors[k] for k in factors if k in corrupting})
        return cls(generator, source, corruptions, seed, replicate)

    @property
    def factors(self) -> dict[str, Any]:
        """Every factor, defaults and corruptions included, ready for JSON."""
        own = self.source.values
        return own | {name: v for name, v in self.corruptions.values.items() if name not in own}

    @property
    def identity(self) -> list[Any]:
        """A value for JSON that fixes the data, however the factors were spelled."""
        code = [self.source.signature.source] if isinstance(self.source, Custom) else []
        return [*self._problem, self.source.changed, self.corruptions.changed, *code]

    @property
    def class_counts(self) -> tuple[int, ...] | None:
        """Cases per class, in the order in which they are stacked; None for a user's function."""
        return None if isinstance(self.source, Custom) else self.source.class_counts

    @property
    def shape(self) -> tuple[int, int, int] | None:
        """Cases, channels and length before corruptions; None for a user's function."""
        if isinstance(self.source, Custom):
            return None
        return sum(self.source.class_counts), self.source.channels, self.source.length

    def draw(self) -> Dataset:
        """The dataset, before corruptions."""
        source, rng = self.source, self._stream("cases")
        if isinstance(source, Custom):
            return source.draw(self._problem, rng)
        shared_seed = self.seed + self.replicate if source.shared_noise else None
        X, y = source.draw(source.class_counts, self._layout(source), rng, shared_seed)
        return Dataset(X, y, name=self.generator)

    def draw_validation(self, cases: int = 100) -> Dataset:
        """Fresh cases of the same problem, with independent noise and at least one per class."""
        source, rng = self.source, self._stream("validation")
        if isinstance(source, Custom):
            return source.draw_fresh(cases, self.draw(), self._problem, rng)
        counts = [max(1, count) for count in apportion(cases, source.class_counts)]
        return Dataset(*source.draw(counts, self._layout(source), rng), name=self.generator)

    def ceiling(self) -> float | None:
        """The Bayes accuracy on the test cases, within 0.005; None where it is not derived."""
        best = self._bayes()
        return best.accuracy if best else None

    def descriptors(self) -> dict[str, float]:
        """The descriptors that only the generator knows. NaN is unknown, or free of noise."""
        ratio, best = nan, self._bayes()
        if isinstance(self.source, Generator):
            noise = self.source.noise_model.sd**2 + added_variance(self.source, self.corruptions)
            power = signal_moments(self.source).power if self.source.n_informative else 0.0
            ratio = power / noise if noise else nan
        return {"signal_to_noise": ratio, "conditional_entropy": best.entropy if best else nan}

    @property
    def _problem(self) -> list[Any]:
        return [self.generator, self.seed, self.replicate]

    def _stream(self, purpose: str) -> np.random.Generator:
        return seeded(purpose, self._problem, self.source.changed)

    def _layout(self, source: Generator) -> Layout:
        """Seeded without the factors, so that a sweep of the noise keeps its windows in place."""
        return source.layout(seeded(self._problem))

    def _bayes(self) -> Bayes | None:
        if isinstance(self.source, Custom):
            return None
        return bayes(self.source, self._layout(self.source), self.corruptions)


def simulate(
    generator: str = "waves", *, seed: int = 0, **factors: object
) -> tuple[Series, np.ndarray]:
    """Draw one labelled dataset: the one that a study with this seed trains on.

    Parameters
    ----------
    generator : str
        "waves", "shapelet", "interval", "dictionary", "elastic", "autoregressive", "cbf", or a
        function of your own as "package.module:function".
    seed : int
        Fixes the data, together with the factors.
    **factors
        The generator's factors and any corruptions, one value each. ``tsclab list`` names them.

    Returns
    -------
    X : ndarray of shape (n_cases, n_channels, n_timepoints)
        The series, class by class. NaN marks a gap.
    y : ndarray of shape (n_cases,)
        Their labels.

    Examples
    --------
    >>> X, y = simulate("waves", classes=4, noise=20)
    >>> X.shape
    (200, 1, 1000)
    """
    recipe = Recipe.build(generator, factors, seed)
    for name in ("train_fraction", "noise_on"):
        if name in recipe.corruptions.changed:
            raise InputError(
                f"{name} = {factors[name]!r} tells training from test cases, so it needs a study. "
                "Leave it out to draw one dataset."
            )
    data, _ = recipe.corruptions.apply(recipe.draw(), recipe.seed)
    return data.X, data.y


def clean_examples(recipe: Recipe) -> tuple[np.ndarray, list[str]]:
    """One noise-free series per class, shaped (n_classes, 1, n_timepoints), and their labels."""
    source = recipe.source
    if isinstance(source, Custom):
        raise InputError(f"The generator {recipe.generator!r} has no noise-free form.")
    layout, rng = recipe._layout(source), recipe._stream("examples")
    signals = [source.signal(code, 1, layout, rng) for code in range(len(source.labels))]
    return np.stack(signals), list(source.labels)


def factor_docs(generator: str) -> list[FactorDoc]:
    """The name, default and description of each of a generator's own factors.

    Those of the corruptions, which every generator takes too, are in ``Corruptions.docs()``.
    """
    if _is_path(generator):
        return signature_of(generator).docs()
    return sorted(_built_in(generator).docs(), key=lambda doc: doc[0] != "classes")


def _is_path(generator: str) -> bool:
    return isinstance(generator, str) and ":" in generator


def _built_in(generator: str) -> type[Generator]:
    if not isinstance(generator, str) or generator not in GENERATORS:
        raise unknown("generator", generator, [*GENERATORS, "package.module:function"])
    return GENERATORS[generator]
