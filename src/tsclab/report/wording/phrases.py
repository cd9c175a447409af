"""Levels, lists and counts as they read in a sentence."""

from collections.abc import Iterable

from tsclab.analysis.levels import Scope, level_text


def listing(items: Iterable[object], most: int = 10) -> str:
    """The items as "a, b and c"; those past the first `most` are only counted."""
    names = [level_text(item) for item in items]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(n: int, noun: str) -> str:
    """Such as "1 dataset" or "2 datasets"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def scope_note(scope: Scope) -> str:
    """What was held fixed and what was averaged, in whole sentences."""
    if scope.mixed:
        return f"In this study {listing(scope.mixed)} change together, so their effects are mixed."
    fixed = [f"{f} = {level_text(at[0])}" for f, at in scope.levels.items() if len(at) == 1]
    swept = [f"{f} ({listing(at)})" for f, at in scope.levels.items() if len(at) > 1]
    sentences = [f"At {listing(fixed)}."] if fixed else []
    if swept:
        sentences.append(f"Averaged over {listing(swept)}.")
    if swept and scope.n_left_out:
        left_out = counted(scope.n_left_out, "condition")
        sentences.append(f"Only shared levels are used, which leaves out {left_out}.")
    return " ".join(sentences)
