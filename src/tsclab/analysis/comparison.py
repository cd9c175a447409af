"""Models compared on the datasets that they all finished."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tsclab.analysis.measures import direction
from tsclab.analysis.statistics.letters import letters, tied_groups
from tsclab.analysis.statistics.significance import (
    ALPHA,
    DECIMALS,
    dunn_holm,
    friedman,
    kruskal_wallis,
    signed_rank_sum,
    student,
    wilcoxon_holm,
)

MARK = "\N{DAGGER}"
"""Follows the name of a published model where there is no room for words."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Paired scores, and the tests on them.

    Attributes
    ----------
    scores : DataFrame
        A row per independent unit and a column per model, the best mean first. It has no gaps.
    measure : str
        The metric or cost in `scores`.
    datasets : Index
        The datasets behind `scores`.
    n_left_out : int
        How many datasets some of the compared models lack.
    published : tuple of str
        The models whose scores are from the literature.
    decimals : int or None
        If those were rounded, the places to which all scores are before they are ranked or tested.
    """

    scores: pd.DataFrame
    measure: str
    datasets: pd.Index
    n_left_out: int
    published: tuple[str, ...] = ()
    decimals: int | None = None

    @classmethod
    def of(
        cls, frame: pd.DataFrame, measure: str, keys: list[str], units: pd.Series | None = None
    ) -> "Comparison":
        """Compare the models of a plain table.

        Datasets that any model lacks are left out. Where that would lose more than half of
        them, the model with the fewest results is left out instead, as often as needed.

        Parameters
        ----------
        frame : DataFrame
            A row per dataset and model, with the columns ``model``, `measure` and `keys`.
        measure : str
            A metric, or a cost such as ``fit_seconds``.
        keys : list of str
            The columns that identify a dataset.
        units : Series, optional
            Each dataset's unit. Datasets of one unit are not independent, and are averaged.
        """
        known = frame.dropna(subset=measure)
        wide = known.pivot(index=keys, columns="model", values=measure)[known["model"].unique()]
        while 2 * len(complete := wide.dropna()) < len(wide):
            wide = wide.drop(columns=wide.count().idxmin()).dropna(how="all")
        scores = complete if units is None else complete.groupby(units, observed=True).mean()
        means = scores.mean().round(DECIMALS)
        order = means.sort_values(ascending=direction(measure) < 0, kind="stable").index
        return cls(scores[order], measure, complete.index, len(wide) - len(complete))

    @property
    def models(self) -> list[str]:
        """The compared models, the best mean first."""
        return list(self.scores.columns)

    @cached_property
    def marked(self) -> "Comparison":
        """The same, with a `MARK` after each published model's name."""
        names = {model: model + MARK for model in self.published}
        scores = self.scores.rename(columns=names)
        return replace(self, scores=scores, published=tuple(names.values())) if names else self

    @property
    def testable(self) -> bool:
        """One model, or one dataset, can only be described."""
        return min(self.scores.shape) > 1

    @property
    def can_separate(self) -> bool:
        """Whether winning on every dataset would be significant."""
        n, k = self.scores.shape
        return k * (k - 1) * 0.5**n < ALPHA

    @cached_property
    def mean_ranks(self) -> pd.Series:
        """Each model's mean rank, the best (1) first."""
        return self.ranks().mean().sort_values(kind="stable")

    def ranks(self, method: Any = "average") -> pd.DataFrame:
        """Each model's rank on each unit. `method` says what tied models get, as in pandas."""
        return self._rounded.rank(axis=1, method=method, ascending=direction(self.measure) < 0)

    @cached_property
    def p_values(self) -> pd.DataFrame:
        """The Wilcoxon-Holm matrix, from which letters, bars and sentences all come."""
        return wilcoxon_holm(self._tested)

    @cached_property
    def beats(self) -> pd.DataFrame:
        """Whether the test finds the model of each row better than that of each column."""
        beats = self.p_values < ALPHA
        for a, b in np.argwhere(beats.to_numpy()):
            beats.iat[a, b] = signed_rank_sum(self.leads(self.models[a], self.models[b])) > 0
        return beats

    @property
    def upsets(self) -> list[tuple[str, str]]:
        """Each (winner, loser) of a test whose winner has the worse mean or mean rank."""
        pairs = itertools.permutations(enumerate(self.models), 2)
        return [
            (a, b)
            for (i, a), (j, b) in pairs
            if self.beats.iat[i, j] and (i > j or self.mean_ranks[a] > self.mean_ranks[b])
        ]

    @cached_property
    def groups(self) -> list[list[str]]:
        """The sets of models that cannot be told apart, in the order of their letters.

        That is the order of the means, except that no model comes before one that beats it.
        """
        left, order = self.models, []
        while left:
            order.append(self.beats.loc[left, left].sum().idxmin())
            left.remove(order[-1])
        return tied_groups(self.p_values, order)

    def tied_with(self, model: str) -> list[str]:
        """The other models that cannot be told from `model`."""
        return [m for m in self.models if m != model and self.p_values.loc[model, m] >= ALPHA]

    def leads(self, model: str, other: str) -> np.ndarray:
        """How far `model` is the better on each unit, as the tests see it."""
        difference = (self._tested[model] - self._tested[other]).round(DECIMALS)
        return direction(self.measure) * difference.to_numpy()

    def versus(self, model: str, other: str) -> dict[str, Any]:
        """The mean difference with its 95% interval, and the wins, ties and losses of `model`."""
        difference = (self.scores[model] - self.scores[other]).round(DECIMALS)
        mean, margin = difference.mean(), student(ALPHA / 2, len(difference) - 1) * difference.sem()
        losses, ties, wins = np.bincount(1 + np.sign(self.leads(model, other)).astype(int), None, 3)
        interval = {"difference": mean, "low": mean - margin, "high": mean + margin}
        return interval | {"wins": wins, "ties": ties, "losses": losses}

    def pairs(self) -> pd.DataFrame:
        """For each pair: the mean difference, its 95% interval, wins, ties, losses and p.

        Where p is significant, ``better`` names the model that the test favours. If any models
        are ``published``, a last column names those of the pair.
        """
        rows = []
        for model, other in itertools.combinations(self.models, 2):
            published = " and ".join(name for name in (model, other) if name in self.published)
            rows.append(
                {"model": model, "against": other}
                | self.versus(model, other)
                | {"p_holm": self.p_values.loc[model, other]}
                | {"better": model if self.beats.loc[model, other] else ""}
                | ({"better": other} if self.beats.loc[other, model] else {})
                | ({"published": published} if self.published else {})
            )
        return pd.DataFrame(rows)

    def overall_tests(self) -> pd.DataFrame:
        """Whether the models differ at all: Friedman's test, if three or more, and H."""
        n, k = self.scores.shape
        tests = ({"Friedman": friedman} if k > 2 else {}) | {"Kruskal-Wallis": kruskal_wallis}
        rows = [(name, *test(self._rounded), k - 1, n) for name, test in tests.items() if k > 1]
        return pd.DataFrame(rows, columns=["test", "statistic", "p", "df", "datasets"])

    def dunn(self) -> pd.DataFrame:
        """Means with Dunn-Holm letters, then the adjusted p against each model."""
        p_values = dunn_holm(self._rounded)
        ranks = self._rounded.stack().rank().groupby(level=-1).mean()[self.models]
        order = (-direction(self.measure) * ranks).sort_values(kind="stable").index
        groups = pd.Series(letters(tied_groups(p_values, list(order))))[self.models]
        table = pd.DataFrame({self.measure: self.scores.mean(), "group": groups})
        return table.join(p_values.add_prefix("p_")).rename_axis("model").reset_index()

    @cached_property
    def _tested(self) -> pd.DataFrame:
        return self.scores if self.decimals is None else self.scores.round(self.decimals)

    @cached_property
    def _rounded(self) -> pd.DataFrame:
        return self._tested.round(DECIMALS)
