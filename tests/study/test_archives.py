"""Archives, resamples, and a training file that finds its test file."""

import shutil

import numpy as np
import pandas as pd
import pytest
from aeon.benchmarking.resampling import stratified_resample_data
from archives import problem, write_archive, write_problem
from sklearn.neighbors import KNeighborsClassifier
from studies import WAVES, run_here, small

import tsclab
from tsclab import InputError
from tsclab.analysis.overview import Analysis
from tsclab.engine.plan import planned
from tsclab.evaluation.resamples import resampled_test_cases
from tsclab.results import open_run

NAMES = ["Ant", "Bee", "Cat"]


@pytest.fixture
def archive(tmp_path):
    return write_archive(tmp_path / "UCR", NAMES, imbalance=2)


def study_of(archive, /, models=("centroid",), evaluation=None, **block):
    return small(models, [{"archive": "UCR"} | block], archive.parent, **evaluation or {})


@pytest.mark.parametrize("number", range(1, 9))
def test_a_resample_has_the_cases_of_aeons(number):
    rng = np.random.default_rng(number)
    labels = np.arange(rng.integers(2, 14)).astype(str)  # as text, 10 comes before 2
    y = np.r_[labels, labels, rng.choice(labels, 80)]
    is_test = np.r_[[False] * len(labels), [True] * len(labels), rng.random(80) < 0.6]
    cases = np.arange(len(y))
    *_, expected, _ = stratified_resample_data(
        cases[~is_test], y[~is_test], cases[is_test], y[is_test], random_state=number
    )
    assert resampled_test_cases(y, is_test, number).tolist() == sorted(expected)


def test_the_summary_has_the_accuracy_of_each_problem_and_resample(archive, tmp_path):
    models = {"nn": KNeighborsClassifier(1)}
    results = run_here(
        study_of(archive, models, problems=["cat", "Ant"], resamples=3), tmp_path / "o"
    )
    expected = []
    for name in ["Cat", "Ant"]:
        train, test = (np.loadtxt(archive / name / f"{name}_{p}.tsv") for p in ("TRAIN", "TEST"))
        given = train[:, 1:], train[:, 0].astype(int), test[:, 1:], test[:, 0].astype(int)
        for number in range(3):
            X, y, *held_out = stratified_resample_data(*given, number) if number else given
            expected.append([name, number, KNeighborsClassifier(1).fit(X, y).score(*held_out)])
    assert results.summary[["source", "replicate", "accuracy"]].to_numpy().tolist() == expected


def test_one_problem_still_has_its_name_in_the_summary(archive, tmp_path):
    results = run_here(study_of(archive, problems="Bee"), tmp_path / "out")
    assert results.summary["source"].tolist() == ["Bee"]


def test_resamples_hold_no_cases_and_no_splits_of_their_own(archive):
    with planned(study_of(archive, resamples=30)) as plan:
        assert (len(plan.datasets), len(plan.files.data)) == (90, 3)
        assert all(dataset.folding.splits is None for dataset in plan.datasets)


def test_resamples_made_by_hand_count_as_one_problem(tmp_path):
    for name in NAMES:
        X, y = problem(name)
        for number in range(3):
            order = np.random.default_rng(number).permutation(len(y))
            write_problem(tmp_path / "UCR", f"{name}{number}", X[order], y[order], 23)
    write_problem(tmp_path / "UCR", "CatOtherLabels", X[order], y, 23)
    run_here(study_of(tmp_path / "UCR", ["centroid", "naive"]), tmp_path / "out")
    comparison = Analysis(open_run(tmp_path / "out")).comparison
    assert (len(comparison.datasets), len(comparison.scores)) == (10, 4)


def test_a_benchmark_goes_by_accuracy_and_one_unbalanced_file_does_not(archive):
    files = [f"UCR/{name}/{name}_TRAIN.tsv" for name in NAMES]
    studies = {
        "accuracy": [[{"archive": "UCR", "problems": "Ant"}], [{"file": file} for file in files]],
        "balanced_accuracy": [[{"file": files[0]}], [{"file": files, "test": "none"}]],
    }
    for metric, alike in studies.items():
        for blocks in alike:
            with planned(small(data=blocks, folder=archive.parent)) as plan:
                assert {dataset.metric for dataset in plan.datasets} == {metric}


@pytest.mark.parametrize(
    ("block", "evaluation", "message"),
    [
        ({"replicates": 3}, {}, "replicates = 3 would repeat the given split.*resamples = 3"),
        ({"replicates": 3, "added_noise": 0}, {}, "would repeat the given split"),
        ({"replicates": 2, "resamples": 2}, {}, "not both"),
        ({"resamples": 0}, {}, "resamples = 0"),
        ({"resamples": 2}, {"protocol": "kfold"}, 'protocol = "kfold"'),
        ({"test": "other.tsv"}, {}, "their own test files"),
        (
            {"problems": ["Bea"]},
            {},
            r"(?s)'Bee'\?.*load_classification\('Bea', extract_path='.*UCR'",
        ),
        ({"archive": "UEA"}, {}, r"(?s)not on disk.*load_classification"),
        (
            {"archive": "aeon", "problems": "Beef"},
            {},
            r"(?s)'GunPoint'.*load_classification\('Beef'",
        ),
        ({"keep_classes": 3}, {}, "keep_classes = 3, of only 2 classes"),
    ],
)
def test_what_cannot_apply_to_an_archive_is_refused(archive, block, evaluation, message):
    with pytest.raises(InputError, match=message):
        tsclab.dry_run(study_of(archive, evaluation=evaluation, **block))


def test_resamples_need_a_given_split_of_independent_cases():
    X, y = problem("Ant")
    split = {"is_test": np.arange(60) >= 20}
    for extras, message in [({}, "no split"), (split | {"groups": np.arange(60) // 5}, "subject")]:
        with pytest.raises(InputError, match=message):
            data = tsclab.Dataset(X[:, None], y, **extras)
            tsclab.dry_run(small(data=[{"dataset": data, "resamples": 2}]))
    with pytest.raises(InputError, match="replicates"):
        tsclab.dry_run(small(data=[WAVES | {"resamples": 2}]))


def test_replicates_draw_corruptions_afresh_on_the_given_split_and_say_so(archive, tmp_path):
    study = study_of(archive, problems="Ant", replicates=2, added_noise=3)
    assert "keep the given split" in tsclab.dry_run(study)
    first, second = (
        own
        for _, own in run_here(study, tmp_path / "o").predictions.groupby("dataset", observed=True)
    )
    assert first["case"].tolist() == second["case"].tolist() == list(range(23, 60))
    assert first["predicted"].tolist() != second["predicted"].tolist()


def test_a_problem_with_too_few_classes_is_left_out_at_that_level(archive):
    write_archive(archive, ["Dog"], classes=4)
    study = study_of(archive, keep_classes=[2, 3], resamples=2)
    with planned(study) as plan:
        kept = [(d.source.name, len(d.outline.class_counts)) for d in plan.datasets if d.replicate]
    assert kept == [("Ant", 2), ("Bee", 2), ("Cat", 2), ("Dog", 2), ("Dog", 3)]
    assert "keep_classes = 3 leaves out 'Ant', 'Bee', 'Cat'" in tsclab.dry_run(study)


def test_a_download_with_several_formats_and_stray_files_gives_each_problem_once(archive):
    for part in ("TRAIN", "TEST"):
        (archive / "Ant" / f"Ant_{part}.arff").write_text("never read")
        (archive / "Ant" / f"AntDimension1_{part}.tsv").write_text("never read")
    (archive / "Bee" / "Bee_TEST.tsv").rename(archive / "Bee" / "bee_test.TSV")
    (archive / "Pictures").mkdir()
    with planned(study_of(archive)) as plan:
        assert [dataset.name for dataset in plan.datasets] == NAMES
    (archive / "Cat" / "Cat_TEST.tsv").unlink()
    with pytest.raises(InputError, match="'Cat' needs a TRAIN and a TEST file"):
        tsclab.dry_run(study_of(archive))


def test_a_study_can_be_given_another_archive(archive, monkeypatch):
    monkeypatch.chdir(archive.parent)
    assert "Study real-data-UCR: 54 datasets" in tsclab.dry_run("real-data", archive="UCR")
    with pytest.raises(InputError, match="no block"):
        tsclab.dry_run("quick", archive="UCR")


def test_the_cost_limit_leaves_out_a_slow_model_where_it_is_slow(tmp_path):
    models = {"centroid": {}, "cnn": {"n_epochs": 10**9}, "nn": KNeighborsClassifier(1)}
    results = run_here(small(models, cost_limit=0.5), tmp_path / "out")
    assert set(results.summary["model"]) == {"centroid", "nn"}
    assert results.missing[["model", "status"]].to_numpy().tolist() == [["cnn", "skipped"]]
    assert "cost_limit = 0.5" in results.missing["reason"][0]


def test_a_training_file_finds_its_test_file(archive, tmp_path):
    train = archive / "Ant" / "Ant_TRAIN.tsv"
    data, alone = tsclab.load(train), tsclab.load(train, test="none")
    assert (data.name, data.is_test.tolist()) == ("Ant", [False] * 23 + [True] * 37)
    assert (len(alone.y), alone.is_test) == (23, None)
    assert len(tsclab.load(shutil.copy(train, tmp_path)).y) == 23
    other = tsclab.load(train, test=archive / "Bee" / "Bee_TRAIN.tsv")
    assert other.is_test.sum() == 23


def test_fit_leaves_the_test_file_out_and_predict_reads_one_file(archive):
    train, test = (archive / "Ant" / f"Ant_{part}.tsv" for part in ("TRAIN", "TEST"))
    found, alone = (
        tsclab.fit(train, model="centroid", metric="accuracy", test=given)
        for given in (None, "none")
    )
    np.testing.assert_array_equal(found.predict_proba(test), alone.predict_proba(test))
    truth = pd.read_csv(train, sep="\t", header=None, dtype=str)[0]
    assert found.score(train) == np.mean(found.predict(train) == truth)


def test_a_name_that_is_not_on_disk_says_how_to_get_it():
    with pytest.raises(InputError, match=r"(?s)load_classification\('Beef'.*Beef_TRAIN.ts"):
        tsclab.load("Beef")
