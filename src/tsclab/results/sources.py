"""A source's cases, channels and subjects as its owner knows them."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from tsclab.data.dataset import Dataset
from tsclab.results.records import SourceRecord


@dataclass(frozen=True, eq=False)
class SourceFacts:
    """The defaults stand for generated data, and for results that recorded nothing.

    Attributes
    ----------
    channels : list of str
        Their names; empty if the source has none.
    rate : float or None
        Time points per second.
    ids : ndarray of str or None
        What the source calls each case.
    subjects : Categorical or None
        Each case's subject or recording, which `subject_noun` tells apart.
    is_windowed : bool
        Whether the cases were cut from recordings.
    redundancy : float
        How many cases hold each point, on average. Above 1, windows overlap.
    examples : Dataset or None
        A few cases of each class, for a study of one file.
    sd : ndarray or None
        With the examples, each channel's standard deviation over all cases.
    """

    channels: list[str] = field(default_factory=list)
    rate: float | None = None
    ids: np.ndarray | None = None
    subjects: pd.Categorical | None = None
    subject_noun: str = "subject"
    is_windowed: bool = False
    redundancy: float = 1.0
    examples: Dataset | None = None
    sd: np.ndarray | None = None

    @classmethod
    def of(cls, record: SourceRecord) -> Self:
        ids, codes, shown = record["ids"], record["subjects"], record.get("examples")
        series = [np.array(example["values"], float) for example in shown or ()]
        return cls(
            channels=record["channels"],
            rate=record["rate"],
            ids=None if ids is None else np.array(ids, object),
            subjects=pd.Categorical.from_codes(codes, record["subject_names"]) if codes else None,
            subject_noun=record["subject_noun"],
            is_windowed=record["is_windowed"],
            redundancy=record["redundancy"],
            examples=Dataset(series, np.array([e["label"] for e in shown])) if shown else None,
            sd=np.array(record["sd"]) if "sd" in record else None,
        )

    def id_of(self, cases: np.ndarray) -> np.ndarray:
        """What the source calls some cases; where it does not, their positions in it, from 0."""
        return cases if self.ids is None else self.ids[cases]

    def channel_names(self, n_channels: int) -> list[str]:
        """The channels' names, or else their numbers from 1."""
        return self.channels or [str(number) for number in range(1, n_channels + 1)]
