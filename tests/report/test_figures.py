"""What the figures draw: the points of their tables, the recommended model on top, any script."""

import io
import subprocess
import warnings
from shutil import which

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from plotted import assert_points_are_in_tables
from reports import compare_results, odd_run
from stored_runs import grid, stored_run

from tsclab.analysis.overview import Analysis
from tsclab.report.outputs import figures
from tsclab.report.pictures import pictures
from tsclab.report.plots.canvas import STYLE
from tsclab.report.plots.series import series
from tsclab.results import open_run

RUNS = {
    "compare": lambda: open_run(compare_results().folder),
    "study": odd_run,
    "sources": lambda: stored_run(grid(source=list("abc")), generated=False),
}


@pytest.mark.parametrize("kind", RUNS)
def test_every_plotted_point_is_in_its_table(kind):
    assert_points_are_in_tables(RUNS[kind]())


def test_each_panel_holds_its_own_labels_in_any_units():
    time = np.arange(30)
    points = pd.concat(
        pd.DataFrame(
            {"class": name, "line": "x", "time": time, "value": base + size * np.sin(time)}
        )
        for name, base, size in [("a long name " * 9, 0, 1e6), ("b", 101_325, 0.3), ("c", 0, 1e-7)]
    )
    with mpl.rc_context(STYLE):
        figure = series(points, {"x": {}}, alike=False)
    for axes, tile in zip(figure.axes, figure.tiles, strict=True):
        used = axes.get_tightbbox().transformed(figure.dpi_scale_trans.inverted())
        assert tile.count_contains(used.corners()) == 4
        labels = [label.get_text() for label in axes.get_yticklabels()]
        assert len(set(labels)) == len(labels)


def test_the_recommended_model_is_the_boldest_and_lies_on_top():
    models = {f"m{i}": 0.97 if i == 5 else 0.7 for i in range(8)}
    recipes = [{}, *grid(added_noise=[1, 2], noise_on=["test"])]
    drawn = figures(Analysis(stored_run(recipes, models, generated=False)))
    lines = [line for line in drawn["stress"].axes[0].lines if line.get_marker() != "None"]
    best = max(lines, key=lambda line: line.get_ydata()[0])
    lines.remove(best)
    assert len(lines) == 7
    for other in lines:
        assert best.get_zorder() > other.get_zorder()
        assert best.get_linewidth() > 2 * other.get_linewidth()
        assert sum(to_rgb(best.get_color())) < sum(to_rgb(other.get_color()))


def has_font(language):
    return which("fc-list") and subprocess.check_output(["fc-list", f":lang={language}"])


def test_an_installed_font_draws_what_the_usual_one_lacks():
    if not all(map(has_font, ["zh-cn", "ja", "ko"])):
        pytest.skip("needs fonts for Chinese, Japanese and Korean")
    label = "跑步 あるく 걷기"
    run = stored_run([{}], {"m": 0.9}, labels=[label, "b"], generated=False)
    figure = figures(Analysis(run))["confusion"]
    assert figure.axes[0].get_yticklabels()[0].get_text() == label
    with warnings.catch_warnings(action="error"):  # Matplotlib warns of each glyph that it lacks
        figure.savefig(io.BytesIO(), format="png")
        pictures({"confusion": figure})
