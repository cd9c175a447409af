"""One colour, marker and line for each model, throughout a report."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import pandas as pd

from tsclab.analysis.benchmark.standings import standings
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.verdict import recommend

# Petroff's ten colours for colour-blind readers (arXiv:2107.02270). Its greys go to the guessers,
# and a green and a pink of Paul Tol's take their places.
COLOURS = (
    "#3f90da",
    "#ffa90e",
    "#bd1f01",
    "#832db6",
    "#a96b59",
    "#92dadd",
    "#e76300",
    "#b9ac70",
    "#228833",
    "#ee99aa",
)
GREYS = ("#94a4a2", "#717581")
NAVY = "#12306b"  # darker than any of them
MARKERS = "osD^vPX<>ph"
# Past the last colour they repeat, told apart by these.
LINES = ("-", (0, (4, 1.5)), (0, (4, 1.2, 1, 1.2)))
HATCHES = ("", "////", "....")


@dataclass(frozen=True)
class Look:
    """How one model is drawn. A greater `weight` is bolder, and lies on top."""

    colour: str
    marker: str
    lap: int = 0
    weight: float = 1

    @property
    def point(self) -> dict[str, Any]:
        """Arguments of `plot` for markers alone."""
        return self.line | {"linestyle": "none", "markersize": 4 + 2 * self.weight}

    @property
    def line(self) -> dict[str, Any]:
        """Arguments of `plot` for a curve."""
        style = {"color": self.colour, "marker": self.marker, "zorder": 2 + self.weight / 10}
        sizes = {"linewidth": 1.2 * self.weight, "markersize": 2 + 1.5 * self.weight}
        return style | sizes | {"linestyle": LINES[self.lap % len(LINES)]}

    @property
    def area(self) -> dict[str, Any]:
        """Arguments of a patch."""
        return {"facecolor": self.colour, "hatch": HATCHES[self.lap % len(HATCHES)]}


Palette: TypeAlias = dict[str, Look]
RECOMMENDED = Look(NAVY, "o", weight=1.9)
PUBLISHED = Look("#444444", "d", weight=0.8)


def palette(models: pd.DataFrame) -> Palette:
    """Each model's look, by its place in the study, so that it does not depend on the results."""
    looks: Palette = {}
    places = models.groupby("guesses").cumcount()
    for model, guesses, place in zip(models["model"], models["guesses"], places, strict=True):
        colours = GREYS if guesses else COLOURS
        lap, index = divmod(place, len(colours))
        looks[model] = Look(colours[index], MARKERS[len(looks) % len(MARKERS)], lap)
    return looks


def palette_of(analysis: Analysis) -> Palette:
    """The same, but where a model is recommended it comes first, and the others step back."""
    looks, verdict = palette(analysis.run.models), recommend(analysis)
    compared = standings(analysis) if analysis.run.published and analysis.models else None
    if compared:
        looks |= dict.fromkeys([*compared.published, *compared.marked.published], PUBLISHED)
    if verdict is None or verdict.recommended is None:
        return looks
    del looks[verdict.recommended]
    others = {model: replace(look, weight=0.7) for model, look in looks.items()}
    return {verdict.recommended: RECOMMENDED} | others
