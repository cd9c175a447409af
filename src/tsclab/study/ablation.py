"""A study's `[ablation]` tables: each changed setting of a model runs as a model of its own."""

from collections.abc import Iterator
from inspect import Parameter, signature
from typing import Any, NamedTuple

from tsclab.errors import InputError, unknown
from tsclab.study.grid import cell, combinations, label, levels
from tsclab.study.models import ModelGrid, build_model
from tsclab.study.spec import Study


class Variant(NamedTuple):
    """A model of an ablation, the name of its `reference`, and its level of each parameter that
    the ablation changes. The reference is a variant of itself."""

    model: ModelGrid
    reference: str
    parameters: dict[str, Any]


def variants(study: Study, models: list[ModelGrid]) -> list[Variant]:
    """For each ablation: its reference among `models`, and then every setting that differs."""
    by_name = {model.name: model for model in models}
    found: list[Variant] = []
    for name, tables in study.ablation.items():
        if name not in by_name:
            raise InputError(f"ablation.{name}: {unknown('model', name, by_name)}")
        try:
            found += _variants_of(by_name[name], study.models[name], tables)
        except InputError as error:
            raise InputError(f"ablation.{name}: {error}") from error.__cause__
    for model, reference, _ in found:
        if model.name != reference and model.name in by_name:
            raise InputError(
                f"The ablation of {reference} makes {model.name!r}. Rename that model."
            )
    return found


def _variants_of(reference: ModelGrid, entry: Any, tables: list[dict]) -> Iterator[Variant]:
    entry = entry if isinstance(entry, dict) else {"estimator": entry}
    names = list(dict.fromkeys(name for table in tables for name in table))
    for name in names:
        if name in ("estimator", "flatten"):
            raise InputError(f"{name} is no parameter. List the other estimator under models.")
        if len(levels(name, entry.get(name))) > 1:
            raise InputError(f"models.{reference.name} is the reference, so give it one {name}.")
    own = {name: cell(_parameter(reference.settings[0].estimator, name)) for name in names}
    seen = [own]
    yield Variant(reference, reference.name, own)
    for setting in (setting for table in tables for setting in combinations(table)):
        changed = {name: value for name, value in setting.items() if cell(value) != own[name]}
        parameters = own | {name: cell(value) for name, value in changed.items()}
        if parameters not in seen:
            seen.append(parameters)
            # Each value is wrapped, since a bare list would be swept.
            model = build_model(reference.name, entry | {k: [v] for k, v in changed.items()})
            name = f"{reference.name} {label(changed)}"
            yield Variant(
                ModelGrid(name, model.settings, model.flatten), reference.name, parameters
            )
    if len(seen) == 1:
        raise InputError("it changes nothing. List values that the reference does not have.")


def _parameter(estimator: Any, name: str) -> Any:
    """The value that an estimator has, or else its constructor's default."""
    known = estimator.get_params() if hasattr(estimator, "get_params") else vars(estimator)
    if name in known:
        return known[name]
    declared = signature(type(estimator)).parameters.get(name)
    return None if declared is None or declared.default is Parameter.empty else declared.default
