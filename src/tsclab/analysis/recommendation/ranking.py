"""The models in order, with how sure that order is."""

import pandas as pd

from tsclab.analysis.benchmark.standings import standings
from tsclab.analysis.comparison import Comparison
from tsclab.analysis.levels import among
from tsclab.analysis.overview import Analysis, once
from tsclab.analysis.statistics.intervals import estimates
from tsclab.analysis.statistics.letters import letters
from tsclab.evaluation.metrics import METRICS


@once
def ranking(analysis: Analysis) -> pd.DataFrame:
    """A row per model, the best first, over the datasets that all compared models finished.

    Returns
    -------
    DataFrame
        ``model``, the metric, its 95% interval ``low`` to ``high``, ``fit_seconds``, and the
        number of ``datasets`` that the model has a score on. Where they apply: ``mean_rank``,
        ``group`` (models that share a letter do not differ by Wilcoxon-Holm), ``below_ceiling``,
        ``published`` and ``shared_noise``. Models with too few scores to compare come last, with
        empty values.
    """
    return ranking_of(analysis, standings(analysis))


def ranking_of(analysis: Analysis, comparison: Comparison) -> pd.DataFrame:
    """The `ranking` by any comparison. A published model has its mean, and no interval."""
    results = analysis.results[among(analysis.results["dataset"], comparison.datasets)]
    results = results[results["model"].isin(comparison.models)]
    means = estimates(results, [], METRICS[analysis.metric], "sample").set_index("model")
    means = means.reindex(comparison.models).fillna({"value": comparison.scores.mean()})
    table = means[["value", "low", "high"]].rename(columns={"value": analysis.metric})
    if comparison.testable:
        table["mean_rank"] = comparison.mean_ranks
        table["group"] = pd.Series(letters(comparison.groups))
    if means["ceiling"].notna().any():
        table["below_ceiling"] = means["ceiling"] - means["value"]
    table["fit_seconds"] = analysis.means["fit_seconds"]
    unranked = [model for model in analysis.run.models["model"] if model not in table.index]
    table = table.reindex([*comparison.models, *unranked])
    eligible = analysis.scored[~among(analysis.scored["dataset"], analysis.stressed)]
    table["datasets"] = eligible["model"].value_counts().reindex(table.index, fill_value=0)
    if comparison.published:
        table["published"] = table.index.isin(comparison.published)
        table.loc[comparison.models, "datasets"] = len(comparison.datasets)
    if analysis.shared_noise:
        table["shared_noise"] = True
    return table.rename_axis("model").reset_index()
