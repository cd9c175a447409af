"""Make this folder's files, and print the tables of ../findings.md, from the finished studies.

python docs/findings/make.py results/paper-modern results/real-data-UCR [results/mechanisms ...]

Further folders hold studies of other generators, whose rankings are set against the real one.
"""

import argparse
import itertools
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from tsclab.analysis.benchmark.robustness import Sweep, sweeps
from tsclab.analysis.comparison import Comparison
from tsclab.analysis.levels import shared_levels
from tsclab.analysis.overview import Analysis
from tsclab.analysis.recommendation.ranking import ranking
from tsclab.report.plots import benchmark, models
from tsclab.report.plots.canvas import DPI, REFERENCES, STYLE, keys, legend, named_rows, panels
from tsclab.report.plots.palette import Palette, palette
from tsclab.results import open_run

HERE = Path(__file__).parent
PAPER = HERE.parent / "paper" / "summary-corrected.csv"
PAPERS_MODELS = ["cnn", "tsf", "rocket", "tsfresh", "weasel", "catch22"]
SLOWEST = ("cnn", "tsfresh")
"""The cost limit leaves them out most often, so the tables are also made without them."""
FEWEST_SHARED = 5
"""Two rankings are set against each other if they have so many models in common."""


def name_of(sweep: Sweep) -> str:
    return sweep.corruption + " (test)" * sweep.test_only


def at_levels(found: list[Sweep]) -> dict[str, Comparison]:
    return {f"{name_of(s)} = {level}": at for s in found for level, at in s.levels.items()}


def by_level(found: list[Sweep], column: str) -> pd.DataFrame:
    """A column of the sweeps' tables, with a row per model and a column per sweep and level."""
    tables = {
        name_of(sweep): sweep.table().pivot_table(column, "model", "level", sort=False)
        for sweep in found
    }
    return pd.concat(tables, axis=1)


def agreement(found: list[Sweep]) -> pd.DataFrame:
    """How well the clean ranking predicts each level's, and the pairs that change places.

    A pair changes places if each of the two is significantly better once.
    """
    rows = []
    for sweep in found:
        clean = next(iter(sweep.levels.values()))
        for level, at in sweep.levels.items():
            pairs = itertools.permutations(at.models, 2)
            turned = [
                f"{a} > {b}" for a, b in pairs if at.beats.loc[a, b] and clean.beats.loc[b, a]
            ]
            rows.append(
                {"sweep": name_of(sweep), "level": level, "problems": len(at.scores)}
                | {"tau": sweep.agreement(level), "best": ", ".join(at.mean_ranks.index[:3])}
                | {"n_turned": len(turned), "turned": ", ".join(turned)}
            )
    return pd.DataFrame(rows)


def safety_of_auto(comparisons: dict[str, Comparison]) -> pd.DataFrame:
    """`auto` against the best other model, and how far it is behind on its worst dataset."""
    rows = {}
    for name, at in comparisons.items():
        if "auto" in at.models and at.testable:
            others = [model for model in at.models if model != "auto"]
            behind = at.scores[others].max(axis=1) - at.scores["auto"]
            rows[name] = (
                {"place": at.models.index("auto") + 1, "best_other": others[0]}
                | at.versus("auto", others[0])
                | {
                    "most_behind": behind.max(),
                    "beaten_by": " ".join(at.beats.index[at.beats["auto"]]),
                }
            )
    return pd.DataFrame(rows).T.infer_objects()


def of_waves(modern: Analysis) -> dict[str, Comparison]:
    """The models that look at the series, on the paper's datasets by how noisy they are."""
    rows = modern.scored[modern.scored["model"].isin(modern.learners)]
    bands = pd.cut(rows["noise"], [0, 4, 10, 25, 50], labels=["1-4", "5-10", "15-25", "30-50"])
    return {
        f"waves, noise {band}": Comparison.of(own, "accuracy", ["dataset"])
        for band, own in rows.groupby(bands, observed=True)
    }


def simulated_ranks(modern: Analysis, others: list[Analysis]) -> dict[str, pd.Series]:
    """Each generator's mean ranks."""
    ranks = {name: at.mean_ranks for name, at in of_waves(modern).items()}
    paper = pd.read_csv(PAPER).query("model in @PAPERS_MODELS")
    ranks["waves, the paper's six"] = Comparison.of(paper, "accuracy", ["dataset"]).mean_ranks
    for other in others:
        rows = other.scored[other.scored["model"].isin(other.learners)]
        for source, own in rows.groupby(rows["dataset"].map(other.datasets["source"])):
            comparison = Comparison.of(own, "accuracy", ["dataset"])
            ranks[f"{source} ({other.run.study['name']})"] = comparison.mean_ranks
    return ranks


def simulators(real: Analysis, simulated: dict[str, pd.Series]) -> pd.DataFrame:
    """Kendall's tau between each generator's ranking and the real one, clean and in most noise."""
    noise = next(s for s in sweeps(real) if s.corruption == "added_noise" and not s.test_only)
    clean, *_, noisy = noise.levels.values()
    rows = {}
    for name, ranks in simulated.items():
        if len(shared := ranks.index.intersection(clean.models)) >= FEWEST_SHARED:
            rows[name] = {"models": len(shared)}
            for side, at in {"clean": clean, "noisy": noisy}.items():
                tau, p = stats.kendalltau(ranks[shared], at.mean_ranks[shared])
                rows[name] |= {side: tau, f"p_{side}": p}
    return pd.DataFrame(rows).T


def simulators_figure(table: pd.DataFrame) -> Figure:
    figure, axes = named_rows(list(table.index), "Kendall's tau with the ranking on real problems")
    axes.axvline(0, **REFERENCES["chance"])
    sides = {"clean": ("o", "#0072b2", "clean"), "noisy": ("^", "#d55e00", "in the most noise")}
    lines = [
        axes.plot(table[side], range(len(table)), marker, color=colour, label=label)[0]
        for side, (marker, colour, label) in sides.items()
    ]
    axes.set_xlim(-1.05, 1.05)
    legend(figure, lines)
    return figure


def waves_figure(modern: Analysis, looks: Palette) -> Figure:
    figure, grid = panels(2, 2, 2.8, ylabel="Accuracy")
    rows = modern.scored[modern.scored["model"].isin(modern.learners)]
    for axes, factor in zip(grid, ["noise", "classes"], strict=True):
        shared, _ = shared_levels(rows, [factor], ["classes", "noise"])
        for model, own in shared.groupby("model"):
            axes.plot(own.groupby(factor)["accuracy"].mean(), **looks[model].line)
        for name, style in REFERENCES.items():
            axes.plot(shared.groupby(factor)[name].mean(), **style)
        axes.set_xlabel({"noise": "Noise (SD)", "classes": "Classes"}[factor])
        axes.locator_params(axis="x", integer=True)
    legend(figure, [*keys(looks, modern.learners), *grid[0].lines[-len(REFERENCES) :]])
    return figure


def write_summary(analysis: Analysis, path: Path) -> None:
    """The summary's main columns, rounded, so that the file stays small."""
    run = analysis.run
    columns = [*run.factors, "replicate", "model", "accuracy", "balanced_accuracy", "fit_seconds"]
    run.summary[columns].to_csv(path, index=False, float_format="%.4g")


def main(modern: Analysis, real: Analysis, others: list[Analysis], out: Path) -> None:
    accuracies, taus = (
        by_level(sweeps(real), "accuracy"),
        simulators(real, simulated_ranks(modern, others)),
    )
    left_out = real.run.missing.merge(
        real.run.datasets[["dataset", "source", "clean"]], on="dataset"
    )
    tables = {
        "paper-modern: ranking": ranking(modern),
        "real-data: ranking on clean data": ranking(real),
        "real-data: left out": left_out[left_out["clean"]]
        .groupby(["reason", "model"])["source"]
        .agg(lambda problems: " ".join(problems.unique())),
        "real-data: accuracy": accuracies,
        "real-data: mean rank": by_level(sweeps(real), "mean_rank"),
        "real-data: places among the paper's six": accuracies.reindex(PAPERS_MODELS).rank(
            ascending=False
        ),
        "Does the clean ranking hold?": agreement(sweeps(real)),
        "Does a simulator predict the real ranking?": taus,
        "Is auto safe?": safety_of_auto(of_waves(modern) | at_levels(sweeps(real))),
    }
    wider = sweeps(real, SLOWEST)
    tables |= {
        f"Without {' and '.join(SLOWEST)}: {name}": table
        for name, table in {
            "accuracy": by_level(wider, "accuracy"),
            "does the clean ranking hold?": agreement(wider),
            "is auto safe?": safety_of_auto(at_levels(wider)),
        }.items()
    }
    for name, table in tables.items():
        print(f"\n{name}\n{table.to_string(float_format='{:.3f}'.format)}")
    for name, analysis in {"paper-modern": modern, "real-data": real}.items():
        run = analysis.run
        print(f"\n{name}: {len(run.failures)} failed fits, {len(analysis.leaks)} leaks flagged")
        write_summary(analysis, out / f"summary-{name}.csv")

    looks = palette(pd.concat([real.run.models, modern.run.models]).drop_duplicates("model"))
    with mpl.rc_context(STYLE):
        figures = {
            "waves": waves_figure(modern, looks),
            "real-ranks": models.critical_difference(real.comparison, looks),
            "real-corruptions": benchmark.robustness(sweeps(real), looks),
            "simulators": simulators_figure(taus),
        }
        for name, figure in figures.items():
            figure.savefig(out / f"{name}.png", dpi=0.75 * DPI)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, default=HERE, help="default: this folder")
    arguments = parser.parse_args()
    modern, real, *others = (Analysis(open_run(each), "accuracy") for each in arguments.folders)
    main(modern, real, others, arguments.out)
