"""No file of the user's is replaced, and no study's outputs are lost to another's."""

import pytest
from studies import run, run_here, small

import tsclab
from tsclab import Dataset, InputError, compare

QUIET = {"models": ["centroid"], "stress": False, "report": False, "quiet": True}
QUIET["evaluation"] = {"measure_memory": False}


def traces(path, seed=0):
    path.parent.mkdir(exist_ok=True)
    tsclab.save(Dataset(*tsclab.simulate(noise=1, length=20, cases=20, seed=seed)), path)
    return path


def mine(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    return path


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("tables/ranking.csv", lambda results: results.write_report()),
        ("results.xlsx", lambda results: results.export("xlsx")),
        ("latex/ranking.tex", lambda results: results.export("latex")),
        ("summary.csv", lambda results: results.write_scores()),
    ],
)
def test_a_file_that_tsclab_did_not_write_or_that_was_edited_is_kept(tmp_path, name, write):
    results = run_here(small(), tmp_path)
    for _ in ("never written", "edited"):
        path = mine(tmp_path / name)
        with pytest.raises(InputError, match=f"{path.name} would be overwritten"):
            write(results)
        assert path.read_text() == "mine"
        notes = path.rename(path.with_stem("notes"))
        write(results)
        assert notes.read_text() == "mine" != path.read_text(errors="ignore")


@pytest.mark.parametrize("name", ["summary.csv", "report.html", "store/prices.db"])
def test_a_run_is_refused_before_it_fits_where_its_outputs_are_taken(tmp_path, name):
    (tmp_path / "store").mkdir()
    path = mine(tmp_path / name)
    with pytest.raises(InputError, match="did not write"):
        run(small(), tmp_path)
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [path]
    assert path.read_text() == "mine"


def test_a_users_own_study_keeps_its_name_and_an_edited_copy_is_kept(tmp_path):
    file, own = traces(tmp_path / "a.npz"), mine(tmp_path / "out" / "study.toml")
    for _ in range(2):
        compare(file, out=own.parent, **QUIET)
    assert own.read_text() == "mine"
    assert [path.name for path in own.parent.glob("study-*")] == ["study-1.toml"]
    assert tsclab.Results(own.parent).best_model()

    own.unlink()
    compare(file, out=own.parent, **QUIET)
    own.write_text("edited")
    compare(file, out=own.parent, **QUIET)
    assert (own.parent / "study-1.toml").read_text() == "edited" != own.read_text()


def test_two_files_of_one_name_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [traces(tmp_path / site / "sensors.npz", seed) for seed, site in enumerate("AB")]
    folders = [compare(file, **QUIET).folder for file in [*files, *files]]
    assert [folder.name for folder in folders] == ["sensors", "sensors-2"] * 2
    saved = tsclab.run(folders[1] / "study.toml", report=False, quiet=True)
    assert saved.folder == folders[1]
