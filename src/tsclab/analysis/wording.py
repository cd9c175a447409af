"""Levels, lists and counts as they read in a sentence."""

from collections.abc import Iterable


def level_text(level: object) -> str:
    """A factor's level, without the ".0" of a whole number."""
    return f"{level:.10g}" if isinstance(level, float) else str(level)


def listing(items: Iterable[object], most: int = 10) -> str:
    """The items as "a, b and c"; those past the first `most` are only counted."""
    names = [level_text(item) for item in items]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(n: int, noun: str) -> str:
    """Such as "1 dataset" or "2 datasets"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
