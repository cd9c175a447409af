"""One colour, marker and line for each model, throughout a report."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

# Petroff's ten colours for colour-blind readers (arXiv:2107.02270). Its greys go to the guessers.
COLOURS = ("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#a96b59", "#92dadd", "#e76300", "#b9ac70")
GREYS = ("#94a4a2", "#717581")
MARKERS = "osD^vPX<>ph"
# Past the last colour they repeat, told apart by these.
LINES = ("-", (0, (4, 1.5)), (0, (4, 1.2, 1, 1.2)))
HATCHES = ("", "////", "....")


@dataclass(frozen=True)
class Look:
    """How one model is drawn."""

    colour: str
    marker: str
    lap: int

    @property
    def point(self) -> dict[str, Any]:
        """Arguments of `plot` for markers alone."""
        return self.line | {"linestyle": "none", "markersize": 6}

    @property
    def line(self) -> dict[str, Any]:
        """Arguments of `plot` for a curve."""
        style = {"linestyle": LINES[self.lap % len(LINES)], "markersize": 3.5}
        return style | {"color": self.colour, "marker": self.marker}

    @property
    def area(self) -> dict[str, Any]:
        """Arguments of a patch."""
        return {"facecolor": self.colour, "hatch": HATCHES[self.lap % len(HATCHES)]}


Palette: TypeAlias = dict[str, Look]


def palette(models: pd.DataFrame) -> Palette:
    """Each model's look, by its place in the study, so that it does not depend on the results."""
    looks: Palette = {}
    places = models.groupby("guesses").cumcount()
    for model, guesses, place in zip(models["model"], models["guesses"], places, strict=True):
        colours = GREYS if guesses else COLOURS
        lap, index = divmod(place, len(colours))
        looks[model] = Look(colours[index], MARKERS[len(looks) % len(MARKERS)], lap)
    return looks
