"""Levels, lists and counts as they read in a sentence."""

from collections.abc import Iterable

import pandas as pd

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


def interval(row: pd.Series) -> str:
    """An estimate, such as "0.853 (0.812 to 0.885)"."""
    bounds = "" if pd.isna(row["low"]) else f" ({row['low']:z.3f} to {row['high']:z.3f})"
    return f"{row['value']:z.3f}{bounds}"


def rounded(value: float, digits: int = 2) -> str:
    """A positive number to some significant digits, without an exponent."""
    return f"{float(f'{value:.{digits}g}'):,.12f}".rstrip("0").rstrip(".")


def time_text(seconds: float) -> str:
    """The time of a computation."""
    return f"{rounded(seconds * 1000)} ms" if seconds < 1 else f"{rounded(seconds)} s"


def size_text(n_bytes: float) -> str:
    """The size of a model; nothing if it is unknown."""
    if pd.isna(n_bytes):
        return ""
    return f"{rounded(n_bytes / 1e3)} kB" if n_bytes < 1e6 else f"{rounded(n_bytes / 1e6)} MB"


def span_text(points: float, rate: float | None) -> str:
    """A stretch of a series, as a time if its rate is known."""
    if rate is None:
        return counted(round(points), "point")
    seconds, units = points / rate, {"days": 86_400, "h": 3600, "min": 60}
    unit = next((name for name, length in units.items() if seconds >= 2 * length), "s")
    return f"{rounded(seconds / units.get(unit, 1), 3)} {unit}"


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
