"""The one error that means "your input is wrong", and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A study, file or option that cannot be used. The message names the cause."""


def unknown(kind: str, value: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one suggested."""
    names = list(choices)
    nearest = get_close_matches(str(value), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {value!r}.{hint} Valid choices: {', '.join(names)}.")
