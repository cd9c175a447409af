"""Fit each member once for a whole grid, and pool the members that each setting takes."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tsclab.models.algorithm import Algorithm, Goal, stored_bytes
from tsclab.models.clock import Clock
from tsclab.models.ensemble.held_out import Trial, fit_member, held_out
from tsclab.models.ensemble.pooling import Pool
from tsclab.models.prediction import Prediction
from tsclab.models.trees.tiers import ForestAlgorithm

FLOOR = 1e-3
"""Added to a member's probabilities, in all, so that none can rule a class out by itself."""
VOTE_FLOOR = 0.3
"""A forest often gives no vote at all to the right class."""


class Combination(NamedTuple):
    """The fitted members that are needed, and each setting's pool or the name of its member."""

    members: dict[str, Any]
    rules: list[Pool | str]


class Ensemble(Algorithm[np.ndarray, Combination]):
    """The first setting combines members. A later one does so too, or is one of those members.

    Which members a setting takes depends on the number of training cases. So their first stages,
    which are quick, are part of the second stage here.
    """

    is_calibrated = True

    def draw(self, clock: Clock) -> None:
        self.members: dict[str, Algorithm] = {}
        shape = self.n_channels, self.n_timepoints
        for name, member in self.settings[0].members().items():
            if self.n_timepoints >= member.min_length():
                self.members[name] = member.algorithm([member], shape, self.seed, self.n_threads)
                self.members[name].draw(Clock(1))

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        return X

    def fit(self, X: np.ndarray, rows: np.ndarray, y: np.ndarray, clock: Clock) -> Combination:
        return self.fit_for(Goal(), X, rows, y, clock)

    def fit_for(
        self, goal: Goal, X: np.ndarray, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> Combination:
        X, counts, trial = X[rows], np.bincount(y), Trial.plan(y, goal.groups)
        wanted = [self._wanted(setting, X.shape, len(counts)) for setting in self.settings]
        pooling = [i for i, setting in enumerate(self.settings) if setting.members()]
        fitted, evidence = {}, {}
        for name, member in self.members.items():
            if payers := [i for i, names in enumerate(wanted) if name in names]:
                with clock.charge(payers):
                    prepared = member.prepare(X, Clock(1))
                    fitted[name] = fit_member(member, prepared, y, trial)
            if payers := [i for i in payers if i in pooling]:
                with clock.charge(payers):
                    probabilities = held_out(member, fitted[name], prepared, trial)
                    evidence[name] = _evidence(member, probabilities)
        rules: list[Pool | str] = [names[0] for names in wanted]
        scored = goal._replace(groups=None if trial.groups is None else trial.groups[trial.scored])
        for i in pooling:
            with clock.charge([i]):
                own = {name: evidence[name] for name in wanted[i]}
                rules[i] = Pool.learn(own, trial.y[trial.scored], counts, scored)
        needed = [name for name in fitted if _users(name, rules)]
        return Combination({name: fitted[name] for name in needed}, rules)

    def predict(
        self, fitted: Combination, X: np.ndarray, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        X, alone, evidence = X[rows], {}, {}
        for name, model in fitted.members.items():
            with clock.charge(_users(name, fitted.rules)):
                member = self.members[name]
                prepared = member.prepare(X, Clock(1))
                [alone[name]] = member.predict(model, prepared, np.arange(len(X)), Clock(1))
                evidence[name] = _evidence(member, np.asarray(alone[name].scores))
        return [
            alone[rule]
            if isinstance(rule, str)
            else replace(Prediction.from_probabilities(rule(evidence)), weights=rule.weights)
            for rule in fitted.rules
        ]

    def sizes(self, fitted: Combination) -> list[int | None]:
        """A member that a pool has dropped leaves only what it drew."""
        own = {name: stored_bytes(model) for name, model in fitted.members.items()}
        return [
            stored_bytes(self.members[rule]) + own[rule]
            if isinstance(rule, str)
            else stored_bytes(self.members) + sum(own[name] for name in rule.gains)
            for rule in fitted.rules
        ]

    def _wanted(self, setting: Any, shape: tuple[int, ...], n_classes: int) -> list[str]:
        if setting.members():
            return list(setting.affordable(shape, n_classes))
        return [name for name, one in self.members.items() if type(one) is setting.algorithm]


def _users(name: str, rules: list[Pool | str]) -> list[int]:
    """The settings that need a member to predict."""
    uses = [[rule] if isinstance(rule, str) else rule.gains for rule in rules]
    return [i for i, names in enumerate(uses) if name in names]


def _evidence(member: Algorithm, probabilities: np.ndarray) -> np.ndarray:
    floor = VOTE_FLOOR if isinstance(member, ForestAlgorithm) else FLOOR
    return np.log(probabilities + floor / probabilities.shape[1])
