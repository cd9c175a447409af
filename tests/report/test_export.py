"""Workbooks, LaTeX tables and tsml-eval result files."""

import json
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.special import softmax
from stored_runs import grid, stored_run
from studies import run_here, small

import tsclab
from tsclab.analysis.overview import Analysis
from tsclab.errors import InputError
from tsclab.report.export import FORMATS, export
from tsclab.report.export import workbook as workbook_module
from tsclab.report.outputs import tables

ODD = ["<b>x</b>", "=1+1", "a_b$", "../x", "..", "A_B$", "a,b\nc", "https://example.org", "{=1}"]
ODD_TABLE = pd.DataFrame({"=name": ODD, "score": np.r_[np.nan, np.arange(8) / 8]})


@pytest.fixture(scope="module")
def run():
    models = dict.fromkeys(ODD, 0.8)
    recipes = grid(classes=[3], noise=[1, 2])
    return stored_run(recipes, models, cases=30, folds=2, labels=ODD, without_scores=["=1+1"])


def read_result(path):
    first, _, third, *rows = path.read_text(encoding="utf-8").splitlines()
    cells = np.array([row.replace(",,", ",").split(",") for row in rows], dtype=float)
    return json.loads(first.split(",", 5)[5]), third.split(","), cells


def test_the_workbook_holds_the_summary_the_scores_and_every_table(tmp_path):
    run = stored_run()
    made = tables(Analysis(run))
    sheets = pd.read_excel(export(Analysis(run), made, "xlsx", tmp_path), sheet_name=None)
    assert len(sheets) == 2 + len(made)
    pd.testing.assert_frame_equal(sheets["summary"], run.summary, check_dtype=False)
    pd.testing.assert_frame_equal(sheets["scores"], run.scores, check_dtype=False)


def test_text_in_the_workbook_stays_text(run, tmp_path):
    named = dict.fromkeys(["Summary", "a/b[c]", "x" * 40, "x" * 41], ODD_TABLE)
    book = openpyxl.load_workbook(export(Analysis(run), named, "xlsx", tmp_path))
    assert book.sheetnames[2:] == ["Summary-2", "a_b_c_", "x" * 31, "x" * 29 + "-2"]
    names, scores = book["Summary-2"].columns
    assert [(c.value, c.data_type, c.hyperlink) for c in names] == [
        (text, "s", None) for text in ["=name", *ODD]
    ]
    assert [cell.value for cell in scores[:4]] == ["score", None, 0, 0.125]


def test_a_table_too_long_for_a_sheet_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_module, "MOST_ROWS", 20)
    with pytest.raises(InputError, match="'scores' has 36 rows"):
        export(Analysis(run), {}, "xlsx", tmp_path)


def test_latex_escapes_text_and_breaks_long_tables(run, tmp_path):
    short = pd.DataFrame({"a_b$": ["<b>x</b>", r"[\x] 5% --&"], "n": [np.nan, 0.5]})
    folder = export(
        Analysis(run), {"short": short, "long": pd.concat([short] * 30)}, "latex", tmp_path
    )
    assert (folder / "short.tex").read_text().splitlines()[1:] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"a\_b\$ & n \\",
        r"\midrule",
        r"\textless{}b\textgreater{}x\textless{}/b\textgreater{} &  \\",
        r"{[}\textbackslash{}x] 5\% -{}-\& & 0.500 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert r"\begin{longtable}{lr}" in (folder / "long.tex").read_text()


def test_tsml_files_give_back_every_fold(run, tmp_path):
    paths = export(Analysis(run), {}, "tsml", tmp_path).glob("*/Predictions/*/testResample*.csv")
    results = {}
    for path in paths:
        about, summary, cells = read_result(path)
        results[about["model"], about["dataset"], int(path.stem[-1])] = about, summary, cells
    assert len(results) == len(run.scores)
    for fold in run.fold_predictions():
        about, summary, cells = results[fold.model, fold.dataset, fold.fold]
        assert about["classes"] == ODD[:3]
        assert float(summary[0]) == np.mean(cells[:, 0] == cells[:, 1])
        assert (float(summary[1]), summary[5]) == (1000 * fold.fit_seconds, "3")
        scores = np.eye(3)[fold.predicted] if fold.scores is None else fold.scores
        np.testing.assert_allclose(cells, np.column_stack([fold.truth, fold.predicted, scores]))


def test_folds_that_lack_a_class_are_pooled_and_an_untested_class_is_named(tmp_path):
    y = np.repeat(list("abc"), 8)
    X = np.random.default_rng(0).normal(size=(24, 1, 10))
    grouped = tsclab.Dataset(X, y, np.r_[np.arange(16) % 4, [4, 5] * 4], name="grouped")
    untested = tsclab.Dataset(X + 1, y, is_test=np.isin(np.arange(24), [0, 8]), name="untested")
    results = run_here(small(data=[{"dataset": grouped}, {"dataset": untested}]), tmp_path)
    with pytest.raises(InputError, match="leaves out untested: some class has no test case"):
        results.export("tsml")
    (path,) = tmp_path.glob("tsml/*/*/*/*.csv")
    about, summary, cells = read_result(path)
    assert (about["pooled_folds"], np.bincount(cells[:, 0].astype(int)).tolist()) == (3, [8] * 3)
    assert float(summary[0]) == results.summary["accuracy"][0]


def test_decision_values_become_probabilities(run, tmp_path):
    fold = next(run.fold_predictions())
    fold = fold._replace(scores=800 * fold.scores - 3)
    folder = export(
        Analysis(replace(run, fold_predictions=lambda: iter([fold]))), {}, "tsml", tmp_path
    )
    about, _, cells = read_result(next(folder.rglob("*.csv")))
    np.testing.assert_allclose(cells[:, 2:], softmax(fold.scores, axis=1))
    assert about["probabilities"] == "softmax of decision values"


@pytest.mark.parametrize("format", FORMATS)
def test_no_name_leads_out_of_the_export(run, tmp_path, format):
    path = export(Analysis(run), dict.fromkeys(ODD, ODD_TABLE), format, tmp_path / "a" / "b")
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert files
    assert all(file.is_relative_to(path) or file.name == ".export-files" for file in files)


def test_a_new_export_removes_the_old_files_and_no_others(run, tmp_path):
    folder = export(Analysis(run), {}, "tsml", tmp_path)
    (folder / "mine.csv").write_text("kept")
    export(Analysis(stored_run([{}], {"only": 0.9})), {}, "tsml", tmp_path)
    assert {path.name for path in folder.glob("[!.]*")} == {"mine.csv", "only"}


def test_an_unknown_format_is_refused(run, tmp_path):
    with pytest.raises(InputError, match="xlsx, latex, tsml"):
        export(Analysis(run), {}, "pdf", tmp_path)
