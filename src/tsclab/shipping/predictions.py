"""What a fitted model says about new cases."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from tsclab.errors import InputError

MOST_CAUSES = 4
_PER_CASE = ("ids", "predicted", "probabilities", "unusual")


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answer for each case.

    Attributes
    ----------
    ids : DataFrame
        What the source calls each case. A window has its recording and its ``start``.
    classes : ndarray
    predicted : ndarray
        One of `classes` for each case.
    probabilities : ndarray of shape (n_cases, n_classes)
    unusual : ndarray of str
        How each case lies far outside the training cases. Empty text if it does not.
    notes : tuple of str
        What the reader decided or found odd.
    """

    ids: pd.DataFrame
    classes: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray
    unusual: np.ndarray
    notes: tuple[str, ...] = ()

    def __getitem__(self, cases: np.ndarray) -> Self:
        """The answers for the cases of a boolean mask."""
        per_case = {name: getattr(self, name)[cases] for name in _PER_CASE}
        return replace(self, **per_case | {"ids": per_case["ids"].reset_index(drop=True)})

    @property
    def confidence(self) -> np.ndarray:
        """The probability of each case's predicted class."""
        return self.probabilities[self.predicted[:, None] == self.classes]

    def table(self, min_confidence: float = 0.0) -> pd.DataFrame:
        """The ids, ``predicted`` and a column ``p_CLASS`` per class.

        ``predicted`` is None where its probability is below `min_confidence`.
        """
        if not 0 <= min_confidence <= 1:
            raise InputError(f"min_confidence = {min_confidence!r} is not valid: give 0 to 1.")
        answers = self.predicted.astype(object)
        answers[self.confidence < min_confidence] = None
        shares = pd.DataFrame(self.probabilities, columns=[f"p_{name}" for name in self.classes])
        return pd.concat([self.ids, pd.Series(answers, name="predicted"), shares], axis=1)

    def warning(self) -> str | None:
        """How many cases are unusual, and why. None if none is."""
        causes = Counter(cause for cause in self.unusual if cause)
        if not causes:
            return None
        lines = [
            f"{causes.total():,} of {len(self.unusual):,} cases lie far outside the training data, "
            "so their predictions may be wrong however confident. Check the units and the sensors."
        ]
        for cause, count in causes.most_common(MOST_CAUSES):
            first = self.ids.iloc[int(np.argmax(self.unusual == cause))]
            where = ", ".join(f"{name} {value}" for name, value in first.items())
            lines.append(f"  In {count:,}, {cause}. The first is {where}.")
        return "\n".join(lines)
