"""The reading options as flags, and a reader's advice as a command."""

import inspect
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import fields
from itertools import count
from typing import Annotated, Any

from typer import Option

from tsclab.data.files.options import ReadOptions


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command's ``**reading`` a flag for each reading option, after its arguments."""
    own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
    flags = [
        inspect.Parameter(
            option.name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=None,
            annotation=Annotated[
                str | None,
                Option(
                    _flag(option.name),
                    metavar=option.metadata["value"],
                    help=option.metadata["help"],
                ),
            ],
        )
        for option in fields(ReadOptions)
    ]
    n_arguments = sum(parameter.default is parameter.empty for parameter in own)
    parameters = [*own[:n_arguments], *flags, *own[n_arguments:]]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def command_with(arguments: Sequence[str], options: dict[str, Any]) -> str:
    """The command that was typed, with some options added, replaced or left out."""
    flags = {_flag(name): value for name, value in options.items()}
    kept, remaining = [], iter(arguments)
    for argument in remaining:
        if argument in flags:
            next(remaining, None)
        elif argument.partition("=")[0] not in flags:
            kept.append(argument)
    added = [word for flag, value in flags.items() if value is not None for word in (flag, value)]
    return shlex.join(["tsclab", *kept, *map(str, added)])


def fit_command(source: str, reading: dict[str, Any], model: str) -> str:
    """The command that fits a model on a source, and saves it under a name that is free."""
    names = (f"{model}{f'-{number}' if number > 1 else ''}.tsclab" for number in count(1))
    out = next(name for name in names if not os.path.lexists(name))
    source = f"./{source}" if source.startswith("-") else source
    return command_with(["fit", source], reading | {"model": model, "out": out})


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
