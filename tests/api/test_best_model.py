"""The model that is handed over is the one that was recommended, on the data that was scored."""

import pickle

import numpy as np
import pytest
from studies import run_here, small

import tsclab
from tsclab import Dataset, InputError, Results, compare

QUIET = {"models": ["centroid"], "stress": False, "report": False, "quiet": True}
QUIET["evaluation"] = {"measure_memory": False}
FIRST, SECOND = (tsclab.simulate(noise=1, length=20, cases=20, seed=seed) for seed in (0, 1))


def test_the_setting_is_chosen_on_the_clean_data(tmp_path):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(20, 1, 6))  # in tight clusters, only wrong labels need a vote
    data = Dataset(
        np.repeat(centres, 12, 0) + 0.01 * rng.normal(size=(240, 1, 6)), np.arange(240) // 12 % 2
    )
    grid = {"estimator": "sklearn.neighbors:KNeighborsClassifier", "n_neighbors": [1, 5]}
    study = small(
        {"knn": grid}, [{"dataset": data, "label_noise": [0, 0.15, 0.2, 0.25, 0.3, 0.35]}]
    )
    results = run_here(study, tmp_path)
    assert results.scores.query("selected")["setting"].mode()[0] == "n_neighbors=5"
    assert results.best_model(study).parameters["n_neighbors"] == 1


def test_other_data_than_was_scored_is_refused(tmp_path):
    file, out = tmp_path / "traces.npz", tmp_path / "out"
    tsclab.save(Dataset(*FIRST), file)
    compare(file, out=out, **QUIET)
    assert Results(out).best_model().score(*FIRST) == 1
    assert compare(*SECOND, out=out, **QUIET).best_model().score(*SECOND) == 1
    with pytest.raises(InputError, match="not what these results were made with"):
        Results(out).best_model()

    compare(file, out=out, **QUIET)
    file.unlink()
    tsclab.save(Dataset(*SECOND), file)
    with pytest.raises(InputError, match="not what these results were made with"):
        Results(out).best_model()


def test_results_of_format_1_still_know_their_data(tmp_path):
    study = small(data=[{"dataset": Dataset(*FIRST)}])
    results = run_here(study, tmp_path)
    results._run.source_keys.update(dict.fromkeys(results.datasets["dataset"], ""))
    assert results.best_model(study).score(*FIRST) == 1
    with pytest.raises(InputError, match="not what these results were made with"):
        results.best_model(small(data=[{"dataset": Dataset(*SECOND)}]))


def test_any_model_of_the_study_is_handed_over_and_decides_as_it_was_scored(tmp_path):
    X, y = tsclab.simulate(classes=2, imbalance=6, cases=210, length=20, noise=4)
    is_test = np.arange(len(y)) % 3 == 0
    data = Dataset(X, y, is_test=is_test)
    study = small(["centroid", "naive"], [{"dataset": data}])
    results = run_here(study, tmp_path)
    assert results.best_model(study, name="naive").name == "naive"
    with pytest.raises(InputError, match="Did you mean 'naive'"):
        results.best_model(study, name="naiv")

    scored = results.predictions.query("model == 'centroid'")["predicted"].astype(str).tolist()
    balanced, plain = (
        tsclab.fit(data, model="centroid", metric=metric).predict(X[is_test]).astype(str).tolist()
        for metric in ("auto", "accuracy")
    )
    assert balanced == scored != plain
    on_all = tsclab.fit(data, model="centroid", use_test=True)
    np.testing.assert_array_equal(
        results.best_model(study, "centroid").predict_proba(X), on_all.predict_proba(X)
    )


def test_an_outside_estimator_is_saved_by_pickle_alone(tmp_path):
    ridge = {"ridge": {"estimator": "sklearn.linear_model:RidgeClassifier"}}
    study = small(ridge, [{"dataset": Dataset(*FIRST)}])
    model = run_here(study, tmp_path / "out").best_model(study)
    with pytest.raises(InputError, match=r"pickle\.dump"):
        model.save(tmp_path / "ridge.tsclab")
    assert not (tmp_path / "ridge.tsclab").exists()
    X, y = SECOND
    uneven = [case[:, : 20 - number % 3] for number, case in enumerate(X)]
    restored = pickle.loads(pickle.dumps(model))
    assert restored.score(uneven, y) == 1
    np.testing.assert_allclose(restored.predict_proba(X).sum(axis=1), 1)
