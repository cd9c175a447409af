"""What the page says: in the user's terms, in plain words, and with each number one way."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from reports import compare_report, compare_results, study_report
from stored_runs import grid, stored_run

from tsclab.analysis.overview import Analysis
from tsclab.report.outputs import tables


def body(report):
    return report().read_text(encoding="utf-8").partition("<main>")[2].partition("</main>")[0]


def texts(report, tag):
    found = re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", body(report), re.DOTALL)
    return [html.unescape(re.sub(r"<[^>]*>", "", text)) for text in found]


def test_the_five_questions_come_first_each_with_its_sentences():
    parts = compare_results().answer().parts
    assert texts(compare_report, "h2")[:5] == list(parts)
    for sentences, section in zip(parts.values(), texts(compare_report, "section"), strict=False):
        assert -1 < section.find(sentences[0]) < section.find(".pdf")
    assert "216 cases in 3 classes, from 6 subjects" in texts(compare_report, "header")[0]
    assert "3 channels of 2 s at 10 Hz" in texts(compare_report, "header")[0]
    assert not re.search(r"\d datasets?\b", body(compare_report))


@pytest.mark.parametrize("report", [compare_report, study_report])
def test_columns_have_plain_names(report):
    assert not [name for name in texts(report, "th") if "_" in name.replace("_a_b$", "")]


@pytest.mark.parametrize("report", [compare_report, study_report])
def test_a_score_is_rounded_alike_in_every_table(report):
    ranking = pd.read_csv(report().parent / "tables/ranking.csv")
    cells = texts(report, "td")
    for value in ranking.iloc[:, 1]:
        assert f"{value:.3f}" in cells
        assert f"{value:.4f}" not in cells
    assert not {"0.00", "0.0000"} & set(cells)


def test_the_series_are_the_users_own_in_their_channels_and_seconds():
    made = compare_results().tables()
    recorded = pd.read_csv(compare_results().folder.parent / "poses.csv")
    lines = made["series"].groupby(["class", "line"])
    assert lines.ngroups == 9
    for (label, channel), line in lines:
        windows = recorded.loc[recorded["label"] == label, channel].to_numpy().reshape(-1, 20)
        assert np.isclose(windows, line["value"].to_numpy(), atol=1e-6).all(axis=1).any()
        assert list(line["seconds"]) == pytest.approx(np.arange(20) / 10)
    faults = made["stress_series"].pivot(index=["fault", "seconds"], columns="line", values="value")
    assert (faults.loc["A dead channel tilt", "with the fault"] == 0).all()
    offset = faults.loc["An offset of 1 SD"]
    added = offset["with the fault"] - offset["as recorded"]
    assert added.to_numpy() == pytest.approx(recorded["tilt"].std(ddof=0), rel=1e-4)


@pytest.mark.parametrize("folds", [1, 5])
def test_the_record_gives_the_splits_that_ran(folds):
    run = stored_run(grid(added_noise=[0, 1]), folds=folds, generated=False)
    run.study["evaluation"] |= {"folds": 5, "repeats": 1}
    written = tables(Analysis(run))["study"].set_index("part").at["evaluation", "settings"]
    assert ("folds = 5" in written) == (folds == 5)
    assert ("splits run = 1" in written) == (folds == 1)
