"""A study's results in a few plain sentences."""

from collections.abc import Iterator
from itertools import chain

import pandas as pd

from tsclab.analysis.benchmark.standings import is_benchmark, standings
from tsclab.analysis.comparison import Comparison
from tsclab.analysis.design.curves import Outcome, breaking_points, curves
from tsclab.analysis.design.descriptors import descriptor_fit
from tsclab.analysis.design.effects import variance_shares
from tsclab.analysis.levels import Scope, is_numeric, ordered
from tsclab.analysis.measures import direction, title
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.choices import selection_inflation, tuned_models
from tsclab.analysis.recommendation.ranking import ranking
from tsclab.analysis.statistics.leaks import Leak
from tsclab.analysis.statistics.variance import Term
from tsclab.data.corruptions import Corruptions
from tsclab.report.text import amount, percent
from tsclab.report.wording.answer import answer, data_warnings
from tsclab.report.wording.benchmark import ablation_findings, published_cautions, published_scope
from tsclab.report.wording.phrases import counted, listing, scope_note

SHARED_NOISE = (
    "Shared noise: every class was given the same noise, as in the published recipe, so test "
    "series have twins in training. These scores do not estimate accuracy on new data."
)


def findings(analysis: Analysis) -> list[str]:
    """The sentences that open the report: first any reason for doubt, then the results.

    For a study of one file, the results are the sentences of its `answer`.
    """
    return [*cautions(analysis), *conclusions(analysis)]


def cautions(analysis: Analysis) -> Iterator[str]:
    """What a reader must know before trusting any number."""
    run = analysis.run
    yield from data_warnings(analysis)
    if len(analysis.leaks):
        yield _leak(analysis)
    if analysis.shared_noise:
        yield SHARED_NOISE
    if _selects_on_test(analysis):
        yield "Settings were chosen on the test folds, which inflates the scores."
    if run.summary.empty:
        yield "No model has finished a dataset, so there is nothing to compare."
    elif len(run.missing):
        total = len(run.missing) + len(run.summary)
        yield (
            f"Incomplete: {len(run.missing):,} of {total:,} results are missing, "
            f"from {listing(run.missing['model'].unique(), 5)}."
        )
    if len(run.summary):
        yield from _left_out(analysis)
    if analysis.models:
        yield from published_cautions(analysis)


def conclusions(analysis: Analysis) -> Iterator[str]:
    """Which model leads, how surely, and what breaks it."""
    if verdict := answer(analysis):
        yield from chain(ablation_findings(analysis), *verdict.parts.values())
        return
    if not analysis.models:
        return
    comparison = standings(analysis)
    yield f"{_leader(analysis)} {_ranked_scope(analysis)}".strip()
    if comparison.published:
        yield published_scope(analysis)
    if comparison.testable:
        yield f"{rivals(comparison)} {disagreement(comparison)}".strip()
    yield from ablation_findings(analysis)
    yield from _causes(analysis)
    yield from _breaking(analysis)
    if tuned_models(analysis) and not _selects_on_test(analysis):
        most = selection_inflation(analysis).iloc[0]
        if most["inflation"] >= 0.0005:
            yield (
                f"Choosing settings on the test folds would have added up to "
                f"{most['inflation']:.3f} to a model's mean {title(analysis.metric)} "
                f"({most['model']})."
            )


def _ranked_scope(analysis: Analysis) -> str:
    """The levels behind the ranking. A benchmark's problems are counted, and not listed."""
    datasets, factors, note = standings(analysis).datasets, analysis.factors, ""
    if is_benchmark(analysis):
        factors = [factor for factor in factors if factor != "source"]
        if len(analysis.stressed) and analysis.datasets.loc[datasets, "clean"].all():
            factors = [factor for factor in factors if factor not in Corruptions.defaults()]
            note = "That is on the clean data. "
    ranked = analysis.design.loc[datasets]
    return note + scope_note(Scope({factor: ordered(ranked[factor]) for factor in factors}))


def _selects_on_test(analysis: Analysis) -> bool:
    return analysis.run.study["evaluation"]["selection"] == "test" and bool(tuned_models(analysis))


def _leak(analysis: Analysis) -> str:
    flagged, datasets = analysis.leaks, analysis.run.datasets
    above = int(flagged["finding"].eq(Leak.ABOVE).sum())
    counts = {"above the best possible accuracy": above, "below chance": len(flagged) - above}
    found = listing(f"{counted(n, 'result')} significantly {at}" for at, n in counts.items() if n)
    if datasets.loc[datasets["dataset"].isin(flagged["dataset"]), "shared_noise"].any():
        cause = "the noise that the classes share"
    elif above and _selects_on_test(analysis):
        cause = "choosing settings on the test folds"
    elif above:
        cause = "a model that sees test labels, or test series that are also in training"
    else:
        cause = "near copies of test series in training under other labels, or mixed-up labels"
    return (
        f"Leak check failed: {found} ({listing(flagged['model'].unique(), 6)}). "
        f"The likely cause is {cause}."
    )


def _left_out(analysis: Analysis) -> Iterator[str]:
    comparison, metric = standings(analysis), title(analysis.metric)
    finished = analysis.run.summary["model"].unique()
    if undefined := [model for model in finished if model not in analysis.models]:
        yield f"Not ranked, because {metric} is undefined for them: {listing(undefined)}."
    if sparse := [model for model in analysis.models if model not in comparison.models]:
        yield f"Not ranked, for having too few results: {listing(sparse)}."
    if comparison.n_left_out:
        what, datasets = counted(comparison.n_left_out, "dataset"), analysis.datasets
        lost = datasets.loc[~datasets["sample"].isin(comparison.scores.index), "source"].unique()
        if is_benchmark(analysis) and len(lost):
            what = f"{counted(len(lost), 'problem')} ({listing(lost, 6)}),"
        yield f"The ranking and the tests leave out {what} on which not every model has a score."


def _leader(analysis: Analysis) -> str:
    table = ranking(analysis).set_index("model")
    model, best, metric = table.index[0], table.iloc[0], analysis.metric
    score = f"{best[metric]:.3f}"
    if pd.notna(best["low"]):
        score += f" (95% interval {best['low']:.3f} to {best['high']:.3f})"
    if "below_ceiling" in table:
        score += f", where the best possible is {best[metric] + best['below_ceiling']:.3f}"
    comparison = standings(analysis)
    n, unit = len(comparison.datasets), "dataset"
    if is_benchmark(analysis):
        n, unit = len(comparison.scores), "problem"
    measure = title(metric) if n == 1 else f"mean {title(metric)} over {counted(n, unit)}"
    if len(comparison.models) == 1:
        return f"The {measure} of {model} is {score}."
    extreme = "highest" if direction(metric) > 0 else "lowest"
    level = table.index[(table[metric] - best[metric]).abs() < 1e-10]
    if len(level) > 1:
        return f"{listing(level)} share the {extreme} {measure}; for {model} it is {score}."
    return f"{model} has the {extreme} {measure}: {score}."


def rivals(comparison: Comparison) -> str:
    """What the tests say of the model with the best mean."""
    best, (n, k) = comparison.models[0], comparison.scores.shape
    if not comparison.can_separate:
        return (
            f"{n} independent datasets are too few for a paired test to separate {k} models; "
            "more replicates, levels or files would give it the power."
        )
    beats = comparison.beats
    if beats.loc[best].sum() == k - 1:
        return "It is significantly better than every other model (Wilcoxon-Holm, 5% level)."
    verdicts = {
        "is significantly worse than": list(beats.index[beats[best]]),
        "cannot be told from": comparison.tied_with(best),
    }
    parts = [f"{verdict} {listing(models, k)}" for verdict, models in verdicts.items() if models]
    return f"{best} {', and '.join(parts)} (Wilcoxon-Holm, 5% level)."


def disagreement(comparison: Comparison) -> str:
    """Where means, ranks and tests do not point the same way; nothing if they do."""
    if comparison.upsets:
        upsets = listing(f"{winner} over {loser}" for winner, loser in comparison.upsets)
        return f"Means and ranks disagree: the test, which the letters follow, favours {upsets}."
    ranks, best = comparison.mean_ranks, comparison.models[0]
    if ranks[best] > ranks.iloc[0]:
        return f"{best} has the best mean, but {ranks.index[0]} has the best mean rank."
    return ""


def _causes(analysis: Analysis) -> Iterator[str]:
    """The factors, and the descriptor, that say most about the score."""
    metric = title(analysis.metric)
    if analysis.factors and analysis.learners:
        shares = variance_shares(analysis)
        main = shares[shares["kind"] == Term.MAIN].head(3)
        names = main["term"].replace("model", "the choice of model")
        parts = [
            f"{name} {percent(share)}" for name, share in zip(names, main["share"], strict=True)
        ]
        if parts:
            yield (
                f"Shares of the variance in {metric}, over all {len(analysis.datasets):,} datasets "
                f"and the models that look at the series: {listing(parts)}."
            )
    fits = descriptor_fit(analysis)
    if len(fits):
        yield best_descriptor(fits, metric)


def best_descriptor(fits: pd.DataFrame, metric: str) -> str:
    """Which row of `descriptor_fit` explains the score best, if any explains it."""
    best = fits.iloc[0]
    if best["r2"] < 0.1:
        return f"None of the data's descriptors predicts {metric} well."
    return (
        f"{best['title']} is the descriptor of the data that best explains {metric}: it predicts "
        f"{percent(best['r2'])} of the variance in the mean score of "
        f"{best['n_datasets']:,} datasets."
    )


def _breaking(analysis: Analysis) -> Iterator[str]:
    """The first and last model to break, on the sweep where most of them do."""
    sign = direction(analysis.metric)
    numeric = [factor for factor in analysis.factors if is_numeric(analysis.design[factor])]
    sweeps = [
        (sweep, along.scope)
        for along in (curves(analysis, factor) for factor in numeric)
        for _, sweep in breaking_points(along, analysis.learners, sign).groupby("at", sort=False)
        if sweep["level"].count()
    ]
    if not sweeps:
        return
    sweep, scope = max(sweeps, key=lambda each: each[0]["level"].count())
    endured = (sweep["level"] - sweep["from"]).abs()
    first, last = sweep.loc[endured.idxmin()], sweep.loc[endured.idxmax()]
    holding = sweep.loc[sweep["outcome"] == Outcome.HOLDS, "model"]
    where = f"At {first['at']}, " if first["at"] else ""
    sentence = (
        f"{where}{first['model']} has lost half of its lead over chance "
        f"by {first['factor']} = {amount(first['level'])}"
    )
    if len(holding):
        way = "up" if first["to"] > first["from"] else "down"
        sentence += f"; {listing(holding, 4)} kept more than half, {way} to {amount(first['to'])}"
    elif first["model"] != last["model"]:
        sentence += f"; {last['model']} lasts longest, to {amount(last['level'])}"
    yield f"{sentence}. {scope_note(scope)}".strip()
