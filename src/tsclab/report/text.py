"""Text and numbers on their way out. Users' text stays text."""

import re

import pandas as pd

from tsclab.analysis.levels import level_text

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


def column_text(name: str, values: pd.Series, factors: list[str]) -> list[str]:
    """A table's column as a reader sees it. An undefined value is empty."""
    if pd.api.types.is_bool_dtype(values):
        return ["yes" if value else "" for value in values]
    if not pd.api.types.is_float_dtype(values) or name in (*factors, "from", "to"):
        return ["" if pd.isna(value) else level_text(value) for value in values]
    if name == "p" or name.startswith("p_") or name.endswith("_seconds"):
        style = ".3g"
    else:
        style = ",.2f" if values.abs().max() > 1.0001 else "z.4f"
    return ["" if pd.isna(value) else format(value, style) for value in values]
