import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from studies import run, run_here, small

import tsclab
from tsclab.results.store import FORMAT

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_folder_of_every_released_format_opens_whole(version, tmp_path):
    folder = shutil.copytree(FORMATS / str(version), tmp_path / "results")
    results = tsclab.Results(folder)
    for name in ("scores", "summary"):
        written = pd.read_csv(folder / f"{name}.csv")
        pd.testing.assert_frame_equal(getattr(results, name)[written.columns], written, False)
    hits = results.predictions["truth"] == results.predictions["predicted"]
    assert hits.mean() == pytest.approx(results.summary["accuracy"].mean())
    assert len(results.memory) and len(results.failures)
    assert len(results.ranking()) == 3


def test_pandas_alone_reads_the_store(tmp_path):
    results = run_here(small(), tmp_path)
    manifest = json.loads((tmp_path / "store" / "manifest.json").read_text())
    fits = pd.read_json(tmp_path / "store" / "fits.jsonl", lines=True, dtype=False)
    datasets = pd.DataFrame(manifest["datasets"])[["data_key", "dataset"]]
    fits = fits.merge(datasets).merge(pd.DataFrame(manifest["settings"]))
    assert list(fits.sort_values("fold")["f1"]) == pytest.approx(list(results.scores["f1"]))


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    (tmp_path / "store").mkdir()
    newer = tmp_path / "store" / "manifest.json"
    newer.write_text(text := json.dumps({"format": FORMAT + 1}))
    for attempt in (lambda: tsclab.Results(tmp_path), lambda: run(small(), tmp_path)):
        with pytest.raises(tsclab.InputError, match="Upgrade tsclab"):
            attempt()
    assert newer.read_text() == text


def test_other_files_are_neither_cleared_nor_overwritten(tmp_path):
    (tmp_path / "scores.csv").write_text("mine")
    with pytest.raises(tsclab.InputError, match="did not write"):
        run(small(), tmp_path)
    notes = (tmp_path / "scores.csv").rename(tmp_path / "notes.csv")
    run_here(small(), tmp_path).write_scores()
    assert notes.read_text() == "mine"


def test_a_run_with_no_results_yet_opens(tmp_path):
    run_here(small(), tmp_path)
    for table in (tmp_path / "store").glob("*.jsonl"):
        table.unlink()
    results = tsclab.Results(tmp_path)
    assert results.summary.empty and results.predictions.empty
    assert list(results.missing["reason"]) == ["not run yet"]
