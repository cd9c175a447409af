"""A LaTeX file per table, to be read with \\input."""

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from tsclab.analysis.comparison import MARK, Comparison
from tsclab.analysis.measures import title
from tsclab.evaluation.metrics import METRICS
from tsclab.report.files import safe_names
from tsclab.report.text import capital, column_text, rank, score, short
from tsclab.results.outputs import EXPORT, replace_files

LONGEST_ON_A_PAGE = 40
MOST_MODELS, MOST_LETTERS = 8, 42  # across the page of an article; longer headings stand upright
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
        MARK: r"\textsuperscript{\dag}",
    }
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)


def write_latex(
    tables: Mapping[str, pd.DataFrame],
    factors: list[str],
    folder: Path,
    problems: Comparison | None = None,
    model: str = "",
) -> None:
    """Write ``NAME.tex`` for each table, with its numbers as the report shows them.

    A benchmark's table of `problems` is set as papers have it, with the record of `model`.
    """
    texts = {name: _tabular(table, factors) for name, table in tables.items()}
    if problems is not None:
        texts["problems"] = _problem_tables(problems.marked, model)
    files = zip(safe_names(texts), texts.values(), strict=True)
    replace_files(folder / EXPORT, ((f"{name}.tex", text) for name, text in files))


def _tabular(table: pd.DataFrame, factors: list[str]) -> str:
    """A column that only names the metric becomes a line above the headings."""
    above = []
    last = set(table.iloc[:, -1]) if list(table.columns[-1:]) == ["metric"] else set()
    if len(last) == 1 and (metric := last.pop()) in METRICS:
        table = table.iloc[:, :-1]
        above = [_across(table.shape[1], capital(title(metric)))]
    alignment = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    columns = [column_text(str(name), values, factors) for name, values in table.items()]
    head = [*above, _row(map(_escaped, map(str, table.columns)))]
    body = [_row(map(_escaped, cells)) for cells in zip(*columns, strict=True)]
    return _needs(body) + _environment(alignment, head, body)


def _problem_tables(comparison: Comparison, model: str) -> str:
    """A row per problem with its best in bold; then means, mean ranks, and wins, ties and losses.

    Models that would not fit across a page go into further tables.
    """
    scores, ranks = comparison.scores, comparison.mean_ranks[comparison.models]
    means, is_best = scores.mean(), comparison.ranks("min") == 1
    rows = [
        (str(problem), _bold(own.map(score), best))
        for (problem, own), (_, best) in zip(scores.iterrows(), is_best.iterrows(), strict=True)
    ]
    totals = [
        ("Mean", _bold(means.map(score), (means - means.iloc[0]).abs() < 1e-10)),
        ("Mean rank", _bold(ranks.map(rank), ranks == ranks.min())),
    ]
    records = {other: comparison.versus(model, other) for other in scores if other != model}
    for count in ("wins", "ties", "losses"):
        counts = {other: str(record[count]) for other, record in records.items()}
        totals.append((f"{capital(count)} of {short(model, 20)}", counts | {model: "--"}))
    key = f"{capital(title(comparison.measure))}, the best in bold."
    parts = np.array_split(comparison.models, math.ceil(len(means) / MOST_MODELS))
    tables = []
    for models in (part.tolist() for part in parts):
        names = [_escaped(name) for name in models]
        if sum(max(len(name), 6) for name in models) > MOST_LETTERS:
            names = [rf"\rotatebox{{90}}{{{name}}}" for name in names]
        body = [
            _row([_escaped(name), *(cells[m] for m in models)]) for name, cells in rows + totals
        ]
        body.insert(len(rows), r"\midrule")
        marked = f" {MARK} Published." if set(models) & set(comparison.published) else ""
        head = [_across(len(models) + 1, key + marked), _row(["Problem", *names])]
        tables.append(_environment("l" + "r" * len(models), head, body))
    start = r"\begingroup\footnotesize\setlength{\tabcolsep}{2pt}" + "\n"
    return _needs(body, "graphicx") + start + "\n\\medskip\n".join(tables) + "\\endgroup\n"


def _bold(texts: pd.Series, is_best: pd.Series) -> dict[str, str]:
    return {name: rf"\textbf{{{text}}}" if is_best[name] else text for name, text in texts.items()}


def _needs(body: list[str], *more: str) -> str:
    packages = ",".join(["booktabs", *more, *["longtable"] * (len(body) > LONGEST_ON_A_PAGE)])
    return rf"% Needs \usepackage[T1]{{fontenc}} and \usepackage{{{packages}}}." + "\n"


def _environment(alignment: str, head: list[str], body: list[str]) -> str:
    is_long = len(body) > LONGEST_ON_A_PAGE
    environment = "longtable" if is_long else "tabular"
    lines = [
        rf"\begin{{{environment}}}{{{alignment}}}",
        r"\toprule",
        *head,
        r"\midrule" + r" \endhead" * is_long,
        *body,
        r"\bottomrule",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _across(n_columns: int, text: str) -> str:
    return _row([rf"\multicolumn{{{n_columns}}}{{l}}{{{_escaped(text)}}}"])


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _escaped(text: str) -> str:
    return LIGATURE.sub(r"\1{}", text.translate(ESCAPES))
