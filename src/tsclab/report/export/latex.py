"""A LaTeX file per table, to be read with \\input."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from tsclab.report.files import safe_names
from tsclab.report.text import column_text
from tsclab.results.outputs import EXPORT, replace_files

LONGEST_ON_A_PAGE = 40
LIGATURE = re.compile(r"([-,])(?=\1)")
ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        "[": "{[}",  # at the start of a row, [ and * would be arguments of the \\ before it
        "*": "{*}",
    }
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)


def write_latex(tables: Mapping[str, pd.DataFrame], factors: list[str], folder: Path) -> None:
    """Write ``NAME.tex`` for each table, with its numbers as the report shows them."""
    files = zip(safe_names(tables), tables.values(), strict=True)
    replace_files(
        folder / EXPORT,
        ((f"{name}.tex", _tabular(table, factors)) for name, table in files),
    )


def _tabular(table: pd.DataFrame, factors: list[str]) -> str:
    is_long = len(table) > LONGEST_ON_A_PAGE
    environment = "longtable" if is_long else "tabular"
    alignment = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    columns = [column_text(str(name), values, factors) for name, values in table.items()]
    lines = [
        rf"% Needs \usepackage[T1]{{fontenc}} and \usepackage{{booktabs{',longtable' * is_long}}}.",
        rf"\begin{{{environment}}}{{{alignment}}}",
        r"\toprule",
        _row(map(str, table.columns)),
        r"\midrule" + r" \endhead" * is_long,
        *map(_row, zip(*columns, strict=True)),
        r"\bottomrule",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(LIGATURE.sub(r"\1{}", cell.translate(ESCAPES)) for cell in cells) + r" \\"
