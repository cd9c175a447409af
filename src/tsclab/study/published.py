"""A study's `[published]` table: others' scores on its problems, from a file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tsclab.data.files.formats import blamed_on, read_table
from tsclab.data.files.options import ReadOptions
from tsclab.data.files.tables.cells import GAPS, MINUS, listing, shorten, tidy
from tsclab.data.files.tables.names import find_name, is_bookkeeping
from tsclab.errors import InputError, unknown
from tsclab.evaluation.metrics import METRICS
from tsclab.study.dataset_spec import DatasetSpec
from tsclab.study.spec import Study

_SCORE = re.compile(
    r"(?P<number>-?\d*(?:\.(?P<decimals>\d+))?(?<=\d)(?:e(?P<power>[-+]?\d+))?) ?(?P<percent>%?)"
    r"(?: ?(?:±|\+/?-) ?[\d.]+ ?%?| ?\([\d.]+%?\))?"  # a spread may follow
)
_DASHES = {"-", "--", "\N{EN DASH}", "\N{EM DASH}"}
_FEWEST_TELLING = 3

Cells = dict[str, dict[str, str]]
"""Text by classifier and problem."""


class PublishedScores(NamedTuple):
    """Each classifier's `scores` by the study's own names of the problems.

    They were written with `decimals` places. `one_split` says whether they are from the problems'
    given splits or are means over resamples, and is None where that cannot be told.
    """

    metric: str
    scores: dict[str, dict[str, float]]
    decimals: int
    one_split: bool | None


def read_published(study: Study, datasets: list[DatasetSpec]) -> PublishedScores | None:
    """The scores on the problems that the study runs clean, if it names a file of them."""
    if (published := study.published) is None:
        return None
    clean = {d.source.name: d for d in datasets if not d.corruptions.steps}
    if not clean:
        raise InputError("published: its scores are for clean data, and the study runs none.")
    path, taken = study.folder / published.file.expanduser(), study.models
    bounds = METRICS[published.metric].bounds
    with blamed_on(path):
        cells = _read_cells(path, published.sheet, list(clean))
        scores, decimals = _parse(_chosen(cells, published.models), bounds)
    one_split = None if published.resamples is None else published.resamples == 1
    if one_split is None and published.metric == "accuracy":
        n_tested = {name: d.folding.n_tested for name, d in clean.items() if d.folding.n_folds == 1}
        one_split = _are_whole_cases(scores, decimals, n_tested)
        if one_split is None:
            with suppress(InputError):  # the other columns may tell, if they are scores too
                one_split = _are_whole_cases(*_parse(_chosen(cells, None), bounds), n_tested)
    named = {f"{name} (published)" if name in taken else name: own for name, own in scores.items()}
    return PublishedScores(published.metric, named, decimals, one_split)


def _read_cells(path: Path, sheet: str | None, problems: list[str]) -> Cells:
    """The cells of the study's problems, whether they are the table's rows or its columns."""
    with path.open("rb") as file:
        table = read_table(path.name, file, ReadOptions(sheet=sheet))
    if not table.has_header or any(map(_score_in, list(table.columns)[1:])):
        raise InputError("It has no header. Its first row must name the classifiers.")
    columns = {name: list(map(_text, table.columns[name].to_pylist())) for name in table.columns}
    if table.decimal == ",":
        columns = {name: [c.replace(",", ".") for c in cells] for name, cells in columns.items()}
    as_written = [[name, *cells] for name, cells in columns.items()]
    turned = [list(row) for row in zip(*as_written, strict=True)]
    views = [(lines, names) for lines in (as_written, turned) for names in lines[:3]]
    lines, names = max(views, key=lambda view: len(_places(problems, view[1])))
    places = _places(problems, names)
    if not places:
        raise InputError(
            f"It names none of the study's problems, {listing(problems)}. It needs a row per "
            "problem, with the name first, and a column per classifier."
        )
    if twice := [names[at] for at in places.values() if names.count(names[at]) > 1]:
        raise InputError(f"It lists {listing(twice)} more than once. Give each problem one row.")
    others = [line for line in lines if line is not names and not is_bookkeeping(line[0])]
    classifiers = [line[0] for line in others]
    if twice := [name for name in dict.fromkeys(classifiers) if classifiers.count(name) > 1]:
        raise InputError(f"It lists {listing(twice)} more than once. Rename them.")
    return {line[0]: {problem: line[at] for problem, at in places.items()} for line in others}


def _text(cell: Any) -> str:
    return "" if cell is None else tidy(cell)


def _places(problems: list[str], names: list[str]) -> dict[str, int]:
    """Where each problem is among `names`, in any letter case."""
    distinct = list(dict.fromkeys(names))
    found = {problem: find_name(problem, distinct) for problem in problems}
    return {problem: names.index(name) for problem, name in found.items() if name}


def _chosen(cells: Cells, models: list[str] | None) -> Cells:
    """The named classifiers, or every column that holds a score for some problem."""
    scored = [name for name, own in cells.items() if any(map(_score_in, own.values()))]
    if not scored:
        raise InputError("It holds no score for any of the study's problems.")
    chosen = {}
    for wanted in models or scored:
        if (name := find_name(wanted, cells)) is None:
            raise unknown("classifier", wanted, scored)
        if name not in scored:
            raise InputError(f"{name} has no score for any of the study's problems.")
        chosen[name] = cells[name]
    return chosen


def _score_in(cell: str) -> re.Match[str] | None:
    return _SCORE.fullmatch(cell.lower().replace(MINUS, "-"))


def _parse(cells: Cells, bounds: tuple[float, float]) -> tuple[dict[str, dict[str, float]], int]:
    """The scores as shares, though they be written in percent; and their most decimal places."""
    found = {name: _numbers(name, own) for name, own in cells.items()}
    in_percent = [
        name
        for name, own in found.items()
        if any(m["percent"] or float(m["number"]) > bounds[1] for m in own.values())
    ]
    if in_percent and len(in_percent) < len(found):
        raise InputError(
            f"The values of {listing(in_percent)} are on another scale than the rest. Write all as "
            "shares or all in percent, or list the classifiers under models."
        )
    scale = 100 if in_percent else 1
    for name in in_percent:
        for problem, match in found[name].items():
            if 0 < float(match["number"]) <= 1 and not match["percent"]:
                raise InputError(
                    f"{name} has {cells[name][problem]} for {problem}, on another scale than its "
                    "other values. Write all as shares or all in percent."
                )
    scores = {
        name: {problem: float(match["number"]) / scale for problem, match in own.items()}
        for name, own in found.items()
    }
    for name, own in scores.items():
        for problem, score in own.items():
            if not bounds[0] <= score <= bounds[1]:
                raise InputError(
                    f"{name} has {cells[name][problem]} for {problem}, which is no score. Correct "
                    "it, or list the classifiers under models."
                )
    matches = [match for own in found.values() for match in own.values()]
    places = max(len((m["decimals"] or "").rstrip("0")) - int(m["power"] or 0) for m in matches)
    return scores, places + 2 * bool(in_percent)


def _numbers(name: str, cells: Mapping[str, str]) -> dict[str, re.Match[str]]:
    numbers = {}
    for problem, cell in cells.items():
        if match := _score_in(cell):
            numbers[problem] = match
        elif cell.lower() not in GAPS | _DASHES:
            raise InputError(
                f"{name} has {shorten(cell)!r} for {problem}, which is not a number. Write values "
                "like 0.912, and leave a missing one empty."
            )
    return numbers


def _are_whole_cases(
    scores: dict[str, dict[str, float]], decimals: int, n_tested: dict[str, int]
) -> bool | None:
    """Whether the accuracies are whole numbers of test cases, as means over resamples seldom are.

    A value tells only if it is below 1, and precise to a tenth of a case. Some may miss, since
    copies of an archive can differ by a case.
    """
    step = 10.0 ** -min(decimals, 6)
    whole = [
        abs(score * n - round(score * n)) <= 0.501 * step * n
        for own in scores.values()
        for problem, score in own.items()
        if 0 < (n := n_tested.get(problem, 0)) <= 0.1 / step and score < 1
    ]
    if len(whole) < _FEWEST_TELLING or 0.3 < np.mean(whole) < 0.7:
        return None
    return bool(np.mean(whole) > 0.5)
