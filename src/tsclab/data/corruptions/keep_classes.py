from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, Outline
from tsclab.errors import InputError


class TooFewClasses(InputError):
    """A source has fewer classes than are to be kept."""


class KeepClasses(Corruption):
    """Some classes, with all their cases. A smaller number keeps a subset of a larger one."""

    name, side, title = "keep_classes", "data", "number of classes kept"

    keep_classes: Annotated[int, Field(ge=2)] | Literal["all"] = Field(
        "all", description="Use this many classes, drawn afresh in each replicate."
    )
    _labels: tuple[str, ...] = ()

    def bind(self, outline: Outline, rng: np.random.Generator) -> tuple[Self | None, Outline]:
        counts, n_kept = outline.class_counts, int(self.keep_classes)
        if n_kept > len(counts):
            raise TooFewClasses(f"keep_classes = {n_kept}, of only {len(counts)} classes.")
        bound = self.model_copy()
        bound._labels = tuple(rng.permutation(sorted(counts))[:n_kept].tolist())
        kept = {label: count for label, count in counts.items() if label in bound._labels}
        return None if kept == counts else bound, outline._replace(class_counts=kept)

    def uses(self, y: np.ndarray) -> np.ndarray:
        return np.isin(y.astype(str), self._labels)
