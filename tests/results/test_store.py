import errno
import json
import shutil
import socket
import warnings
from pathlib import Path

import pandas as pd
import pytest
from studies import assert_same_results, fits_left, run, run_here, small

import tsclab
from tsclab.results.store import FORMAT, Store

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_folder_of_every_released_format_opens_whole(version, tmp_path):
    folder = shutil.copytree(FORMATS / str(version), tmp_path / "results")
    results = tsclab.Results(folder)
    for name in ("scores", "summary"):
        written = pd.read_csv(folder / f"{name}.csv")
        pd.testing.assert_frame_equal(getattr(results, name)[written.columns], written, False)
    correct = results.predictions["truth"] == results.predictions["predicted"]
    assert correct.mean() == pytest.approx(results.summary["accuracy"].mean())
    assert len(results.memory) and len(results.failures)
    assert len(results.ranking()) == 3


def test_a_stored_comparison_keeps_its_names_and_its_five_answers():
    results = tsclab.Results(FORMATS / "2-compare")
    written = pd.read_csv(FORMATS / "2-compare" / "summary.csv")[["dataset", "accuracy"]]
    pd.testing.assert_frame_equal(results.summary[written.columns], written, False)
    assert set(results.predictions["group"]) == {"ann", "bo", "cy", "di"}
    assert "di@128" in set(results.predictions["id"]) and results.missing.empty
    assert len(results.answer().parts) == 5
    assert results.tables()["channels"]["channel"].tolist() == ["x", "y"]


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


def test_format_1_learns_which_datasets_are_clean_and_share_their_cases(tmp_path):
    folder = shutil.copytree(FORMATS / "1-corrupted", tmp_path / "results")
    old, new = tsclab.Results(folder), run_here(tsclab.Study.load(folder / "study.toml"), tmp_path)
    for name in ("clean", "corruption", "test_only"):
        assert list(old.datasets[name]) == list(new.datasets[name])
    samples = [list(pd.factorize(results.datasets["sample"])[0]) for results in (old, new)]
    assert samples[0] == samples[1] == [0, 1, 0, 1, 2, 2, 2]
    for metric in ("accuracy", "log_loss"):
        assert list(old.summary[metric]) == pytest.approx(list(new.summary[metric]))
    old.write_scores()
    assert "log_loss" in (folder / "summary.csv").read_text()


@pytest.mark.parametrize(
    "damage", [{"fold": "first"}, {"cases": None}, "fold", "truth", "data_key"]
)
def test_a_record_that_lacks_a_field_is_computed_again(tmp_path, damage):
    whole = run_here(small(), tmp_path)
    for log in ("fits", "datasets"):
        path = tmp_path / "store" / f"{log}.jsonl"
        first, *rest = path.read_text().splitlines(keepends=True)
        record = json.loads(first) | (damage if isinstance(damage, dict) else {})
        record.pop(str(damage), None)
        path.write_text("".join([json.dumps(record), "\n", *rest]))
    assert fits_left(small(), tmp_path) == 1
    assert_same_results(whole, run_here(small(), tmp_path))


def test_without_file_locks_a_dead_runs_claim_can_be_removed(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", unsupported)
    store = Store(tmp_path)
    with warnings.catch_warnings(action="ignore"):
        with store.locked():
            claim = store.lock_path.read_text()
        store.lock_path.write_text(claim.replace(socket.gethostname(), "another-node"))
        with pytest.raises(tsclab.InputError, match=r"delete .*tsclab\.lock"):
            run(small(), tmp_path)
        store.lock_path.unlink()
        with store.locked():
            assert store.lock_path.exists()


def test_a_run_with_no_results_yet_opens(tmp_path):
    run_here(small(), tmp_path)
    for table in (tmp_path / "store").glob("*.jsonl"):
        table.unlink()
    results = tsclab.Results(tmp_path)
    assert results.summary.empty and results.predictions.empty
    assert list(results.missing["reason"]) == ["not run yet"]
