"""A study that cannot run is refused before anything does, by name."""

import pytest
from studies import WAVES, run_here, small

import tsclab
from tsclab import InputError, Study
from tsclab.engine.plan import planned
from tsclab.study.builtin import built_in_studies, write_starter

GOOD = """
[[data]]
generator = "waves"
noise = [5, 20]

[evaluation]
folds = 10

[models.rocket]
n_kernels = [100, 1000]
"""


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("folds = 10", "fold = 10", ["evaluation.fold", "evaluation.folds"]),
        ("folds = 10", "folds = 1", ["evaluation.folds = 1", "2"]),
        ("folds = 10", "selection = 'best'", ["selection = 'best'", "validation", "test"]),
        ("folds = 10", "folds = 150", ["100 cases", "folds = 150"]),
        ("folds = 10", "folds = ", ["TOML", "line 7"]),
        ("[evaluation]", "[evalution]", ["evalution", "evaluation"]),
        ('"waves"', '"wave"', ["'wave'", "waves", "cbf"]),
        ('generator = "waves"', "", ["generator or file"]),
        ('generator = "waves"', 'file = "GunPoint"', ["'noise'", "added_noise"]),
        ("noise = [5, 20]", "nose = 5", ["nose", "noise"]),
        ("noise = [5, 20]", "noise = [5, -1]", ["noise", "-1"]),
        ("noise = [5, 20]", "noise = []", ["noise = []"]),
        ("noise = [5, 20]", "frequency = 600", ["frequency", "600"]),
        ("noise = [5, 20]", "replicates = 0", ["replicates = 0"]),
        ("noise = [5, 20]", "replicates = 1_000_000_000", ["1,000,000,000 datasets", "limit"]),
        ("noise = [5, 20]", "cases = 10_000_000_000", ["memory"]),
        ("models.rocket", "models.roket", ["roket", "rocket", "estimator"]),
        ("[100, 1000]", f"{10**20}", [f"{10**20}", "too large"]),
        ("n_kernels", "kernels", ["models.rocket", "kernels", "n_kernels"]),
        ("[100, 1000]", "[100, 0]", ["models.rocket", "n_kernels = 0"]),
        ("n_kernels = [100, 1000]", "estimator = 'Rocet'", ["Rocet", "RocketClassifier"]),
        ("n_kernels = [100, 1000]", "estimator = 'nowhere:Thing'", ["nowhere"]),
        ("n_kernels = [100, 1000]", "estimator = 'os:system'", ["os:system", "fit"]),
        ("n_kernels = [100, 1000]", "estimator = 'MrSQMClassifier'", ["mrsqm"]),
        ("n_kernels = [100, 1000]", "estimator = 'sklearn.svm:SVC'\nC = -1", ["'C'", "-1"]),
    ],
)
def test_the_error_names_the_key_the_value_and_the_choices(tmp_path, old, new, named):
    (tmp_path / "study.toml").write_text(GOOD.replace(old, new))
    with pytest.raises(InputError) as refusal:
        tsclab.run(tmp_path / "study.toml", tmp_path / "out")
    assert [part for part in named if part not in str(refusal.value)] == []
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["paper", "paper-as-published"])
def test_the_paper_has_82_datasets_and_27_settings(name):
    with planned(Study.load(name)) as plan:
        assert (len(plan.datasets), plan.n_fits()) == (82, 82 * 10 * 27)


@pytest.mark.parametrize("name", sorted({*built_in_studies(), "new"} - {"aeon-costs"}))
def test_every_starter_is_a_valid_study(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "Estimated time" in tsclab.dry_run(write_starter(name))
    with pytest.raises(InputError, match="exists"):
        write_starter(name)


def test_a_list_in_a_list_is_one_value_and_blocks_do_not_repeat_a_dataset():
    blocks = [WAVES | {"classes": classes} for classes in ([["sin", "cos"], 3], ["sin", "cos"])]
    network = {"estimator": "sklearn.neural_network:MLPClassifier", "hidden_layer_sizes": [[4, 2]]}
    with planned(small({"mlp": network}, blocks)) as plan:
        assert [len(dataset.outline.class_counts) for dataset in plan.datasets] == [2, 3]
        assert [s.estimator.hidden_layer_sizes for s in plan.models[0].settings] == [[4, 2]]


def test_letter_case_and_quoted_numbers_change_nothing(tmp_path):
    loose = GOOD.replace("waves", "Waves").replace("rocket", "ROCKET")
    keys = []
    for text in (GOOD, loose.replace("folds = 10", "folds = '10'\nprotocol = 'AUTO'")):
        (tmp_path / "study.toml").write_text(text)
        with planned(Study.load(tmp_path / "study.toml")) as plan:
            keys.append([each.key for each in [*plan.datasets, *plan.models[0].settings]])
    assert keys[0] == keys[1]


def test_a_factor_cannot_take_the_place_of_a_column(tmp_path):
    (tmp_path / "names.py").write_text("""
def make(rng, n_classes=9, accuracy=0, model="", factor_model=0):
    return rng.normal(size=(12, 8)), [0, 1] * 6
""")
    block = {"generator": "names:make", "n_classes": [5, 7], "accuracy": 3, "model": "ar"}
    results = run_here(small(data=[block | {"factor_model": 1}], folder=tmp_path), tmp_path / "out")
    assert list(results.datasets["n_classes"]) == [2, 2]
    assert list(results.summary["factor_n_classes"]) == [5, 7]
    assert set(results.summary["model"]) == {"centroid"}
    assert results.summary["accuracy"].max() <= 1
    assert set(results.summary["factor_factor_model"]) == {"ar"}


def test_lists_of_training_and_test_files_go_in_pairs(tmp_path):
    for name, length in {"a": 20, "b": 30}.items():
        for seed, part in enumerate(["train", "test"]):
            data = tsclab.Dataset(*tsclab.simulate(length=length, cases=10, seed=seed))
            tsclab.save(data, tmp_path / f"{name}_{part}.npz")
    block = {"file": ["a_train.npz", "b_train.npz"], "test": ["a_test.npz", "b_test.npz"]}
    with planned(small(data=[block], folder=tmp_path)) as plan:
        assert [set(plan.data(dataset).lengths) for dataset in plan.datasets] == [{20}, {30}]
    with pytest.raises(InputError, match="file has 2 entries and test has 4"):
        tsclab.dry_run(small(data=[block | {"test": block["test"] * 2}], folder=tmp_path))


def test_repeats_of_a_given_split_are_refused():
    with pytest.raises(InputError, match="repeats = 3 would repeat the very same folds"):
        tsclab.dry_run(small(data=[{"file": "GunPoint"}], repeats=3))
