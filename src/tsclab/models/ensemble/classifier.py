"""`auto`: models of different families, weighted by how they predict held-out training cases."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone

from tsclab.errors import InputError
from tsclab.models.base import Cost, StagedClassifier
from tsclab.models.baselines.centroid.classifier import CentroidClassifier
from tsclab.models.baselines.linear.classifier import LinearClassifier
from tsclab.models.convolution.classifiers import MultiRocketHydraClassifier
from tsclab.models.dictionary.weasel2.classifier import WEASEL_V2
from tsclab.models.ensemble.algorithm import Ensemble
from tsclab.models.ensemble.held_out import FOLDS
from tsclab.models.intervals.quant.classifier import QUANTClassifier
from tsclab.models.shapelets.rdst.classifier import RDSTClassifier

MEMBERS: dict[str, StagedClassifier] = {
    "centroid": CentroidClassifier(),
    "linear": LinearClassifier(),
    "quant": QUANTClassifier(),
    "mrhydra": MultiRocketHydraClassifier(),
    "rdst": RDSTClassifier(),
    "weasel2": WEASEL_V2(),
}
"""In the order in which a budget takes them. No two have the same algorithm."""

_FITS = {"centroid": 1 + FOLDS, "quant": 2}
"""What a member costs together with its held-out probabilities. A ridge's come with its fit."""
_MOST_FEATURES = 80_000


class AutoClassifier(StagedClassifier):
    """Six built-in models, weighted on the training cases. The one to take without tuning.

    Its members are `centroid`, `linear`, `quant`, `mrhydra`, `rdst` and `weasel2`, each in its
    default setting. It pools their probabilities with the weights that best predict training
    cases which they were fitted without.

    Parameters
    ----------
    time_budget : float or None, default=None
        Seconds of one core for one fit. A member that would pass it is left out, but never
        `centroid`. This goes by a forecast from the size of the data, and never by the clock.
    random_state : int, RandomState or None, default=None
    n_jobs : int, default=1
        The number of threads. -1 uses all cores.

    Attributes
    ----------
    weights_ : dict
        Each fitted member's share in the decisions, by name. They add up to 1.
    """

    _tags: ClassVar[dict[str, Any]] = {"algorithm_type": "hybrid"}

    algorithm = Ensemble

    def __init__(
        self,
        time_budget: float | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.time_budget = time_budget
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()

    def check_parameters(self) -> None:
        budget = self.time_budget
        is_number = isinstance(budget, Real) and not isinstance(budget, bool)
        if budget is not None and not (is_number and budget > 0):
            raise InputError(f"time_budget = {budget!r} is not valid: give seconds, above 0.")

    def members(self) -> dict[str, StagedClassifier]:
        members = {name: clone(member) for name, member in MEMBERS.items()}
        for member in members.values():
            member.random_state, member.n_jobs = self.random_state, self.n_jobs
        return members

    def affordable(self, shape: tuple[int, int, int], n_classes: int) -> dict[str, Cost]:
        """The members that can take series of `shape` within the budget, and what each costs."""
        costs: dict[str, Cost] = {}
        left = self.time_budget or np.inf
        for name, member in MEMBERS.items():
            if shape[2] >= member.min_length():
                cost = member.estimate_cost([member], shape, n_classes)
                seconds = cost.prepare_seconds + _FITS.get(name, 1) * cost.fit_seconds
                if seconds <= left or not costs:
                    peak = cost.prepared_bytes + cost.fit_bytes
                    per_case = cost.prepare_seconds / shape[0] + cost.predict_seconds
                    costs[name] = Cost(0.0, seconds, 0.0, peak, per_case)
                    left -= seconds
        return costs

    @classmethod
    def estimate_cost(
        cls, settings: Sequence[Self], shape: tuple[int, int, int], n_classes: int
    ) -> Cost:
        costs = {k: v for s in settings for k, v in s.affordable(shape, n_classes).items()}
        n_ridges = len(costs.keys() & {"mrhydra", "rdst", "weasel2"})
        ridges = n_ridges * _MOST_FEATURES * (16 + 4 * n_classes)
        trees, series = 3200 * shape[0], 8 * float(np.prod(shape))
        pooling = 0.04 + 8.6e-6 * shape[0] * n_classes
        cost = Cost.in_turn(costs.values())
        return cost.plus(fit_seconds=pooling, fit_bytes=ridges + trees + series)

    def _fit(self, X: Any, y: np.ndarray) -> Self:
        super()._fit(X, y)
        self.weights_ = self._fitted.rules[0].weights
        return self
