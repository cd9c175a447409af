"""An answer as text for a terminal."""

from collections.abc import Sequence
from itertools import zip_longest
from textwrap import wrap

import pandas as pd

from tsclab.report.wording.answer import Answer

COLUMNS, LINES = 79, 23


def table_text(table: pd.DataFrame, width: int = COLUMNS) -> str:
    """A row per model."""
    return table.set_index("model").to_string(
        na_rep="", float_format="{:.3f}".format, index_names=False, line_width=width
    )


def models_text(answer: Answer) -> str:
    """Each model's verdict, score and costs, in one block: the last columns go if they must."""
    table = answer.table.drop(columns=["behind the best", "seconds"], errors="ignore")
    texts = [table_text(table.iloc[:, :n], 10_000) for n in range(table.shape[1], 2, -1)]
    return next((t for t in texts if max(map(len, t.splitlines())) <= COLUMNS), texts[-1])


def folded(text: str, indent: str = "") -> list[str]:
    """The lines of a paragraph. Names, paths and numbers stay whole."""
    return wrap(
        text, COLUMNS, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def brief(parts: dict[str, list[str]], room: int) -> list[str]:
    """A paragraph for each question, with as many of its sentences as `room` lines hold.

    Every question gets its first sentence. Then they take turns, and each stops at the first that
    does not fit.
    """

    def lines(kept: dict[str, Sequence[str]]) -> list[str]:
        return [x for head, said in kept.items() for x in folded(" ".join([head, *said]), "  ")]

    kept: dict[str, Sequence[str]] = {heading: said[:1] for heading, said in parts.items()}
    for turn, sentences in enumerate(zip_longest(*parts.values())):
        for heading, sentence in zip(parts, sentences, strict=True):
            longer = kept | {heading: [*kept[heading], sentence]}
            if sentence and len(kept[heading]) == turn and len(lines(longer)) <= room:
                kept = longer
    return lines(kept)
