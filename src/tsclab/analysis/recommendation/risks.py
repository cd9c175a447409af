"""What would break the recommended model once it is deployed, and what would bear that better."""

import pandas as pd

from tsclab.analysis.overview import Analysis, once, paired
from tsclab.analysis.recommendation.stress import sweeps
from tsclab.analysis.recommendation.variants import LOSS, Variant, losses, numbered_results
from tsclab.analysis.recommendation.verdict import NEGLIGIBLE, recommend
from tsclab.analysis.statistics.intervals import ESTIMATE, differences
from tsclab.evaluation.metrics import METRICS

COLUMNS = ["stress", "level", *ESTIMATE, "reference", *LOSS, "better_model", "better_value"]


@once
def risks(analysis: Analysis) -> pd.DataFrame:
    """A row per level of each corruption of the test cases alone, for the recommended model.

    Corruptions come in the order of their worst loss, and within each the worst level is first.
    ``reference`` is the score on the same cases without the corruption. Where the loss matters,
    ``better_model`` is the best of those that are shown to score higher there.
    """
    verdict = recommend(analysis)
    if verdict is None or (model := verdict.recommended) is None:
        return pd.DataFrame(columns=COLUMNS)
    analysis = verdict.analysis
    tried = [
        (name, level, variant, sweep.reference)
        for (name, test_only), sweep in sweeps(analysis).items()
        for level, variant in sweep.levels
        if test_only
    ]
    table = losses(analysis, model, [(variant, reference) for *_, variant, reference in tried])
    if table.empty:
        return pd.DataFrame(columns=COLUMNS)
    table = table.join(pd.DataFrame([row[:2] for row in tried], None, ["stress", "level"], object))
    better = _better(analysis, [row[2] for row in tried], model, verdict.skilled)
    table = table.join(better[table["loss"].reindex(better.index) > NEGLIGIBLE])
    table["worst"] = table.groupby("stress")["loss"].transform("max")
    table = table.sort_values(["worst", "stress", "loss"], ascending=False, ignore_index=True)
    return table[COLUMNS]


def _better(analysis: Analysis, some: list[Variant], model: str, models: list[str]) -> pd.DataFrame:
    """By the position of a variant: the model that is furthest ahead, of those that clearly are."""
    rows = numbered_results(analysis, some, models)
    pairs = paired(rows[rows["model"] != model], rows[rows["model"] == model], on=["dataset"])
    if pairs.empty:
        return pd.DataFrame(columns=["better_model", "better_value"])
    by = ["number", "model"]
    leads = differences(pairs, by, METRICS[analysis.metric], within=["number"])
    leads = leads[(leads["low"] > 0) & (leads["value"] > NEGLIGIBLE)]
    best = leads.sort_values("value", ascending=False).drop_duplicates("number")[by]
    best = best.join(pairs.groupby(by, observed=True)["value"].mean(), on=by)
    return best.set_index("number").add_prefix("better_")
