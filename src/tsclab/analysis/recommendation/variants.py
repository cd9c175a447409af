"""The datasets of one source: the data as it is, and the ways in which the others differ."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tsclab.analysis.overview import Analysis, once, paired
from tsclab.analysis.statistics.intervals import ESTIMATE, differences, estimates
from tsclab.data.corruptions import CORRUPTIONS, Corruptions
from tsclab.data.factors import canonical
from tsclab.evaluation.metrics import METRICS
from tsclab.results.run import Run

WINDOW = "window"
_CUTTING = ("window", "step")
LOSS = ["loss", "loss_low", "loss_high"]


@dataclass(frozen=True, eq=False)
class Variant:
    """The replicates of one condition. `changes` has the factors that set it apart from the data
    as it is, under the name of their corruption, or under ``"window"``."""

    changes: dict[str, dict[str, Any]]
    test_only: bool
    datasets: list[str] = field(default_factory=list)

    @property
    def names(self) -> set[str]:
        """What was changed. To test on fewer cases changes nothing but the cost."""
        return self.changes.keys() - {"test_fraction"}

    def factor(self, name: str) -> Any:
        """The level of a factor, changed or not."""
        found = (factors[name] for factors in self.changes.values() if name in factors)
        return next(found, Corruptions.defaults().get(name))


def has_one_source(run: Run) -> bool:
    """Whether the datasets differ only in their corruptions and windows. A generator counts where
    it is corrupted, and a file always."""
    datasets = run.datasets
    if not set(run.factors) <= {*Corruptions.defaults(), *_CUTTING}:
        return False
    if datasets["generated"].any():
        return not datasets["clean"].all()
    return datasets["sample"].nunique() == 1


@once
def variants(analysis: Analysis) -> list[Variant]:
    """Those that have a score. The window of the study's first dataset counts as unchanged."""
    recipes = analysis.run.recipes
    found: dict[tuple[str, bool], Variant] = {}
    first = recipes[analysis.run.datasets["dataset"].iloc[0]]
    for name, row in analysis.datasets[["corruption", "test_only"]].iterrows():
        recipe, changes = recipes[name], {}
        for kind in filter(None, row["corruption"].split("+")):
            defaults = CORRUPTIONS[kind].defaults()
            given = {key: canonical(recipe.get(key, value)) for key, value in defaults.items()}
            changes[kind] = {key: value for key, value in given.items() if value != defaults[key]}
        if any(recipe.get(key) != first.get(key) for key in _CUTTING):
            changes[WINDOW] = {key: recipe.get(key) for key in _CUTTING}
        variant = Variant(changes, bool(row["test_only"]))
        found.setdefault((repr(changes), variant.test_only), variant).datasets.append(name)
    return list(found.values())


def without(analysis: Analysis, variant: Variant, names: Iterable[str]) -> Variant | None:
    """The variant that lacks some changes and shares the rest, if the study has it."""
    rest = {name: factors for name, factors in variant.changes.items() if name not in names}
    return next((other for other in variants(analysis) if other.changes == rest), None)


def clean_datasets(analysis: Analysis) -> pd.Index:
    """The datasets that hold the data as it is, and have a score."""
    return pd.Index([d for each in variants(analysis) if not each.changes for d in each.datasets])


def best_covered(analysis: Analysis, wanted: list[Variant], models: list[str]) -> str | None:
    """The first of `models` among those that have a score on most of some variants."""
    scored = analysis.scored
    rows = scored[scored["dataset"].isin([name for each in wanted for name in each.datasets])]
    counts = rows["model"].value_counts().reindex(models, fill_value=0)
    return counts.idxmax() if counts.any() else None


def numbered_results(analysis: Analysis, some: list[Variant], models: list[str]) -> pd.DataFrame:
    """The `results` of some models, with the position of their variant as ``number``."""
    places = [(number, name) for number, each in enumerate(some) for name in each.datasets]
    rows = analysis.results[analysis.results["model"].isin(models)]
    return rows.merge(pd.DataFrame(places, columns=["number", "dataset"]), on="dataset")


def losses(analysis: Analysis, model: str, pairs: list[tuple[Variant, Variant]]) -> pd.DataFrame:
    """By the position of each (variant, reference) that a model has both scores of: its estimate on
    the first, its score on the ``reference``, and the ``loss``, with an interval and ``se``."""
    own, references = (numbered_results(analysis, [p[i] for p in pairs], [model]) for i in (0, 1))
    both, metric = paired(references, own, on=["number", "replicate"]), METRICS[analysis.metric]
    if both.empty:
        return pd.DataFrame(columns=[*ESTIMATE, "reference", *LOSS, "se"], dtype=float)
    scores = estimates(own, ["number"], metric, "condition").set_index("number")[ESTIMATE]
    lost = differences(both, ["number"], metric, within=["number"]).set_index("number")
    lost = lost.rename(columns=dict(zip(ESTIMATE, LOSS, strict=True)))[[*LOSS, "se"]]
    return scores.assign(reference=both.groupby("number")["value"].mean()).join(lost, how="inner")
