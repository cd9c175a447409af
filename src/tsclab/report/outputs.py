"""A run's tables and figures, in memory or on disk."""

import io
from collections.abc import Mapping
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from tsclab.analysis.overview import Analysis
from tsclab.report.contents import contents
from tsclab.report.exhibits import Chart, Exhibit, OnAccess, Table
from tsclab.report.files import replace_files
from tsclab.report.page import render
from tsclab.report.plots.canvas import DPI, STYLE
from tsclab.report.text import as_csv
from tsclab.results.run import Run

_LEDGER = ".report-files"


def tables(run: Run, metric: str | None = None) -> Mapping[str, pd.DataFrame]:
    """The tables that apply to `run`, by name. Each is computed when it is looked up.

    Parameters
    ----------
    run : Run
    metric : str, optional
        By default, the one by which the study ranks its models.
    """
    return _of_kind(Table, _exhibits(Analysis(run, metric)))


def figures(run: Run, metric: str | None = None) -> Mapping[str, Figure]:
    """The figures that apply to `run`, by name. Each is drawn when it is looked up.

    Parameters
    ----------
    run : Run
    metric : str, optional
        By default, the one by which the study ranks its models.
    """
    return _of_kind(Chart, _exhibits(Analysis(run, metric)))


def write_report(run: Run, folder: str | Path, metric: str | None = None) -> Path:
    """Write ``report.html``, ``figures/`` (PDF and PNG) and ``tables/`` (CSV).

    Figures and tables that an earlier report wrote, and that no longer apply, are removed.

    Parameters
    ----------
    run : Run
    folder : str or Path
        Created if need be.
    metric : str, optional
        By default, the one by which the study ranks its models.

    Returns
    -------
    Path
        The HTML file.
    """
    analysis, folder = Analysis(run, metric), Path(folder)
    sections = contents(analysis)
    exhibits = [exhibit for section in sections for exhibit in section.exhibits]
    frames = dict(_of_kind(Table, exhibits))
    images = {name: _images(figure) for name, figure in _of_kind(Chart, exhibits).items()}
    page = render(
        analysis, sections, frames, {name: kinds["png"] for name, kinds in images.items()}
    )

    files: list[tuple[str, str | bytes]] = [
        *((f"tables/{name}.csv", as_csv(frame)) for name, frame in frames.items()),
        *((f"figures/{n}.{kind}", image) for n in images for kind, image in images[n].items()),
    ]
    replace_files(folder / _LEDGER, files)
    path = folder / "report.html"
    path.write_text(page, encoding="utf-8")
    return path


def remove_exhibits(folder: Path) -> None:
    """Remove the figures and tables that the last report wrote."""
    replace_files(folder / _LEDGER, [])


def _exhibits(analysis: Analysis) -> list[Exhibit]:
    return [exhibit for section in contents(analysis) for exhibit in section.exhibits]


def _of_kind(kind: type[Exhibit], exhibits: list[Exhibit]) -> OnAccess:
    return OnAccess({each.name: each.make for each in exhibits if isinstance(each, kind)})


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
