"""Fonts: for characters that Matplotlib's own lacks, such as Chinese, and one that saves time."""

import atexit
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from fontTools import subset
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

USUAL, CUT_DOWN = "DejaVu Sans", "DejaVu Sans, cut down"
COMMON = frozenset([*map(chr, range(32, 127)), *"\n…²\N{MINUS SIGN}\N{MULTIPLICATION SIGN}"])


def font_settings(text: str) -> dict[Any, Any]:
    """Matplotlib's settings for saving a figure whose text is `text`.

    Each PDF embeds a subset of its font. To take one from the whole font costs more than to draw,
    so a cut-down copy stands in where it can. A lent font may not be TrueType, and only Type 3
    holds any other kind.
    """
    if not COMMON.issuperset(text):
        return {"pdf.fonttype": 3} if _families(frozenset(text) - COMMON) else {}
    _cut_down()
    names = mpl.rcParams["font.sans-serif"]
    return {"font.sans-serif": [CUT_DOWN if name == USUAL else name for name in names]}


@cache
def _cut_down() -> None:
    options = subset.Options(glyph_names=True, legacy_kern=True, layout_features=[])
    options.drop_tables += ["FFTM", "GPOS", "GSUB", "GDEF", "MATH"]
    subsetter, folder = subset.Subsetter(options), tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    subsetter.populate(text="".join(COMMON))
    with subset.load_font(font_manager.findfont(USUAL), options) as font:
        subsetter.subset(font)
        font.save(path := str(Path(folder, "common.ttf")))
    font_manager.fontManager.ttflist.append(
        font_manager.FontEntry(path, name=CUT_DOWN, size="scalable")
    )


def lend_fonts(figure: Figure) -> None:
    """Let the figure's text fall back on installed fonts, where it needs to."""
    texts = figure.findobj(Text)
    if families := _families(frozenset("".join(text.get_text() for text in texts)) - COMMON):
        for text in texts:
            text.set_fontfamily([*text.get_fontfamily(), *families])


@cache
def _families(characters: frozenset[str]) -> list[str]:
    """Few installed fonts that, between them, have what the usual one lacks."""
    lacking = characters - _drawn(font_manager.findfont(USUAL), characters)
    offers = {path: _drawn(path, lacking) for path in (_installed() if lacking else [])}
    families = []
    while any(offers.values()):
        best = max(offers, key=lambda path: len(offers[path]))
        font_manager.fontManager.addfont(best)  # its list is not renewed when a font is installed
        families.append(FT2Font(best).family_name)
        offers = {path: drawn - offers[best] for path, drawn in offers.items()}
    return families


def _drawn(path: str, characters: frozenset[str]) -> frozenset[str]:
    font = FT2Font(path)
    return frozenset(c for c in characters if font.get_char_index(ord(c)))


@cache
def _installed() -> list[str]:
    """The files of the fonts that suit a figure, the plainest first."""
    found = []
    for path in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError):  # not a font that FreeType reads
            font = FT2Font(path)
            if font.scalable and "LastResort" not in font.postscript_name:
                found.append(("Serif" in font.family_name, font.style_name != "Regular", path))
    return [path for *_, path in sorted(found)]
