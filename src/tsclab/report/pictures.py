"""A figure as files, and as the pieces in which the page shows it."""

import base64
import io
import math
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from tsclab.report.plots.canvas import STYLE
from tsclab.report.plots.fonts import font_settings

READABLE = 10
"""The least size of text on a screen, in CSS pixels."""


@dataclass(frozen=True)
class Piece:
    """A part of a figure: what it shows, its width in inches, and its pixels as WebP in base 64."""

    text: str
    inches: float
    webp: str


@dataclass(frozen=True)
class Picture:
    """A figure that has been drawn.

    `panels` are its parts that can be read alone, `columns` of them abreast, and `keys` the entries
    of their legend. `least_scale` is the pixels per inch at which its smallest text is readable.
    """

    files: dict[str, bytes]
    panels: list[Piece]
    keys: list[Piece]
    columns: int
    least_scale: int


def pictures(figures: Mapping[str, Figure]) -> dict[str, Picture]:
    """Draw each figure. Another thread packs its pixels while the next is drawn."""
    with ThreadPoolExecutor(1) as packer:
        packing = {name: packer.submit(_drawn(figure)) for name, figure in figures.items()}
        return {name: packed.result() for name, packed in packing.items()}


def _drawn(figure: Figure) -> Callable[[], Picture]:
    """The figure is laid out once; saving would do that for each file."""
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    with mpl.rc_context(STYLE | font_settings("".join(text.get_text() for text in texts))):
        canvas, pdf = FigureCanvasAgg(figure), io.BytesIO()
        canvas.draw()
        figure.set_layout_engine(None)
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        (panels, keys), dpi = _boxes(figure), figure.dpi
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    smallest = min(float(text.get_fontsize()) for text in texts)
    return lambda: Picture(
        {"pdf": pdf.getvalue(), "png": _encoded(image, "png", dpi=(dpi, dpi), compress_level=4)},
        panels=[_piece(image, dpi, *each) for each in panels],
        keys=[_piece(image, dpi, *each) for each in keys],
        columns=round(image.width / panels[0][1].width),
        least_scale=math.ceil(READABLE * 72 / smallest),
    )


def _boxes(figure: Figure) -> tuple[list[tuple[str, Bbox]], list[tuple[str, Bbox]]]:
    """The text and the pixels of each panel, and of each line that they share."""
    tiles = getattr(figure, "tiles", ())
    if len(tiles) < 2:
        return [("", figure.bbox.frozen())], []
    panels = [
        (axes.get_title() or axes.get_xlabel(), tile.transformed(figure.dpi_scale_trans))
        for axes, tile in zip(figure.axes, tiles, strict=False)
    ]
    symbols = {
        text: key.handlelength + key.handletextpad
        for key in figure.legends
        for text in key.get_texts()
    }
    keys = []
    for text, symbol in (symbols | dict.fromkeys(figure.texts, 0)).items():
        box, em = text.get_window_extent(), float(text.get_fontsize()) * figure.dpi / 72
        left, middle = box.x0 - (symbol + 0.3) * em, (box.y0 + box.y1) / 2
        corners = left, middle - 0.7 * em, box.x1 + 0.3 * em, middle + 0.7 * em
        keys.append((text.get_text(), Bbox.from_extents(*corners)))
    return panels, keys


def _piece(image: Image.Image, dpi: float, text: str, box: Bbox) -> Piece:
    left, bottom, right, top = np.clip(box.extents, 0, np.tile(image.size, 2)).round()
    part = image.crop((left, image.height - top, right, image.height - bottom))
    webp = _encoded(part, "webp", lossless=True, method=1, quality=10)  # half the size of a PNG
    return Piece(text, round(part.width / dpi, 3), base64.b64encode(webp).decode())


def _encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()
