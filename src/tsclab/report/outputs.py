"""A run's tables and figures, in memory or on disk."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from tsclab.analysis.overview import Analysis
from tsclab.report.contents import parts
from tsclab.report.exhibits import Chart, Exhibit, OnAccess, Part, Table
from tsclab.report.page import render
from tsclab.report.pictures import pictures
from tsclab.report.text import as_csv
from tsclab.results.outputs import EXPORT, REPORT, SCORES, STUDY, listed, replace_files


def tables(analysis: Analysis) -> Mapping[str, pd.DataFrame]:
    """The tables that apply to a run, by name. Each is computed when it is looked up."""
    return _of_kind(Table, parts(analysis))


def tables_to_export(analysis: Analysis) -> Mapping[str, pd.DataFrame]:
    """Those of `tables` that the page shows, and does not only link to."""
    found = (part for _, part in parts(analysis))
    return OnAccess(part for part in found if isinstance(part, Table) and not part.file_only)


def figures(analysis: Analysis) -> Mapping[str, Figure]:
    """The figures that apply to a run, by name. Each is drawn when it is looked up."""
    return _of_kind(Chart, parts(analysis))


def write_report(analysis: Analysis, folder: Path) -> Path:
    """Write ``report.html``, which is returned, ``figures/`` and ``tables/``.

    Figures and tables that an earlier report wrote, and that no longer apply, are removed.
    """
    shown = list(parts(analysis))
    frames = dict(_of_kind(Table, shown))
    drawn = pictures(_of_kind(Chart, shown))
    page = render(analysis, shown, frames, drawn, _other_outputs(folder))
    files: list[tuple[str, str | bytes]] = [
        *((f"tables/{name}.csv", as_csv(frame)) for name, frame in frames.items()),
        *((f"figures/{n}.{kind}", f) for n, p in drawn.items() for kind, f in p.files.items()),
    ]
    replace_files(folder / REPORT, [*files, ("report.html", page)])
    return folder / "report.html"


def _of_kind(kind: type[Exhibit], shown: Iterable[tuple[str, Part]]) -> OnAccess:
    return OnAccess(each for _, each in shown if isinstance(each, kind))


def _other_outputs(folder: Path) -> list[str]:
    """The scores, the study and the exports that tsclab has written there, and that are left."""
    names = [name for ledger in (SCORES, STUDY, EXPORT) for name in listed(folder / ledger)]
    names += [f"latex/{name}" for name in listed(folder / "latex" / EXPORT)]
    names += [f"{name}/" for name in ("latex", "tsml") if (folder / name / EXPORT).is_file()]
    return [name for name in names if (folder / name).exists()]
