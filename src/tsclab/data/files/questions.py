"""The error for a source that can be read in several ways, with the options that settle it."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from tsclab.errors import InputError


class Choice(NamedTuple):
    """The options to add `when` something is so. An option that is None is to be left out."""

    when: str
    options: dict[str, Any]


class Question(InputError):
    """A cause, and the ways on. It reads as Python's keywords; a command spells it its own way."""

    def __init__(self, cause: str, *choices: Choice) -> None:
        super().__init__(cause, *choices)
        self.cause, self.choices = cause, choices

    def __str__(self) -> str:
        return self.spelled(_as_keywords)

    def spelled(self, spell: Callable[[dict[str, Any]], str]) -> str:
        """The message, with each choice's options written by `spell`."""
        ways = (f"{when}:\n  {spell(options)}" for when, options in self.choices)
        return "\n".join([self.cause, *ways])


def not_applicable(option: str, reason: str) -> Question:
    """The refusal of an option that would have no effect."""
    return Question(
        f"The option {option} does not apply: {reason}.", Choice("Leave it out", {option: None})
    )


def _as_keywords(options: dict[str, Any]) -> str:
    return ", ".join(
        f"no {name}" if value is None else f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in options.items()
    )
