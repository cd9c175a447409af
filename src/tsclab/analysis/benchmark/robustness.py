"""What each corruption does to the ranking, over the problems of a benchmark."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.levels import level_text
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.statistics.letters import letters
from tsclab.data.corruptions import CORRUPTIONS, Corruptions

_SPLIT = ["sample", "replicate"]


class Sweep(NamedTuple):
    """The models that look at the series, compared at each level of one corruption.

    The first level is the clean data. All levels have the same problems, resamples and models.
    """

    corruption: str
    test_only: bool
    levels: dict[str, Comparison]

    def agreement(self, level: str) -> float:
        """Kendall's tau between the mean ranks on the clean data and those at a level."""
        from scipy import stats

        clean, ranks = next(iter(self.levels.values())).mean_ranks, self.levels[level].mean_ranks
        is_flat = min(clean.nunique(), ranks.nunique()) < 2
        return np.nan if is_flat else float(stats.kendalltau(clean, ranks[clean.index]).statistic)

    def table(self) -> pd.DataFrame:
        """A row per level and model."""
        return pd.concat(
            pd.DataFrame({"corruption": self.corruption, "test_only": self.test_only}, at.models)
            .assign(level=level, model=at.models, **{at.measure: at.scores.mean()})
            .assign(mean_rank=at.mean_ranks, group=pd.Series(letters(at.groups)))
            .assign(problems=len(at.scores), kendall_tau=self.agreement(level))
            for level, at in self.levels.items()
        ).reset_index(drop=True)


@once
def sweeps(analysis: Analysis, without: tuple[str, ...] = ()) -> list[Sweep]:
    """A sweep for each corruption that ran alone, on two problems or more that also ran clean.

    To go `without` some models gains the problems that only they lack.
    """
    models = [model for model in analysis.learners if model not in without]
    defaults = Corruptions.defaults()
    clean: dict[str, Any] = {}
    corrupted: dict[tuple[str, bool], dict[str, Any]] = defaultdict(dict)
    for dataset, test_only in analysis.datasets["test_only"].items():
        recipe = analysis.run.recipes[dataset]
        changed = [
            name for name in CORRUPTIONS if recipe.get(name, defaults[name]) != defaults[name]
        ]
        if not changed:
            clean[dataset] = None
        elif len(changed) == 1:
            corrupted[changed[0], bool(test_only)][dataset] = recipe[changed[0]]
    found = []
    for (name, test_only), levels in corrupted.items():
        order = [defaults[name], *_mildest_first(list(levels.values()), defaults[name])]
        texts = pd.Series(dict.fromkeys(clean, defaults[name]) | levels, dtype=object).map(
            level_text
        )
        if compared := _compare(
            analysis, models, texts, list(dict.fromkeys(map(level_text, order)))
        ):
            found.append(Sweep(name, test_only, compared))
    return found


def _mildest_first(levels: list, neutral: Any) -> list:
    if not all(isinstance(level, int | float) for level in levels):
        return levels
    if isinstance(neutral, int | float):
        return sorted(levels, key=lambda level: abs(level - neutral))
    return sorted(levels, reverse=True)  # so many of "all"


def _compare(
    analysis: Analysis, models: list[str], levels: pd.Series, order: list[str]
) -> dict[str, Comparison]:
    """The comparison at each level, given the level of each dataset."""
    metric, rows = analysis.metric, analysis.scored[["dataset", "model", analysis.metric]]
    about = analysis.datasets[_SPLIT].join(levels.rename("level"), how="inner")
    rows = rows[rows["model"].isin(models)].join(about, on="dataset", how="inner")
    wide = rows.pivot_table(metric, [*_SPLIT, "model"], "level").reindex(columns=order).dropna()
    if wide.empty:
        return {}
    common = Comparison.of(wide[order[0]].rename(metric).reset_index(), metric, _SPLIT)
    compared = {}
    for level in order:
        scores = wide[level].unstack("model").loc[common.scores.index, common.models]
        long = scores.groupby(level="sample").mean().stack().rename(metric).reset_index()
        compared[level] = Comparison.of(long, metric, ["sample"])
    return compared if compared[order[0]].testable else {}
