"""What a fitted model takes: new cases are read, matched and checked against the training cases."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from tsclab.data.dataset import Dataset, Series
from tsclab.data.files import Reading, as_series, read, read_by
from tsclab.data.files.questions import not_applicable
from tsclab.data.files.reading import About
from tsclab.data.files.schema import Schema, rate_text
from tsclab.errors import InputError
from tsclab.shipping.ranges import Ranges

FAR_SHORTER = 0.5
"""A series is refused below this share of the shortest in training."""
LENGTH_MARGIN = 1.25
RATE_TOLERANCE = 0.05


@dataclass(frozen=True)
class Inputs:
    """The training cases' layout and ranges. `schema` is None unless they came from a source."""

    channels: tuple[str, ...]
    n_channels: int
    shortest: int
    longest: int
    rate: float | None
    schema: dict[str, Any] | None
    ranges: Ranges

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """What a model that is trained on `data` takes."""
        _, n_channels, longest = data.shape
        shortest, ranges = int(data.lengths.min()), Ranges.learn(data.X)
        return cls(data.channels, n_channels, shortest, longest, data.rate, data.schema, ranges)

    def is_source(self, X: Any) -> bool:
        """Whether `X` is to be read like a file: a path, or a table with the training columns."""
        if not isinstance(X, pd.DataFrame):
            return isinstance(X, str | Path)
        if self.schema is None or X.index.nlevels > 1:
            return False
        wanted = {name.casefold() for names in self.schema["channels"].values() for name in names}
        names = {name.strip().casefold() for name in X.columns if isinstance(name, str)}
        return bool(names & wanted) and not X[:1].map(pd.api.types.is_list_like).any(axis=None)

    def read(self, X: Any, options: dict[str, Any], labelled: bool = False) -> Reading:
        """The cases of a source, a `Dataset` or arrays, with the channels of training.

        If `labelled`, a source's labels are read too, and no window spans a change of label.
        """
        options = {name: value for name, value in options.items() if value is not None}
        if self.is_source(X):
            reading = self._read_source(X, options, labelled)
            rate = reading.schema.rate if reading.schema else None
        elif options:
            raise not_applicable(next(iter(options)), "the series are no file")
        elif isinstance(X, Dataset):
            ids = {} if X.ids is None else {"id": X.ids}
            reading, rate = Reading(X.X, About(ids, X.y), X.channels), X.rate
        else:
            reading, rate = self._read_arrays(X), None
        reading.check()
        reading = reading.with_channels(self.channels, self.n_channels, "training")
        if rate and self.rate and not math.isclose(rate, self.rate, rel_tol=RATE_TOLERANCE):
            raise InputError(
                f"The model takes {rate_text(self.rate)}, and these series have "
                f"{rate_text(rate)}. Resample them, or give them a column of times."
            )
        lengths = _lengths(reading.X)
        if lengths.min() < FAR_SHORTER * self.shortest:
            raise InputError(
                f"Case {lengths.argmin() + 1} has {lengths.min():,} points, and the training cases "
                f"had at least {self.shortest:,}. The model takes none with fewer than "
                f"{math.ceil(FAR_SHORTER * self.shortest):,}."
            )
        return reading

    def unusual(self, X: Series) -> np.ndarray:
        """For each case, the first way in which it lies far outside the training cases, or ""."""
        names = [f"channel {name!r}" for name in self.channels or range(1, self.n_channels + 1)]
        lengths = _lengths(X)
        faults = {
            "the series is far longer than in training": lengths > self.longest * LENGTH_MARGIN,
            "the series is shorter than in training": lengths < self.shortest / LENGTH_MARGIN,
            **self.ranges.faults(X, names if self.n_channels > 1 else ["the series"]),
        }
        first = np.argmax([*faults.values(), np.ones(len(X), bool)], axis=0)
        return np.array([*faults, ""], dtype=object)[first]

    def _read_source(self, source: Any, options: dict[str, Any], labelled: bool) -> Reading:
        if "test" in options:
            raise not_applicable("test", "every case is predicted")
        if self.schema is None:
            return read(source, find_test=False, **options)
        if "window" in options:
            raise not_applicable("window", "the model takes the cases that it was trained on")
        schema = options.pop("schema", None) or Schema(**self.schema)
        if not labelled:
            return read_by(schema, source, **options | {"labels": None})
        try:
            return read(source, find_test=False, schema=schema, **options)
        except InputError:  # labels will do without the subjects that training had
            return read(source, find_test=False, schema=schema, **{"group": "none"} | options)

    def _read_arrays(self, X: Any) -> Reading:
        if (
            isinstance(X, np.ndarray)
            and X.ndim == 3
            and X.shape[1] != X.shape[2] == self.n_channels
        ):
            X = X.swapaxes(1, 2)
        series = as_series(X)
        columns = list(X.columns) if isinstance(X, pd.DataFrame) and len(series) else []
        named = (
            columns and len(columns) == len(series[0]) and all(isinstance(c, str) for c in columns)
        )
        return Reading(series, About({}), tuple(columns) if named else ())


def _lengths(X: Series) -> np.ndarray:
    return np.array([case.shape[1] for case in X])
