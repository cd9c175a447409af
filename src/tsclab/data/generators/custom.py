"""A user's own generator: one plain function, named as "package.module:function"."""

import inspect
import json
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from tsclab.data.corruptions.base import Outline
from tsclab.data.dataset import Dataset
from tsclab.data.factors import FactorDoc, canonical
from tsclab.data.generators.base import apportion
from tsclab.data.recipe import Recipe
from tsclab.errors import InputError, unknown
from tsclab.hashing import seeded

CASE_SEEDS = ("rng", "seed", "random_state")
"""Arguments that receive the randomness of the cases: a Generator for rng, else an integer."""
PROBLEM_SEED = "problem_rng"
"""The argument that receives the randomness that the data and its validation cases share."""


@dataclass(frozen=True)
class Signature:
    """What a function's definition says."""

    defaults: dict[str, Any]
    required: tuple[str, ...]
    seeds: tuple[str, ...]
    takes_any: bool

    def docs(self) -> list[FactorDoc]:
        """Each factor's name, default and description."""
        required: list[FactorDoc] = [(name, None, "Required.") for name in self.required]
        return required + [(name, value, "Optional.") for name, value in self.defaults.items()]


@dataclass(frozen=True)
class CustomRecipe(Recipe):
    """A user's function with its arguments. Its `name` is the path, so it pickles anywhere."""

    signature: Signature
    arguments: dict[str, Any]

    @classmethod
    def build(cls, path: str, seed: int, replicate: int, factors: Mapping[str, object]) -> Self:
        """Check `factors` against the function's signature, without calling it."""
        signature = signature_of(path)
        names = [*signature.required, *signature.defaults]
        for name, value in factors.items():
            if name in signature.seeds or not (name in names or signature.takes_any):
                raise unknown("factor", name, names)
            if not _is_plain(value):
                raise InputError(
                    f"{name} = {value!r} is not valid: a factor is a number, text, true, false, "
                    "or a list of those."
                )
        for name in signature.required:
            if name not in factors:
                raise InputError(f"The generator {path!r} needs a value for {name}.")
        return cls(path, seed, replicate, signature, dict(factors))

    @property
    def changed(self) -> dict[str, Any]:
        defaults = self.signature.defaults
        given = {name: canonical(value) for name, value in sorted(self.arguments.items())}
        return {k: v for k, v in given.items() if k not in defaults or v != defaults[k]}

    @property
    def factors(self) -> dict[str, Any]:
        return self.signature.defaults | self.changed

    @property
    def modules(self) -> tuple[str, ...]:
        return __name__, self.name.partition(":")[0]

    @property
    def shape(self) -> tuple[int, int, int]:
        return self._sizes[0]

    @property
    def outline(self) -> Outline:
        return self._sizes[1]

    @cached_property
    def _sizes(self) -> tuple[tuple[int, int, int], Outline]:
        data = self.draw()
        return data.shape, Outline.of(data.shape[1], data.class_counts)

    def facts(self, corruptions: object) -> dict[str, float]:
        return {}

    def draw(self) -> Dataset:
        return self._call(self.stream("cases"))

    def _call(self, rng: np.random.Generator) -> Dataset:
        from tsclab.data.files.arrays import from_arrays  # imports pandas, so not at the top

        number = int(rng.integers(2**31))
        offered = {
            "rng": rng,
            "seed": number,
            "random_state": number,
            PROBLEM_SEED: seeded(self.problem),
        }
        seeds = {name: offered[name] for name in self.signature.seeds}
        try:
            result = _resolve(self.name)(**self.arguments, **seeds)
        except Exception as error:
            raise InputError(
                f"The generator {self.name!r} failed on {self.arguments}: {error!r}"
            ) from error
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise InputError(
                f"The generator {self.name!r} returned {type(result).__name__}, not a pair (X, y)."
            )
        try:
            time_axis = 2 if getattr(result[0], "ndim", None) == 3 else None
            return from_arrays(result[0], result[1], name=self.name, time_axis=time_axis)
        except InputError as error:
            raise InputError(f"The generator {self.name!r} gave unusable data. {error}") from error

    def fresh_cases(self, n_cases: int) -> Dataset:
        """Call the function until it has given enough new cases, and keep their class ratios."""
        original, rng = self.draw(), self.stream("validation")
        draws: list[Dataset] = []
        while sum(len(draw.y) for draw in draws) < n_cases:
            draws.append(self._call(rng))
        series = [case for draw in draws for case in draw.X]
        seen = {case.tobytes() for case in original.X}
        # Noise-free data repeats itself anyway. Series that all differ must not all come back.
        if len(seen) == len(original.y) and all(case.tobytes() in seen for case in series):
            raise InputError(
                f"The generator {self.name!r} returns the same series whatever its "
                f"{self.signature.seeds[0]}, so validation cases would repeat the test cases. "
                "Draw all randomness from that argument."
            )
        y = np.concatenate([draw.y for draw in draws])
        members = [np.flatnonzero(y == label) for label in np.unique(original.y)]
        counts = apportion(n_cases, [len(rows) for rows in members])
        kept = zip(members, counts, strict=True)
        rows = np.concatenate([rng.permutation(rows)[: max(count, 1)] for rows, count in kept])
        X = [series[row] for row in rows]
        same_length = len({case.shape for case in X}) == 1
        return Dataset(np.stack(X) if same_length else X, y[rows], name=self.name)


def signature_of(path: str) -> Signature:
    """Import the function at `path` and read its definition."""
    return _read(path, _resolve(path))


def _resolve(path: str) -> Callable[..., Any]:
    try:
        function = pkgutil.resolve_name(path)
    except Exception as error:
        raise InputError(f"generator = {path!r} cannot be imported: {error!r}") from error
    if not callable(function):
        raise InputError(f"generator = {path!r} is not a function.")
    return function


@lru_cache(maxsize=64)
def _read(path: str, function: Callable[..., Any]) -> Signature:
    everything = inspect.signature(function).parameters.values()
    named = [p for p in everything if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    seeds = tuple(p.name for p in named if p.name in CASE_SEEDS)
    if not seeds:
        raise InputError(
            f"The generator {path!r} needs an argument called rng (a NumPy Generator), or seed or "
            "random_state (an integer), so that its data can be drawn again and drawn afresh."
        )
    seeds += tuple(p.name for p in named if p.name == PROBLEM_SEED)
    factors = [p for p in named if p.name not in seeds]
    return Signature(
        defaults={p.name: canonical(p.default) for p in factors if _is_plain(p.default)},
        required=tuple(p.name for p in factors if p.default is p.empty),
        seeds=seeds,
        takes_any=any(p.kind is p.VAR_KEYWORD for p in everything),
    )


def _is_plain(value: object) -> bool:
    try:
        json.dumps(canonical(value))
    except TypeError:
        return False
    return True
