"""Make this folder's files, and print the tables of ../paper.md, from the two finished studies.

python docs/paper/make.py results/paper-as-published results/paper
"""

import shutil
import sys
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

import tsclab
from tsclab.analysis.levels import shared_levels
from tsclab.report.plots.canvas import DPI, REFERENCES, STYLE, legend, panels

HERE = Path(__file__).parent
FACTORS = ["classes", "noise"]
MODELS = ["cnn", "tsf", "rocket", "tsfresh", "weasel", "catch22"]


def by_noise(summary: pd.DataFrame) -> pd.DataFrame:
    rows, _ = shared_levels(summary, ["noise"], FACTORS)
    return rows.groupby(["model", "noise"])[["accuracy", "ceiling", "chance"]].mean()


def both_studies(published: pd.DataFrame, corrected: pd.DataFrame) -> Figure:
    figure, axes = panels(len(MODELS), 3, 1.9, ylim=(0, 1.03), xlabel="noise (SD)")
    for model, panel in zip(MODELS, axes, strict=True):
        before, after = by_noise(published).loc[model], by_noise(corrected).loc[model]
        panel.plot(before["accuracy"], "s-", color="#d55e00", markersize=3, label="as published")
        panel.plot(after["accuracy"], "o-", color="#0072b2", markersize=3, label="corrected")
        for name, style in REFERENCES.items():
            panel.plot(after[name], **style)
        panel.set_title(model)
    for panel in axes[::3]:
        panel.set_ylabel("Accuracy")
    legend(figure, list(axes[0].lines))
    return figure


def main(published: tsclab.Results, corrected: tsclab.Results) -> None:
    for name, results in {"as-published": published, "corrected": corrected}.items():
        shutil.copy(results.folder / "summary.csv", HERE / f"summary-{name}.csv")
        tables = results.tables()
        for table in ("dunn", "ranking", "by_classes", "by_noise", "memory"):
            print(f"\n{name}: {table}\n{tables[table].round(4).to_string(index=False)}")
    print(corrected.tables()["selection_inflation"].round(4).to_string(index=False))
    for figure in ("critical_difference_accuracy", "winners"):
        shutil.copy(corrected.folder / "figures" / f"{figure}.png", HERE)
    with mpl.rc_context(STYLE):
        both_studies(published.summary, corrected.summary).savefig(HERE / "both.png", dpi=DPI)


if __name__ == "__main__":
    main(*map(tsclab.Results, sys.argv[1:]))
