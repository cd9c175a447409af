"""One dataset of a study, described without its series."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from tsclab.data.corruptions import Corruptions
from tsclab.data.corruptions.base import Outline
from tsclab.data.source import Source
from tsclab.evaluation.metrics import METRICS
from tsclab.evaluation.splits import Split


class Folding(NamedTuple):
    """How a source is cut into folds. Workers make the `splits` that are None: those of generated
    cases, and a `resample` of a given split. That split itself is resample 0.

    `n_tested` counts distinct cases, and `chance` is the largest class's share of them. A fold's
    series are brought to a length between `shortest` and `longest`.
    """

    splits: list[Split] | None
    n_folds: int
    n_tested: int
    chance: float
    shortest: int
    longest: int
    resample: int | None = None


@dataclass(frozen=True, eq=False, slots=True)
class DatasetSpec:
    """A source under some corruptions, in one replicate.

    Attributes
    ----------
    key : str
        Changes with anything about the data that could change a result.
    training_key : str
        The same for a fit. Datasets that share it differ in their test cases alone.
    outline : Outline
        The channels and classes that the corruptions leave.
    written : dict
        The factors that the study gave.
    seed : int
        The study's, plus the replicate.
    metric : str
        What chooses the settings and, if it is balanced, the decision rule.
    models : frozenset or None
        The names of the models that run on it, if not all do.
    """

    name: str
    key: str
    training_key: str
    source: Source
    corruptions: Corruptions
    outline: Outline
    written: dict[str, Any]
    replicate: int
    seed: int
    folding: Folding
    metric: str
    models: frozenset[str] | None = None

    def is_for(self, model: str) -> bool:
        """Whether the study asks for this model on it."""
        return self.models is None or model in self.models

    @property
    def balanced(self) -> bool:
        """Whether models are to treat every class as equally frequent."""
        return METRICS[self.metric].balanced

    @property
    def shape(self) -> tuple[int, int, int]:
        """Cases, channels and time points, after the corruptions."""
        channels, class_counts, _ = self.outline
        length = self.corruptions.length_after(self.source.shape[2])
        return sum(class_counts.values()), len(channels), length

    def factor(self, name: str) -> Any:
        """The factor's value, written or by default; None if this source has no such factor."""
        if name in self.written:
            return self.written[name]
        return (Corruptions.defaults() | self.source.factors).get(name)
