"""Sections that compare the models."""

from collections.abc import Iterator
from functools import partial

from tsclab.analysis.comparison import Comparison
from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation import choices
from tsclab.analysis.recommendation.costs import costs
from tsclab.analysis.recommendation.members import member_weights
from tsclab.analysis.recommendation.ranking import ranking
from tsclab.analysis.statistics.reliability import reliability
from tsclab.report.exhibits import Chart, Exhibit, Table
from tsclab.report.plots import classes, models
from tsclab.report.plots.palette import palette
from tsclab.report.text import capital
from tsclab.report.wording.findings import disagreement
from tsclab.report.wording.phrases import counted

FEWEST_FOR_BOX = 3
INTERVALS = (
    "Intervals are 95%. Under cross-validation they are for the method, whatever its training "
    "cases; on a single split, for the model that was trained."
)


def leaders(analysis: Analysis) -> Iterator[Exhibit]:
    """Who leads, and how surely."""
    comparison, metric = analysis.comparison, title(analysis.metric)
    looks = palette(analysis.run.models)
    over = f"Means over {counted(len(comparison.datasets), 'dataset')}."
    if len(analysis.stressed):
        over += " Corrupted copies of clean data are left out."
    if len(comparison.scores) < len(comparison.datasets):
        over += " Datasets made from the same cases count as one."
    verdict = (
        "Two-sided Wilcoxon-Holm tests at the 5% level cannot tell apart models that share a "
        f"letter. {disagreement(comparison)}"
        if comparison.testable
        else "A paired test needs two models and two independent datasets."
    )
    caption = f"{over} {INTERVALS} {verdict}"
    yield Table("ranking", f"Models by {metric}", caption, lambda: ranking(analysis).copy())
    if comparison.testable:
        yield _critical_difference(comparison, analysis)
        yield Chart(
            "differences",
            "Paired differences from the leader",
            "Student's 95% intervals over datasets, each on its own. The p values are "
            f"Wilcoxon's, with Holm's correction for all pairs. {disagreement(comparison)}",
            partial(models.differences, comparison, looks),
        )
        caption = f"Differences in {metric}, model minus against, dataset by dataset."
        yield Table("pairs", "Every pair of models", caption, comparison.pairs, folded=True)
    elif len(comparison.models) > 1:
        yield Chart(
            "ranking",
            f"{capital(metric)} of each model",
            INTERVALS,
            lambda: models.intervals(
                ranking(analysis).head(len(comparison.models)),
                analysis.metric,
                models.axis_title(analysis.metric),
                looks,
            ),
        )
    yield from _boxes(comparison, analysis)
    if analysis.metric != "f1":
        yield from _boxes(analysis.compare("f1"), analysis)
    caption = "Means over the datasets of the ranking. An empty value is undefined."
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
            lambda: models.cost(table(), analysis.metric, palette(run.models)),
        )
    caption = f"Mean seconds per fold that the selected setting takes alone. {caveat}"
    yield Table("costs", "Time", caption, table)
    times = analysis.compare("fit_seconds")
    if times.testable:
        yield _critical_difference(times, analysis)
    yield from _boxes(times, analysis)
    if len(run.memory):
        memory = run.memory[["model", "peak_mib", "setting", "dataset"]].sort_values("peak_mib")
        yield Table("memory", "Peak memory", "In MiB, of one standalone fit.", memory.copy)


def settings_and_errors(analysis: Analysis) -> Iterator[Exhibit]:
    """What was chosen, and what went wrong."""
    run = analysis.run
    if choices.tuned_models(analysis):
        if run.study["evaluation"]["selection"] != "test":
            yield Table(
                "selection_inflation",
                "What choosing on the test fold would add",
                f"Mean {title(analysis.metric)} per fold with settings chosen on validation "
                "cases, and with those of the best test accuracy.",
                partial(choices.selection_inflation, analysis),
            )
        caption = "The folds in which each was selected, and its mean test score over all folds."
        make = partial(choices.chosen_settings, analysis)
        yield Table("settings", "Settings", caption, make, folded=True)
    datasets = choices.confusable_datasets(run)
    tested = set(run.summary.loc[run.summary["dataset"].isin(datasets["dataset"]), "model"])
    learners = [m for m in run.models["model"] if m in tested and m not in analysis.guessers]
    first, table = datasets.iloc[0], partial(choices.confusions, run)
    caption = f"On {first['dataset']}."
    if len(datasets) > 1:
        caption = (
            f"Pooled over the {len(datasets):,} datasets of {first['source']} "
            f"with {first['n_classes']} classes."
        )
    if learners:
        shown = f" Of the classes, {classes.MOST_CLASSES} are shown."
        shown = shown if first["n_classes"] > classes.MOST_CLASSES else ""
        heading = "Which classes are confused"
        yield Chart(
            "confusion", heading, caption + shown, lambda: classes.confusion(table(), learners)
        )
    yield Table("confusion", "Answers by true class", caption, table, folded=True)


def members(analysis: Analysis) -> Iterator[Exhibit]:
    """The weights of the models that combine others."""
    if len(analysis.run.weights):
        caption = (
            "Each member's share in the decisions, learnt on the training cases and averaged over "
            "the folds. centroid and linear find differences at fixed times; quant, the spread of "
            "values in an interval or a band of frequencies; mrhydra and rdst, shapes wherever "
            "they are; weasel2, how often patterns recur. A blank member was not fitted."
        )
        make = partial(member_weights, analysis)
        folded = analysis.run.weights["dataset"].nunique() > 30
        yield Table("weights", "What kind of signal is there?", caption, make, folded=folded)


def probabilities(analysis: Analysis) -> Iterator[Exhibit]:
    """The reliability diagram of the models that give probabilities."""
    table = reliability(analysis.run, analysis.comparison.datasets, analysis.learners)
    if len(table):
        caption = (
            "The test cases of the ranking, by the probability given to the likeliest class. Below "
            "the diagonal a model is too sure of itself. Its calibration error is the mean "
            "distance from the diagonal; few cases make it look larger than it is."
        )
        draw = partial(models.reliability, table, palette(analysis.run.models))
        yield Chart("reliability", "Do the probabilities mean what they say?", caption, draw)
        yield Table("reliability", "Accuracy by confidence", caption, table.copy, folded=True)


def further_tests(analysis: Analysis) -> Iterator[Exhibit]:
    """Tests of all models at once, and those of the published study."""
    comparison = analysis.comparison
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
        )


def _critical_difference(comparison: Comparison, analysis: Analysis) -> Chart:
    caption = (
        f"Over {len(comparison.scores):,} datasets. The dots on a bar mark models that two-sided "
        f"Wilcoxon-Holm tests cannot tell apart at the 5% level. {disagreement(comparison)}"
    )
    if not comparison.can_separate:
        caption += " With this few datasets, no difference can be significant."
    return Chart(
        f"critical_difference_{comparison.measure}",
        f"Critical differences in {title(comparison.measure)}",
        caption,
        partial(models.critical_difference, comparison, palette(analysis.run.models)),
    )


def _boxes(comparison: Comparison, analysis: Analysis) -> Iterator[Chart]:
    if len(comparison.datasets) >= FEWEST_FOR_BOX:
        yield Chart(
            f"box_{comparison.measure}",
            f"{capital(title(comparison.measure))} across datasets",
            f"Range, quartiles and median over {len(comparison.datasets):,} datasets.",
            lambda: models.boxes(
                analysis.rows_of(comparison), comparison, palette(analysis.run.models)
            ),
        )
