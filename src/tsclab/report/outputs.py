"""A run's tables and figures, in memory or on disk."""

import io
from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from tsclab.analysis.overview import Analysis
from tsclab.report.contents import exhibits
from tsclab.report.exhibits import Chart, Exhibit, OnAccess, Section, Table
from tsclab.report.page import render
from tsclab.report.plots.canvas import DPI, STYLE
from tsclab.report.text import as_csv
from tsclab.results.outputs import REPORT, replace_files


def tables(analysis: Analysis) -> Mapping[str, pd.DataFrame]:
    """The tables that apply to a run, by name. Each is computed when it is looked up."""
    return _of_kind(Table, exhibits(analysis))


def figures(analysis: Analysis) -> Mapping[str, Figure]:
    """The figures that apply to a run, by name. Each is drawn when it is looked up."""
    return _of_kind(Chart, exhibits(analysis))


def write_report(analysis: Analysis, folder: Path) -> Path:
    """Write ``report.html``, which is returned, ``figures/`` and ``tables/``.

    Figures and tables that an earlier report wrote, and that no longer apply, are removed.
    """
    shown = list(exhibits(analysis))
    frames = dict(_of_kind(Table, shown))
    images = {name: _images(figure) for name, figure in _of_kind(Chart, shown).items()}
    sections = [Section(t, [each for _, each in own]) for t, own in groupby(shown, itemgetter(0))]
    page = render(
        analysis, sections, frames, {name: kinds["png"] for name, kinds in images.items()}
    )

    files: list[tuple[str, str | bytes]] = [
        *((f"tables/{name}.csv", as_csv(frame)) for name, frame in frames.items()),
        *((f"figures/{n}.{kind}", image) for n in images for kind, image in images[n].items()),
    ]
    replace_files(folder / REPORT, [*files, ("report.html", page)])
    return folder / "report.html"


def _of_kind(kind: type[Exhibit], shown: Iterable[tuple[str, Exhibit]]) -> OnAccess:
    return OnAccess(each for _, each in shown if isinstance(each, kind))


def _images(figure: Figure) -> dict[str, bytes]:
    """The figure as PNG and PDF. It is laid out once; saving would do that for each."""
    images = {}
    with mpl.rc_context(STYLE):
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        for kind, undated in (("png", {}), ("pdf", {"CreationDate": None})):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=kind, dpi=DPI, metadata=undated)
            images[kind] = buffer.getvalue()
    return images
