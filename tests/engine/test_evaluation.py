"""The numbers that a study gives."""

import numpy as np
import pytest
from aeon.classification.convolution_based import RocketClassifier as AeonRocket
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import matthews_corrcoef, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneOut,
    StratifiedKFold,
    cross_val_predict,
    cross_validate,
)
from sklearn.neighbors import KNeighborsClassifier
from studies import WAVES, assert_same_results, run_here, small

import tsclab
from tsclab import Dataset

FACTORS = {key: value for key, value in WAVES.items() if key != "generator"}
X, y = tsclab.simulate(seed=123, **FACTORS)
FOLDS = StratifiedKFold(3, shuffle=True, random_state=123)


class LabelsOnly(BaseEstimator):
    def fit(self, X, y):
        self.label = y[0]

    def predict(self, X):
        assert X.ndim == 3
        return np.full(len(X), self.label)


class Remembers(LabelsOnly):
    """Knows the true label of each series that it was trained on, and else answers 0."""

    def fit(self, X, y):
        self.seen = dict(zip(map(bytes, X), y, strict=True))

    def predict(self, X):
        return np.array([self.seen.get(bytes(series), 0) for series in X])


def test_a_cell_can_be_redone_with_plain_scikit_learn(tmp_path):
    forest = {"estimator": "sklearn.ensemble:RandomForestClassifier", "n_estimators": 10}
    study = small({"forest": forest, "rocket": {"n_kernels": 100}}, train_scores=True)
    scores = run_here(study, tmp_path).scores.set_index("model")
    plain = cross_validate(
        RandomForestClassifier(10, random_state=123),
        X[:, 0],
        y,
        cv=FOLDS,
        scoring=["accuracy", "roc_auc_ovr"],
        return_train_score=True,
    )
    np.testing.assert_allclose(scores.loc["forest", "accuracy"], plain["test_accuracy"])
    np.testing.assert_allclose(scores.loc["forest", "roc_auc"], plain["test_roc_auc_ovr"])
    np.testing.assert_allclose(scores.loc["forest", "train_accuracy"], plain["train_accuracy"])
    aeon = cross_validate(AeonRocket(n_kernels=100, random_state=123), X, y, cv=FOLDS)
    np.testing.assert_allclose(scores.loc["rocket", "accuracy"], aeon["test_score"])


def test_on_pure_noise_only_the_papers_rule_beats_chance(tmp_path):
    noise = WAVES | {"classes": 2, "noise": 1e6, "cases": 60, "replicates": 30}
    models = {"rocket": {"n_kernels": [10, 20, 30, 40, 50, 60]}}
    for rule, low, high in [("validation", 0.46, 0.54), ("test", 0.58, 0.75)]:
        results = run_here(small(models, [noise], selection=rule), tmp_path)
        assert low < results.summary["accuracy"].mean() < high


def test_a_files_setting_is_chosen_inside_the_training_fold(tmp_path):
    grid = {"n_neighbors": [1, 3, 7]}
    study = small({"knn": {"estimator": KNeighborsClassifier} | grid}, [{"dataset": Dataset(X, y)}])
    chosen = run_here(study, tmp_path).scores.query("selected").sort_values("fold")
    searches = [
        GridSearchCV(KNeighborsClassifier(), grid, cv=FOLDS).fit(X[train, 0], y[train])
        for train, _ in FOLDS.split(X, y)
    ]
    expected = [f"n_neighbors={search.best_params_['n_neighbors']}" for search in searches]
    assert list(chosen["setting"]) == expected


def test_leave_one_out_is_scored_on_the_pooled_predictions(tmp_path):
    data = Dataset(X[:24], y[:24])
    study = small([LogisticRegression()], [{"dataset": data}], protocol="leave-one-out")
    results = run_here(study, tmp_path)
    p = cross_val_predict(
        LogisticRegression(), X[:24, 0], data.y, cv=LeaveOneOut(), method="predict_proba"
    )
    truth = np.unique(data.y, return_inverse=True)[1]
    assert results.scores["roc_auc"].isna().all()
    assert results.summary["roc_auc"][0] == pytest.approx(roc_auc_score(truth, p[:, 1]))
    assert results.summary["mcc"][0] == pytest.approx(matthews_corrcoef(truth, p.argmax(axis=1)))


def test_ranking_metrics_need_real_scores(tmp_path):
    models = [LabelsOnly(), RidgeClassifier(), AeonRocket(n_kernels=20)]
    results = run_here(small(models), tmp_path)
    assert results.summary["accuracy"].notna().all()
    assert list(results.summary["roc_auc"].isna()) == [True, False, False]
    assert list(results._run.models["flattened"]) == [False, True, False]
    assert len(np.unique(list(results._run.fold_predictions())[-1].scores)) > 2


def test_a_rare_class_is_named_and_keeps_its_column(tmp_path):
    labels = np.array(["b"] * 10 + ["c"] * 10 + ["a"])
    data = Dataset(X[:21] + 20.0 * (labels == "c")[:, None, None], labels)
    study = small(data=[{"dataset": data}])
    assert "class 'a' has only 1 case" in tsclab.dry_run(study, tmp_path)
    for fold in run_here(study, tmp_path)._run.fold_predictions():
        common = fold.truth > 0
        assert fold.scores.shape[1] == 3
        np.testing.assert_array_equal(fold.scores.argmax(axis=1)[common], fold.truth[common])


def test_identical_series_cannot_be_remembered_across_folds(tmp_path):
    twice = Dataset(np.concatenate([X, X]), np.concatenate([y, y]))
    results = run_here(small([Remembers()], [{"dataset": twice}]), tmp_path)
    assert results.summary["accuracy"][0] == pytest.approx(1 / 3, abs=0.02)


def test_gaps_unequal_lengths_and_channels_work_with_every_model(tmp_path):
    rng = np.random.default_rng(0)
    full, labels = tsclab.simulate(classes=2, noise=0.3, length=80, cases=24, channels=2)
    full[rng.random(full.shape) < 0.05] = np.nan
    data = Dataset([case[:, : rng.integers(70, 81)] for case in full], labels)
    models = {name: {} for name in ("centroid", "weasel", "catch22", "tsf")} | {
        "rocket": {"n_kernels": 100},
        "tsfresh": {"default_fc_parameters": "minimal"},
        "cnn": {"n_epochs": 300},
        "one_channel": {"estimator": "IndividualBOSS"},
    }
    summary = run_here(small(models, [{"dataset": data}]), tmp_path).summary
    assert list(summary["model"]) == list(models)
    assert (summary["accuracy"][:-1] > 0.8).all()


def test_a_long_test_series_changes_no_other_prediction(tmp_path):
    def answers(extra):
        series = [*X[:-1], np.tile(X[-1], extra)]
        data = Dataset(series, y, is_test=np.arange(len(y)) % 3 == 2)
        run = run_here(small({"rocket": {"n_kernels": 50}}, [{"dataset": data}]), tmp_path)._run
        return next(run.fold_predictions()).scores[:-1]

    np.testing.assert_array_equal(answers(1), answers(3))


def test_label_noise_spares_test_labels_and_test_noise_spares_training(tmp_path):
    clean = {"dataset": Dataset(*tsclab.simulate(classes=2, noise=0.5, length=40, cases=36))}
    blocks = [clean | {"label_noise": 1}, clean | {"added_noise": 30, "noise_on": "test"}]
    flipped, noisy = (
        run_here(small(data=blocks, train_scores=True), tmp_path)
        .scores.groupby("dataset", sort=False)[["accuracy", "train_accuracy"]]
        .mean()
        .to_numpy()
    )
    assert list(flipped) == [0, 1]
    assert noisy[0] < 0.85 and noisy[1] == 1


def test_a_model_is_skipped_with_its_minimum_length(tmp_path):
    results = run_here(
        small(["weasel", "centroid"], [{"dataset": Dataset(X[..., :2], y)}]), tmp_path
    )
    assert list(results.summary["model"]) == ["centroid"]
    assert f"at least {tsclab.models.WEASEL().min_length()} points" in results.missing["reason"][0]


def test_adding_levels_models_and_settings_changes_no_other_result(tmp_path):
    first = run_here(small({"tsf": {"n_estimators": 5}}), tmp_path / "a")
    more = small({"naive": {}, "tsf": {"n_estimators": [9, 5]}}, [WAVES | {"noise": [1, 4.0]}])
    second = run_here(more, tmp_path / "b").scores.merge(
        first.scores[["dataset", "setting", "fold"]]
    )
    np.testing.assert_array_equal(second["roc_auc"], first.scores["roc_auc"])
    assert_same_results(first, run_here(small({"tsf": {"n_estimators": 5}}), tmp_path / "b"))


@pytest.mark.parametrize("name", ["added_noise", "outliers", "missing", "length_fraction"])
def test_a_corruption_of_the_test_cases_never_reaches_training(tmp_path, name):
    class Picky(LabelsOnly):
        def fit(self, series, y):
            assert {bytes(case) for case in series} <= {bytes(case) for case in X}

        def predict(self, series):
            return np.array([bytes(case) in map(bytes, X) for case in series], dtype=int)

    block = {"dataset": Dataset(X, y), name: 0.5, "noise_on": "test"}
    results = run_here(small([Picky()], [block]), tmp_path)
    assert set(results.predictions["predicted"]) == {min(y)}


def test_a_model_is_trained_once_for_all_test_views_and_scores_as_if_alone(tmp_path):
    class Counting(KNeighborsClassifier):
        def fit(self, X, y):
            with (tmp_path / "fits").open("a") as log:
                log.write("fit\n")
            return super().fit(X, y)

    models = {"knn": {"estimator": Counting, "flatten": True}, "rocket": {"n_kernels": [20, 40]}}
    views = [{"added_noise": [0, 1, 3]}, {"outliers": 0.2}, {"length_fraction": 0.5}]
    blocks = [WAVES | {"noise_on": "test"} | view for view in views]
    together = run_here(small(models, blocks), tmp_path / "together").scores
    assert len((tmp_path / "fits").read_text().split()) == 3
    assert together["dataset"].nunique() == 5
    alone = run_here(small(models, blocks[1:2]), tmp_path / "alone").scores
    shared = together[together["dataset"] == alone["dataset"][0]]
    for column in ("accuracy", "roc_auc", "selected"):
        np.testing.assert_allclose(shared[column], alone[column])


@pytest.mark.parametrize("model", [{"rocket": {"n_kernels": 300}}, {"tsf": {}}, {"centroid": {}}])
def test_under_a_balanced_metric_a_rare_class_is_found(tmp_path, model):
    rare = {"classes": 2, "imbalance": 24, "cases": 300, "length": 60, "noise": 2.5}
    data = Dataset(*tsclab.simulate(**rare))
    balanced, plain = (
        run_here(small(model, [{"dataset": data}], metric=metric), tmp_path / metric)
        for metric in ("auto", "accuracy")
    )
    score = balanced.summary["balanced_accuracy"][0]
    assert score > 0.8 and score >= plain.summary["balanced_accuracy"][0]
    assert balanced.summary["roc_auc"][0] == plain.summary["roc_auc"][0]
    shipped = balanced.best_model(small(model, [{"dataset": data}]))
    fresh, truth = tsclab.simulate(**rare | {"imbalance": 1}, seed=1)
    assert shipped.score(fresh, truth) > 0.75


@pytest.mark.parametrize("generated", [True, False])
def test_a_study_finds_the_channel_that_matters_and_sweeps_the_classes(tmp_path, generated):
    factors = FACTORS | {"noise": 1, "channels": 3, "informative_channels": 1, "cases": 60}
    source = {"generator": "waves"} | factors
    if not generated:
        source = {"dataset": Dataset(*tsclab.simulate(**factors), channels=("x", "y", "z"))}
    blocks = [
        source | {"dead_channel": ["none", 1, 2], "noise_on": "test"},
        source | {"keep_channels": [[1], [2, 3]]},
        source | {"keep_classes": 2, "downsample": 2},
    ]
    results = run_here(small(data=blocks), tmp_path)
    assert list(results.summary["accuracy"] > 0.9) == [True, False, True, True, False, True]
    sizes = results.datasets[["n_cases", "n_channels", "n_timepoints", "n_classes"]]
    assert sizes[3:].to_numpy().tolist() == [[60, 1, 40, 3], [60, 2, 40, 3], [40, 3, 20, 2]]
    assert len(results.predictions) == 5 * 60 + 40
    assert all(len(table.columns) for table in results.tables().values())
