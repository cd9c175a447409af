"""Validated sets of factors: the base of every generator and of the corruptions."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from tsclab.errors import InputError, unknown

FactorDoc = tuple[str, object, str]
"""A factor's name, its default and a line on what it does."""


def canonical(value: Any, sequence: type = list) -> Any:
    """`value` in its one spelling: Python scalars, 5 for 5.0, and one kind of `sequence`."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, list | tuple):
        return sequence(canonical(item, sequence) for item in value)
    if isinstance(value, dict):
        return {key: canonical(item, sequence) for key, item in value.items()}
    return value


class Factors(BaseModel):
    """An immutable, hashable set of factors. Each field has a default and a description."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    @classmethod
    def build(cls, factors: Mapping[str, object]) -> Self:
        """Validate `factors`; an `InputError` names the first that cannot be used."""
        for name in factors:
            if name not in cls.defaults():
                raise unknown("factor", name, cls.defaults())
        try:
            built = cls(**{name: canonical(value, tuple) for name, value in factors.items()})
        except ValidationError as error:
            raise InputError(cls._explain(error, factors)) from None
        built.check()
        return built

    def check(self) -> None:
        """Refuse values that are valid alone and impossible together."""

    @classmethod
    @cache
    def defaults(cls) -> dict[str, Any]:
        """Each factor's default."""
        return {name: canonical(field.default) for name, field in cls.model_fields.items()}

    @classmethod
    def docs(cls) -> list[FactorDoc]:
        """Each factor's name, default and description."""
        return [
            (name, default, str(cls.model_fields[name].description))
            for name, default in cls.defaults().items()
        ]

    @property
    def changed(self) -> dict[str, Any]:
        """The factors that are not at their default. A factor added later leaves this as it is."""
        given = {name: canonical(getattr(self, name)) for name in sorted(self.model_fields_set)}
        return {name: value for name, value in given.items() if value != self.defaults()[name]}

    @property
    def values(self) -> dict[str, Any]:
        """Every factor, ready for JSON."""
        return self.defaults() | self.changed

    @classmethod
    def _explain(cls, error: ValidationError, factors: Mapping[str, object]) -> str:
        name = str(error.errors()[0]["loc"][0])
        faults = [fault for fault in error.errors() if fault["loc"][0] == name]
        # A factor that takes a number or a list fails as both: quote the form that was meant.
        fault = min(faults, key=lambda fault: fault["type"].endswith("_type"))
        reason = fault["msg"].replace("Input", "it").replace("Tuple", "it")
        reason = reason.replace(" after validation", "")
        meaning = cls.model_fields[name].description
        return f"{name} = {factors[name]!r} is not valid: {reason}. {name}: {meaning}"
