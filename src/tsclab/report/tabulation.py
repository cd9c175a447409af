"""A table as the page shows it: plain headings, numbers as text, and blocks that fit on paper."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
from rich.cells import cell_len

from tsclab.analysis.overview import Analysis
from tsclab.report.exhibits import Table
from tsclab.report.headings import heading, plain, plain_terms
from tsclab.report.text import column_text

MOST_CHARACTERS = 600
LONG, PADDING, PRINTED_LINE = 30, 2, 104
"""In letters: text that may break anywhere, the space beside a cell, and the width of a sheet."""
OF_NAMES = {"stress", "factor", "other", "descriptor", "quantity", "metric"}
OF_TERMS = {"at", "term"}
INTERVALS = {("low", "high"), ("loss_low", "loss_high")}


@dataclass(frozen=True)
class Column:
    """A heading and its cells. `kind` is "number", "model" or "text"."""

    heading: str
    cells: list[str]
    kind: str

    @cached_property
    def is_long(self) -> bool:
        """Whether its text may break anywhere."""
        return max(map(cell_len, self.cells), default=0) > LONG

    @cached_property
    def least_width(self) -> int:
        """The letters that it takes when every line is broken."""
        words = self.heading.split() + self.cells
        if self.kind == "text":
            words = " ".join(words).split()
        widest = LONG if self.is_long else max(map(cell_len, words), default=0)
        return widest + PADDING * (1 + (self.kind == "model"))


@dataclass(frozen=True)
class Tabulation:
    """The first `n_shown` of a table's `n_rows`."""

    columns: list[Column]
    n_shown: int
    n_rows: int

    @property
    def blocks(self) -> list[list[Column]]:
        """The columns, as many at a time as fit on paper. Each block repeats the first."""
        blocks = [self.columns[:2]]
        for column in self.columns[2:]:
            if sum(each.least_width for each in (*blocks[-1], column)) > PRINTED_LINE:
                blocks.append(self.columns[:1])
            blocks[-1].append(column)
        return blocks


def tabulate(table: Table, frame: pd.DataFrame, analysis: Analysis) -> Tabulation:
    """The two ends of an interval share a column, and columns without a value are left out."""
    shown = frame.head(table.rows).drop(columns=list(table.hidden), errors="ignore")
    if "shared_noise" in shown and frame["shared_noise"].nunique() < 2:
        shown = shown.drop(columns="shared_noise")  # the page flags it once, at the top
    models, factors = set(analysis.run.models["model"]), analysis.run.factors
    columns: list[Column] = []
    for previous, (name, values) in zip(["", *shown], shown.items(), strict=False):
        name = str(name)
        reword = plain if name in OF_NAMES else plain_terms if name in OF_TERMS else str
        texts = column_text(name, values, factors, table.formats.get(name))
        cells = [_clipped(reword(text)) for text in texts]
        if (previous, name) in INTERVALS:
            start = columns.pop()
            columns.append(replace(start, cells=list(map(_between, start.cells, cells))))
        else:
            words = table.headings.get(name, name if name in models else heading(name))
            columns.append(Column(words, cells, _kind(words, values, cells, models)))
    columns = [each for each in columns if any(each.cells) or each.heading in models]
    return Tabulation(columns, len(shown), len(frame))


def _between(low: str, high: str) -> str:
    return f"{low or '…'} to {high or '…'}" if low or high else ""


def _kind(words: str, values: pd.Series, cells: list[str], models: set[str]) -> str:
    if pd.api.types.is_any_real_numeric_dtype(values):
        return "number"
    return "model" if words in ("Model", "Against") and models.issuperset(cells) else "text"


def _clipped(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
