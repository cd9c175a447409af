"""All that the rest of tsclab knows about a metric."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from tsclab.models.prediction import Prediction

_KINDS = {
    "labels": ("labels", "decisions", "probabilities"),
    "scores": ("decisions", "probabilities"),
    "probabilities": ("probabilities",),
}


@dataclass(frozen=True)
class Metric:
    """Call it with the true class codes and a `Prediction`. An undefined value is NaN.

    Attributes
    ----------
    name, title, summary : str
        Its column, its name inside a sentence, and its line in ``tsclab list``.
    function : callable
        Takes the true codes, and what it `needs`: predicted codes, or (cases, classes) scores.
    chance : callable
        What a model that ignores the series scores, given the number of classes and the largest
        class's share, as numbers or as arrays.
    balanced : bool
        Whether every class counts alike, however rare.
    """

    name: str
    title: str
    summary: str
    function: Callable[[np.ndarray, np.ndarray], float]
    chance: Callable[[Any, Any], Any] = lambda n_classes, largest_share: 1 / n_classes
    needs: Literal["labels", "scores", "probabilities"] = "labels"
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0, 1)
    balanced: bool = True

    def __call__(self, truth: np.ndarray, prediction: Prediction) -> float:
        given = prediction.labels if self.needs == "labels" else prediction.scores
        if given is None or prediction.kind not in _KINDS[self.needs]:
            return math.nan
        return float(self.function(truth, given))
