"""A study's `[models]` tables, turned into estimators."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, isclass, signature
from typing import Any

from sklearn.base import clone

import tsclab.models
from tsclab.code import dependencies, version
from tsclab.errors import InputError, unknown
from tsclab.models.adapter import EstimatorAdapter, is_tabular
from tsclab.models.algorithm import Algorithm
from tsclab.models.base import StagedClassifier
from tsclab.models.catalog import BUILT_IN
from tsclab.study.fingerprint import fingerprint
from tsclab.study.grid import combinations, label
from tsclab.study.imports import find_class


@dataclass(frozen=True)
class Setting:
    """One point of a model's grid. `key` changes with its parameters and its code."""

    label: str
    key: str
    estimator: Any


@dataclass(frozen=True, eq=False)
class ModelGrid:
    """A named grid of unfitted estimators of one class."""

    name: str
    settings: tuple[Setting, ...]
    flatten: bool

    @property
    def kind(self) -> Any:
        """The class of the estimators."""
        return type(self.settings[0].estimator)

    @cached_property
    def built_in(self) -> bool:
        """Whether it runs in two stages. A user's subclass may override anything, so does not."""
        return _is_built_in(self.kind)

    @property
    def guesses(self) -> bool:
        """Whether it ignores the series."""
        return self.kind.__name__ == "DummyClassifier" or (
            issubclass(self.kind, StagedClassifier) and self.kind.guesses
        )

    @cached_property
    def min_length(self) -> int:
        """The shortest series that every setting can take."""
        return max(s.estimator.min_length() for s in self.settings) if self.built_in else 1

    @cached_property
    def members(self) -> set[str]:
        """The keys of the settings that it combines, and so can fit for them at no cost."""
        members = self.settings[0].estimator.members() if self.built_in else {}
        return {_key(member, flatten=False) for member in members.values()}

    @property
    def joins(self) -> bool:
        """Whether workers can share its first stage."""
        return self.built_in and self.kind.algorithm.join is not Algorithm.join

    def algorithm(self, shape: tuple[int, int], seed: int) -> Algorithm:
        """What fits the grid. A built-in grid must have one `random_state` throughout."""
        estimators = [setting.estimator for setting in self.settings]
        if not self.built_in:
            return EstimatorAdapter(estimators, shape, seed, self.flatten)
        own_seed = estimators[0].random_state
        return self.kind.algorithm(estimators, shape, seed if own_seed is None else own_seed)


def grid_of(entry: Any) -> dict[str, Any]:
    """The parameters in a model's entry, without the keys that are tsclab's own."""
    if not isinstance(entry, dict):
        return {}
    return {key: value for key, value in entry.items() if key not in ("estimator", "flatten")}


def build_model(name: str, entry: Any) -> ModelGrid:
    """Make and check every setting of one entry of a study's models."""
    table = entry if isinstance(entry, dict) else {"estimator": entry}
    try:
        template = _template(name, table.get("estimator"))
        grid = list(combinations(grid_of(table)))
        estimators = [_configure(template, parameters) for parameters in grid]
        flatten = table.get("flatten", is_tabular(estimators[0]) and _from_library(estimators[0]))
        if flatten and _is_built_in(type(estimators[0])):
            raise InputError("flatten is for outside estimators: built-in models take series.")
        if not isinstance(flatten, bool):
            raise InputError(f"flatten = {flatten!r} is not valid: give true or false.")
    except InputError as error:
        raise InputError(f"models.{name}: {error}") from error.__cause__
    settings: dict[str, Setting] = {}
    for parameters, estimator in zip(grid, estimators, strict=True):
        key = _key(estimator, flatten)
        settings.setdefault(key, Setting(label(parameters) or "default", key, estimator))
    return ModelGrid(name, tuple(settings.values()), flatten)


def _key(estimator: Any, flatten: bool) -> str:
    adapter = None if _is_built_in(type(estimator)) else EstimatorAdapter
    return fingerprint([estimator, flatten, adapter])


def _is_built_in(kind: type) -> bool:
    return issubclass(kind, StagedClassifier) and kind.__module__.startswith("tsclab.")


def _from_library(estimator: Any) -> bool:
    """Whether it is, or extends, an installed estimator. An author's own class has the tags of a
    tabular one unless they say otherwise, though it was written for series."""
    homes = [kind.__module__ for kind in type(estimator).__mro__ if "fit" in vars(kind)]
    return any(version(home.partition(".")[0]) and not dependencies(home).files for home in homes)


def _template(name: str, estimator: Any) -> Any:
    """The class or object that the settings are made from."""
    wanted = estimator
    if estimator is None:
        wanted = name.lower() if name.lower() in BUILT_IN else name
    if not isinstance(wanted, str):
        if not (hasattr(wanted, "fit") and hasattr(wanted, "predict")):
            raise InputError(f"estimator = {wanted!r} has no fit and predict methods.")
        return wanted
    if wanted in BUILT_IN:
        return getattr(tsclab.models, BUILT_IN[wanted].class_name)
    if estimator is None and wanted.islower() and ":" not in wanted:
        raise InputError(
            f"{unknown('model', name, BUILT_IN)} For any other, add "
            'estimator = "AeonClassName" or "package.module:Class".'
        )
    return find_class(wanted)


def _configure(template: Any, parameters: dict[str, Any]) -> Any:
    _check_names(template, parameters)
    estimator: Any
    try:
        if isclass(template):
            estimator = template(**parameters)
        else:
            estimator = clone(template, safe=False)
            if parameters:
                estimator.set_params(**parameters)
        if _is_built_in(type(estimator)):
            _check_seed(estimator.random_state)
            estimator.check_parameters()
        elif type(estimator).__module__.startswith("sklearn.") and hasattr(
            estimator,
            "_parameter_constraints",  # others inherit these, and may allow more
        ):
            estimator._validate_params()
    except InputError:
        raise
    except Exception as error:  # among them, aeon's message that names a missing package
        raise InputError(str(error)) from error
    return estimator


def _check_names(template: Any, parameters: dict[str, Any]) -> None:
    accepted: Mapping[str, Any]
    if isclass(template):
        accepted = signature(template).parameters
        if any(parameter.kind is Parameter.VAR_KEYWORD for parameter in accepted.values()):
            return
    else:
        accepted = template.get_params() if hasattr(template, "get_params") else {}
    for key, value in parameters.items():
        if key not in accepted:
            raise InputError(f"{key} = {value!r}: {unknown('parameter', key, accepted)}")


def _check_seed(seed: Any) -> None:
    if seed is not None and not (isinstance(seed, int) and 0 <= seed < 2**32):
        raise InputError(f"random_state = {seed!r} is not valid in a study: give a whole number.")
