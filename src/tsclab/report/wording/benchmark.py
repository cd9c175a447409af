"""What a reader must know about published results, and what the ablations show."""

from collections.abc import Iterator

from tsclab.analysis.benchmark.standings import standings
from tsclab.analysis.design.ablation import ablations
from tsclab.analysis.measures import title
from tsclab.analysis.overview import Analysis
from tsclab.report.text import score
from tsclab.report.wording.phrases import counted, listing


def published_cautions(analysis: Analysis) -> Iterator[str]:
    """Where the published results are not used, or were not measured as the study's were."""
    published, comparison = analysis.run.published, standings(analysis)
    if published is None:
        return
    if published["metric"] != analysis.metric:
        yield (
            f"The published results are left out: they give {title(published['metric'])}, and this "
            f"ranks by {title(analysis.metric)}."
        )
        return
    if unranked := [model for model in published["scores"] if model not in comparison.models]:
        yield f"Not ranked, for having too few problems in common: {listing(unranked)} (published)."
    if not comparison.published:
        return
    compared = analysis.datasets.loc[comparison.datasets]
    if (compared["n_folds"] > 1).any() or analysis.run.study["evaluation"]["protocol"] != "auto":
        yield "The study made folds of its own, and the published results may be from other splits."
    elif published["one_split"] is False and not compared["resampled"].any():
        yield (
            "The published results are means over resamples, and the study ran only the given "
            "splits, which are often harder. Give resamples to compare like with like."
        )
    elif published["one_split"] is None and compared["resampled"].any():
        yield (
            "The published results are taken to be means over resamples, like the study's. If they "
            "are from the given splits, write resamples = 1 under [published]."
        )


def published_scope(analysis: Analysis) -> str:
    """Which models are published, and on what they are compared; nothing if none is."""
    comparison, datasets = standings(analysis), analysis.datasets
    if not comparison.published:
        return ""
    n_problems, n_shared = datasets["sample"].nunique(), len(comparison.scores)
    sentences = [f"The results of {listing(comparison.published, 6)} are published ones."]
    if n_shared < n_problems:
        sentences.append(
            f"The ranking uses the {n_shared} of {counted(n_problems, 'problem')} on which both "
            "sides have scores."
        )
    if datasets["resampled"].any() and not datasets.loc[comparison.datasets, "resampled"].any():
        sentences.append("They are from the given splits, so the ranking uses resample 0 alone.")
    return " ".join(sentences)


def ablation_findings(analysis: Analysis) -> Iterator[str]:
    """A sentence on each ablation."""
    for ablation in ablations(analysis):
        effects, reference = ablation.effects, ablation.reference
        parts = []
        for verdict in ("better", "worse"):
            found = effects.loc[effects["verdict"] == verdict, "difference"]
            named = [
                f"{str(model).removeprefix(reference).strip()} (by {score(abs(difference))})"
                for model, difference in found.sort_values(key=abs, ascending=False).items()
            ]
            parts += [f"{verdict} with {listing(named, 4)}"] if named else []
        if parts:
            metric = title(analysis.metric)
            yield f"In {metric}, {reference} is significantly {', and '.join(parts)}."
        elif ablation.can_separate:
            yield f"No changed setting of {reference} is shown to differ from the reference."
        else:
            yield (
                f"{ablation.n_samples} independent datasets are too few to test "
                f"{counted(len(effects) - 1, 'setting')} of {reference} against the reference."
            )
