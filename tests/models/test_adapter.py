"""Other libraries' estimators give in a study what they give when called directly."""

import numba
import numpy as np
import pytest
from aeon.classification.distance_based import KNeighborsTimeSeriesClassifier
from aeon.classification.sklearn import SklearnClassifierWrapper
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from studies import run_here, small

import tsclab

X, NAMES = tsclab.simulate(classes=3, noise=2, length=20, cases=18, channels=2, seed=1)
Y = np.unique(NAMES, return_inverse=True)[1]
FOLDS = list(StratifiedKFold(3, shuffle=True, random_state=123).split(X, Y))


def study_of(estimator, out, series=X, **evaluation):
    data = [{"dataset": tsclab.Dataset(series, NAMES)}]
    return run_here(small({"outside": estimator}, data, **evaluation), out)


def assert_equals_direct_calls(estimator, laid_out, out, method=None):
    """`method` gives the scores that the study must hold; without one it must hold none."""
    results = study_of(estimator, out)
    folds = sorted(results._run.fold_predictions(), key=lambda fold: fold.fold)
    for fold, (train, test) in zip(folds, FOLDS, strict=True):
        direct = clone(estimator).fit(laid_out[train], Y[train])
        np.testing.assert_array_equal(fold.predicted, direct.predict(laid_out[test]))
        if method:
            np.testing.assert_allclose(fold.scores, getattr(direct, method)(laid_out[test]), 1e-5)
    assert results.summary["roc_auc"].isna().all() == (method is None)


@pytest.fixture
def uncompiled(monkeypatch):
    """Imports a module whose kernels then run as Python. Compiling pyts takes most of a minute."""

    def load(module):
        with monkeypatch.context() as patch:
            patch.setattr(numba.config, "DISABLE_JIT", True)
            return pytest.importorskip(module)

    return load


@pytest.mark.filterwarnings("ignore:h5py")
def test_tslearn_gets_time_before_channels(uncompiled, tmp_path):
    knn = uncompiled("tslearn.neighbors").KNeighborsTimeSeriesClassifier
    scaler = uncompiled("tslearn.preprocessing").TimeSeriesScalerMeanVariance()
    pipeline = make_pipeline(scaler, knn(3, metric="euclidean"))
    nested = GridSearchCV(pipeline, {"memory": [None]}, cv=2)
    by_time = X.transpose(0, 2, 1)
    assert_equals_direct_calls(nested, by_time, tmp_path / "nested", "predict_proba")
    assert_equals_direct_calls(knn(3, metric="dtw"), by_time, tmp_path / "dtw", "predict_proba")


def test_a_predict_proba_that_only_raises_gives_way_to_the_decisions(uncompiled, tmp_path):
    svc = uncompiled("tslearn.svm").TimeSeriesSVC(kernel="rbf")
    assert_equals_direct_calls(svc, X.transpose(0, 2, 1), tmp_path, "decision_function")


def test_sktime_gets_series_with_their_channels_joined_if_it_takes_one(uncompiled, tmp_path):
    forest = uncompiled("sktime.classification.interval_based").TimeSeriesForestClassifier
    knn = uncompiled("sktime.classification.distance_based").KNeighborsTimeSeriesClassifier
    for name, estimator, laid_out in [
        ("one", forest(n_estimators=5, random_state=0), X.reshape(18, 1, -1)),
        ("many", knn(3, distance="euclidean"), X),
    ]:
        assert_equals_direct_calls(estimator, laid_out, tmp_path / name, "predict_proba")


def test_pyts_gets_a_table_unless_it_is_multivariate(uncompiled, tmp_path):
    knn = uncompiled("pyts.classification").KNeighborsClassifier(3)
    by_channel = uncompiled("pyts.multivariate.classification").MultivariateClassifier(knn)
    assert_equals_direct_calls(knn, X.reshape(18, -1), tmp_path / "one", "predict_proba")
    assert_equals_direct_calls(by_channel, X, tmp_path / "many")


@pytest.mark.parametrize(("k", "method"), [(1, None), (3, "predict_proba")])
def test_aeon_has_an_auc_unless_its_scores_only_repeat_its_labels(k, method, tmp_path):
    knn = KNeighborsTimeSeriesClassifier(n_neighbors=k, distance=lambda a, b: np.abs(a - b).sum())
    assert_equals_direct_calls(knn, X, tmp_path, method)


def test_one_hot_scores_are_known_in_any_wrapper(tmp_path):
    tree = SklearnClassifierWrapper(DecisionTreeClassifier(), random_state=0)
    assert_equals_direct_calls(tree, X.reshape(18, 1, -1), tmp_path)


def test_a_model_that_is_rightly_sure_keeps_its_scores(tmp_path):
    apart = X + 100.0 * Y[:, None, None]
    results = study_of(KNeighborsClassifier(3), tmp_path, apart, protocol="leave-one-out")
    assert all(np.isin(fold.scores, (0, 1)).all() for fold in results._run.fold_predictions())
    assert results.summary["roc_auc"][0] == 1


class HoldsTslearn(BaseEstimator):
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        assert X.shape[1:] == (2, 20)

    def predict(self, X):
        return np.zeros(len(X))


def test_a_users_own_class_gets_channels_first_whatever_it_holds(uncompiled, tmp_path):
    estimator = HoldsTslearn(uncompiled("tslearn.svm").TimeSeriesSVC())
    assert study_of(estimator, tmp_path).summary["accuracy"][0] == pytest.approx(1 / 3)


def test_like_members_of_an_ensemble_get_distinct_seeds(tmp_path):
    forest = RandomForestClassifier(1)
    voting = VotingClassifier([(name, forest) for name in "abc"], voting="soft")
    scores = [fold.scores for fold in study_of(voting, tmp_path)._run.fold_predictions()]
    assert np.isclose(np.concatenate(scores), 1 / 3).any()


def test_the_outermost_open_seed_is_the_studys(tmp_path):
    bagging = BaggingClassifier(DecisionTreeClassifier(), n_estimators=5)
    first = min(study_of(bagging, tmp_path)._run.fold_predictions(), key=lambda fold: fold.fold)
    (train, test), table = FOLDS[0], X.reshape(18, -1)
    direct = bagging.set_params(random_state=123).fit(table[train], Y[train])
    np.testing.assert_allclose(first.scores, direct.predict_proba(table[test]))
