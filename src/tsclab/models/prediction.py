"""What a model says about some cases."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from tsclab.errors import InputError

Kind = Literal["labels", "decisions", "probabilities"]


@dataclass(frozen=True)
class Prediction:
    """A class code per case and, unless `kind` is "labels", its (n_cases, n_classes) scores.

    Decisions only rank the classes. A case's probabilities add up to 1. A model that combines
    others gives the share that each had, by name, as `weights`.
    """

    labels: np.ndarray
    scores: np.ndarray | None = None
    kind: Kind = "labels"
    weights: dict[str, float] | None = None

    def __post_init__(self) -> None:
        if (self.scores is None) != (self.kind == "labels"):
            raise ValueError("Give scores together with their kind.")
        if self.scores is not None and not np.isfinite(self.scores).all():
            raise InputError(
                "The model's scores are not finite. If the series hold extremely large or "
                "small values, rescale them."
            )

    @classmethod
    def from_probabilities(cls, probabilities: np.ndarray) -> Self:
        """Predict the most probable class."""
        return cls(probabilities.argmax(axis=1), probabilities, "probabilities")

    @classmethod
    def from_decisions(cls, decisions: np.ndarray) -> Self:
        """Predict the class with the highest decision score."""
        return cls(decisions.argmax(axis=1), decisions, "decisions")
