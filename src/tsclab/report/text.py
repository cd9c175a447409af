"""Text and numbers on their way out. Users' text stays text."""

import re
from collections.abc import Callable
from functools import partial

import pandas as pd

from tsclab.analysis.levels import level_text
from tsclab.report.wording.phrases import rounded

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def as_csv(frame: pd.DataFrame) -> str:
    """`frame` without its index.

    Text that a spreadsheet would run as a formula gets a leading apostrophe, in cells and
    headings alike. Numbers, and text such as ``-1`` that is only a number, are left as they are.
    """
    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        values = safe[column].astype(object)
        risky = {text: _inert(text) for text in values.unique() if _inert(text) is not text}
        if risky:
            safe[column] = values.map(risky).fillna(values)
    return safe.to_csv(index=False, header=[_inert(name) for name in frame.columns])


def _inert(value: object) -> object:
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value


def capital(text: str) -> str:
    """`text` with its first letter raised, and no other lowered."""
    return text[:1].upper() + text[1:]


def short(name: object, most: int = 28) -> str:
    """A name or level on one line of at most `most` characters, keeping both of its ends."""
    text = " ".join(level_text(name).split())
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


# Each kind of number is rounded by one function, in sentences, tables and figures alike.


def score(value: float) -> str:
    """A score, or a gap between two."""
    return f"{value:z.3f}" if abs(value) < 10 else rounded(value, 3)


def percent(share: float) -> str:
    """A share. Only none is 0%, and only all is 100%."""
    text = f"{share:z.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 1e-9 < share < 1 - 1e-9 else text


def amount(level: float) -> str:
    """A factor's level as it was written, or to three digits if it was worked out."""
    return level_text(level) if level_text(level) == f"{level:.6g}" else rounded(level, 3)


def p_value(p: float) -> str:
    """A test's p."""
    return f"{p:.2g}"


def rank(mean_rank: float) -> str:
    """A mean rank."""
    return f"{mean_rank:.2f}"


_BY_NAME: dict[str, Callable[[float], str]] = {
    r"p|p_.*": p_value,
    r"(.*_)?seconds": rounded,
    r".*_mib": partial(rounded, digits=3),
    r"(.*_)?share|r2": percent,
    r"(.*_)?level|from|to": amount,
    r"mean_rank": rank,
}


def column_text(
    name: str, values: pd.Series, factors: list[str], write: Callable[[float], str] | None = None
) -> list[str]:
    """A table's column as a reader sees it. An undefined value is empty.

    Its name tells what kind of numbers it holds, unless `write` is given.
    """
    if pd.api.types.is_bool_dtype(values):
        return ["yes" if value else "" for value in values]
    if write is None and pd.api.types.is_float_dtype(values) and name not in factors:
        write = next((kind for names, kind in _BY_NAME.items() if re.fullmatch(names, name)), score)
    return ["" if pd.isna(value) else (write or level_text)(value) for value in values]
