"""Sections that compare the models."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tsclab.analysis.benchmark.standings import standings
from tsclab.analysis.comparison import Comparison
from tsclab.analysis.levels import among
from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation import choices
from tsclab.analysis.recommendation.costs import costs
from tsclab.analysis.recommendation.members import member_weights
from tsclab.analysis.recommendation.ranking import ranking
from tsclab.analysis.statistics.reliability import reliability
from tsclab.analysis.statistics.significance import DECIMALS
from tsclab.report.exhibits import Chart, Exhibit, Part, Prose, Table, with_points
from tsclab.report.plots import classes, models
from tsclab.report.plots.benchmark import explain_mark
from tsclab.report.plots.palette import RECOMMENDED, palette_of
from tsclab.report.text import capital, percent, short
from tsclab.report.wording.findings import disagreement
from tsclab.report.wording.phrases import counted
from tsclab.results.run import Run

FEWEST_FOR_BOX = 3
QUARTILES = {"lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75}
INTERVALS = (
    "Intervals are 95%. Under cross-validation they are for the method, whatever its training "
    "cases; on a single split, for the model that was trained."
)


def ranking_chart(analysis: Analysis) -> Iterator[Exhibit]:
    """Each model's score, the best first."""
    if not analysis.models:
        return
    comparison, looks, metric = standings(analysis), palette_of(analysis), analysis.metric

    def draw() -> Figure:
        table = ranking(analysis).head(len(comparison.models))
        table = table.assign(model=comparison.marked.models)
        is_other = table["model"].map(lambda model: looks[model] is not RECOMMENDED)
        tie = table[metric].round(DECIMALS).ne(table[metric].round(DECIMALS).shift()).cumsum()
        results = analysis.results[among(analysis.results["dataset"], comparison.datasets)]
        order = np.lexsort((is_other, tie))
        figure = models.scores(table.iloc[order], metric, results["chance"].mean(), looks)
        return explain_mark(figure, comparison)

    caption = f"{_basis(analysis, comparison)} Lines are 95% intervals."
    yield Chart("ranking", f"{capital(title(metric))} of each model", caption, draw)


def _basis(analysis: Analysis, comparison: Comparison) -> str:
    if len(comparison.datasets) == 1:
        return "On the data as it is." if len(analysis.stressed) else ""
    over = f"Means over {counted(len(comparison.datasets), 'dataset')}."
    if len(analysis.stressed):
        over += " Corrupted copies of clean data are left out."
    if len(comparison.scores) < len(comparison.datasets):
        over += " Datasets made from the same cases count as one."
    return over


def leaders(analysis: Analysis) -> Iterator[Exhibit]:
    """Who leads, and how surely."""
    comparison, metric = standings(analysis), title(analysis.metric)
    looks = palette_of(analysis)
    verdict = (
        "Two-sided Wilcoxon-Holm tests at the 5% level cannot tell apart models that share a "
        f"letter. {disagreement(comparison)}"
        if comparison.testable
        else ""
    )
    caption = f"{_basis(analysis, comparison)} {INTERVALS} {verdict}"
    yield Table(
        "ranking",
        f"Models by {metric}",
        caption,
        lambda: ranking(analysis).copy(),
        hidden=["datasets"] * (len(comparison.datasets) == 1),
        headings={"group": "Letters"},
    )
    if comparison.testable:
        yield from _critical_difference(comparison, analysis)
        yield Chart(
            "differences",
            "Paired differences from the leader",
            "Student's 95% intervals over datasets, each on its own. The p values are "
            f"Wilcoxon's, with Holm's correction for all pairs. {disagreement(comparison)}",
            lambda: explain_mark(models.differences(comparison.marked, looks), comparison),
            table="pairs",
        )
        caption = f"Differences in {metric}, model minus against, dataset by dataset."
        yield Table("pairs", "Every pair of models", caption, comparison.pairs, folded=True)
    yield from _boxes(analysis.comparison, analysis)
    if analysis.metric != "f1":
        yield from _boxes(analysis.compare("f1"), analysis)
    caption = f"{_basis(analysis, analysis.comparison)} An empty value is undefined."
    yield Table("metrics", "Every metric", caption, analysis.means.reset_index, folded=True)


def cost(analysis: Analysis) -> Iterator[Exhibit]:
    """Time and memory."""
    run, table = analysis.run, partial(costs, analysis)
    caveat = "Costs describe the implementation that ran, on this machine, and not the method."
    if len(analysis.comparison.models) > 1:
        yield Chart(
            "cost",
            f"{capital(title(analysis.metric))} against training time",
            "No model is both faster and better than one on the Pareto front.",
            lambda: models.cost(table(), analysis.metric, palette_of(analysis)),
            table="costs",
        )
    caption = f"Mean seconds per fold that the selected setting takes alone. {caveat}"
    yield Table("costs", "Time", caption, table)
    times = analysis.compare("fit_seconds")
    if times.testable:
        yield from _critical_difference(times, analysis)
    yield from _boxes(times, analysis)
    if len(run.memory):
        memory = run.memory[["model", "peak_mib", "setting", "dataset"]].sort_values("peak_mib")
        yield Table("memory", "Peak memory", "In MiB, of one standalone fit.", memory.copy)


def settings(analysis: Analysis) -> Iterator[Exhibit]:
    """What was chosen."""
    run = analysis.run
    if choices.tuned_models(analysis):
        if run.study["evaluation"]["selection"] != "test":
            yield Table(
                "selection_inflation",
                "What choosing on the test fold would add",
                f"Mean {title(analysis.metric)} per fold with settings chosen on validation "
                "cases, and with those of the best test accuracy.",
                partial(choices.selection_inflation, analysis),
                headings={"selected": "Chosen on validation", "inflation": "Added"},
            )
        caption = "The folds in which each was selected, and its mean test score over all folds."
        make = partial(choices.chosen_settings, analysis)
        yield Table("settings", "Settings", caption, make, folded=True)


def confusions(analysis: Analysis) -> Iterator[Part]:
    """The leader's commonest mistake, and those of every model."""
    run = analysis.run
    datasets = choices.confusable_datasets(run)
    first, names = datasets.iloc[0], datasets["dataset"]
    where = f"On {first['dataset']}"
    if len(datasets) > 1:
        where = (
            f"Over the {len(datasets):,} datasets of {first['source']} "
            f"with {first['n_classes']} classes"
        )
    table = choices.confusions(run, names).astype({"truth": str, "predicted": str})
    wrong = table[table["model"].eq(analysis.comparison.models[0])]
    wrong = wrong[wrong["truth"] != wrong["predicted"]].nlargest(1, "share")
    mistakes = [
        f"{where}, {row.model} most often takes {short(row.truth)!r} for "
        f"{short(row.predicted)!r}: in {percent(row.share)} of its cases."
        for row in wrong.itertuples()
    ]
    yield Prose(mistakes or [f"{where}."])
    yield from confusion(run, names, analysis.learners)


def confusion(run: Run, datasets: pd.Index | pd.Series, shown: list[str]) -> Iterator[Exhibit]:
    """The matrices of some models on some datasets, and the table of all."""
    table = choices.confusions(run, datasets)
    if shown := [model for model in shown if table["model"].eq(model).any()]:
        caption = "The per cent of each true class that got each answer. The diagonal is right."
        if table["truth"].nunique() > classes.MOST_CLASSES:
            caption += f" The {classes.MOST_CLASSES} classes with most mistakes are shown."
        draw = partial(classes.confusion, table, shown)
        yield Chart("confusion", "Which classes are confused", caption, draw)
    yield Table("confusion", "Every model's answers, by true class", "", table.copy, folded=True)


def members(analysis: Analysis) -> Iterator[Exhibit]:
    """The weights of the models that combine others."""
    if len(analysis.run.weights):
        caption = (
            "Each member's share in the decisions, learnt on the training cases and averaged over "
            "the folds. centroid and linear find differences at fixed times; quant, the spread of "
            "values in an interval or a band of frequencies; mrhydra and rdst, shapes wherever "
            "they are; weasel2, how often patterns recur. A blank member was not fitted."
        )
        table, names = member_weights(analysis), analysis.run.weights["member"].unique()
        views = analysis.stressed[analysis.datasets.loc[analysis.stressed, "test_only"]]
        table = table[~among(table["dataset"], views)]  # they repeat the clean data's fit
        yield Table(
            "weights",
            "What kind of signal is there?",
            caption,
            table.copy,
            folded=len(table) > 30,
            headings=dict(zip(names, names, strict=True)),
            formats=dict.fromkeys(names, percent),
        )


def probabilities(analysis: Analysis) -> Iterator[Exhibit]:
    """The reliability diagram of the models that give probabilities."""
    table = reliability(analysis.run, analysis.comparison.datasets, analysis.learners)
    if len(table):
        caption = (
            "The test cases of the ranking, by the probability given to the likeliest class. Below "
            "the diagonal a model is too sure of itself. Its calibration error is the mean "
            "distance from the diagonal, and stands in the key. Few cases make it look too large."
        )
        draw = partial(models.reliability, table, palette_of(analysis))
        yield Chart("reliability", "Do the probabilities mean what they say?", caption, draw)
        yield Table("reliability", "Accuracy by confidence", caption, table.copy, folded=True)


def further_tests(analysis: Analysis) -> Iterator[Exhibit]:
    """Tests of all models at once, and those of the published study."""
    comparison = standings(analysis).marked
    if comparison.testable:
        caption = "Friedman's test is paired. That of Kruskal and Wallis is not."
        yield Table(
            "overall_tests", "Do the models differ at all?", caption, comparison.overall_tests
        )
        yield Table(
            "dunn",
            "Dunn's test",
            "With Holm's correction; models that share a letter do not differ at the 5% level. "
            "This test ignores that the models met the same datasets, and its verdict on two "
            "models depends on the others, so prefer the paired tests.",
            comparison.dunn,
            headings={"group": "Letters"} | {f"p_{m}": f"p against {m}" for m in comparison.models},
        )


def _critical_difference(comparison: Comparison, analysis: Analysis) -> Iterator[Exhibit]:
    caption = (
        f"Over {len(comparison.scores):,} datasets. The dots on a bar mark models that two-sided "
        f"Wilcoxon-Holm tests cannot tell apart at the 5% level. {disagreement(comparison)}"
    )
    if not comparison.can_separate:
        caption += " With this few datasets, no difference can be significant."
    chart = Chart(
        f"critical_difference_{comparison.measure}",
        f"Critical differences in {title(comparison.measure)}",
        caption,
        lambda: explain_mark(
            models.critical_difference(comparison.marked, palette_of(analysis)), comparison
        ),
    )
    ranks = comparison.marked.mean_ranks.rename("mean_rank").rename_axis("model")
    yield from with_points(chart, ranks.reset_index)


def _boxes(comparison: Comparison, analysis: Analysis) -> Iterator[Exhibit]:
    if len(comparison.datasets) < FEWEST_FOR_BOX:
        return
    measure = comparison.measure

    def points() -> pd.DataFrame:
        rows = analysis.rows_of(comparison)[["model", "dataset", measure]]
        by_model = rows.groupby("model", observed=True)[measure]
        return rows.assign(**{k: by_model.transform("quantile", q) for k, q in QUARTILES.items()})

    chart = Chart(
        f"box_{measure}",
        f"{capital(title(measure))} across datasets",
        f"Range, quartiles and median over {len(comparison.datasets):,} datasets.",
        lambda: models.boxes(analysis.rows_of(comparison), comparison, palette_of(analysis)),
    )
    yield from with_points(chart, points)
