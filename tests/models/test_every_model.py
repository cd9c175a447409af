"""What holds for every built-in model."""

import pickle
import tracemalloc

import numpy as np
import pytest
from aeon.testing.estimator_checking import parametrize_with_checks
from joblib import parallel_config
from model_files import small_members
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score

import tsclab
from tsclab.data.conform import conform
from tsclab.models import base
from tsclab.models.algorithm import Algorithm
from tsclab.models.catalog import BUILT_IN
from tsclab.models.clock import Clock
from tsclab.models.ridge.estimator import RidgeEstimator
from tsclab.study.models import build_model

GRIDS = {
    "naive": {},
    "naive_weighted": {},
    "centroid": {},
    "linear": {},
    "rocket": {"n_kernels": [50, 200]},
    "minirocket": {"n_kernels": [840, 168]},
    "multirocket": {"n_kernels": 168, "max_dilations_per_kernel": [2, 1]},
    "hydra": {"n_groups": [16, 5]},
    "mrhydra": {"n_groups": 4},
    "weasel": {"window_inc": [8, 4], "alphabet_size": [4, 2, 8]},
    "catch22": {"n_estimators": [20, 7], "outlier_norm": [True, False]},
    "tsfresh": {
        "default_fc_parameters": ["efficient", "minimal"],
        "relevant_feature_extractor": [False, True],
        "n_estimators": 20,
    },
    "tsf": {"n_estimators": [20, 7]},
    "quant": {"n_estimators": [20, 7], "interval_depth": [6, 3]},
    "rdst": {"max_shapelets": [100, 30]},
    "weasel2": {"max_feature_count": [2000, 30000]},
    "dtw": {"window": [0.1, 1.0]},
    "cnn": {"n_epochs": [300, 40]},
    "auto": {"time_budget": [1000, 0.01]},
}
LEARNERS = [name for name in GRIDS if not name.startswith("naive")]


@pytest.fixture(autouse=True)
def _quick_auto():
    with small_members():
        yield


def estimator(name):
    return build_model(name, GRIDS[name]).settings[0].estimator.set_params(random_state=0)


def waves(length=120, channels=1, noise=0.5, cases=24, seed=0):
    return tsclab.simulate(
        classes=3, noise=noise, length=length, cases=cases, channels=channels, seed=seed
    )


def test_the_grids_cover_the_catalog():
    assert GRIDS.keys() == BUILT_IN.keys()


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("name", GRIDS)
def test_shared_equals_unshared(name, channels):
    X, labels = waves(channels=channels, noise=2)
    y = np.unique(labels, return_inverse=True)[1]
    model = build_model(name, GRIDS[name])
    algorithm, clock = model.algorithm(X.shape[1:], seed=5), Clock(len(model.settings))
    algorithm.draw(clock)
    prepared = algorithm.prepare(X, clock)
    if type(algorithm).join is not Algorithm.join:
        parts = [algorithm.prepare(part, clock) for part in (X[:7], X[7:])]
        prepared = algorithm.join(pickle.loads(pickle.dumps(parts)))
    for first in (0, 1):
        test = np.arange(first, len(X), 4)
        train = np.delete(np.arange(len(X)), test)
        fitted = algorithm.fit(prepared, train, y[train], clock)
        shared = algorithm.predict(fitted, prepared, test, clock)
    assert (clock.seconds > 0).all()
    for setting, prediction in zip(model.settings, shared, strict=True):
        alone = setting.estimator.set_params(random_state=5).fit(X[train], y[train])
        scores = alone.predict_proba(X[test])
        np.testing.assert_array_equal(prediction.labels, alone.predict(X[test]))
        if prediction.kind != "labels":
            np.testing.assert_allclose(prediction.scores, scores, rtol=1e-6, atol=1e-7)


@parametrize_with_checks([getattr(tsclab.models, name) for name in tsclab.models.__all__])
def test_aeons_estimator_checks(check):
    if check.func.__name__ == "check_classifier_against_expected_results":
        kind = check.keywords["estimator_class"]
        seeded_otherwise = kind.__name__ in {
            "Catch22Classifier",
            "QUANTClassifier",
            "TSFreshClassifier",
        }
        if seeded_otherwise or issubclass(kind, RidgeEstimator):
            pytest.skip("aeon looks up its own class's stored output by name: see docs/models.md")
    check()


@pytest.mark.parametrize("name", LEARNERS)
def test_it_learns_in_scikit_learns_tools_and_pickles(name):
    X, y = waves()
    assert cross_val_score(estimator(name), X, y, cv=2).mean() > 0.7
    search = GridSearchCV(estimator(name), {"random_state": [1, 2]}, cv=2).fit(X, y)
    copy = pickle.loads(pickle.dumps(search.best_estimator_))
    np.testing.assert_array_equal(copy.predict_proba(X), search.predict_proba(X))


@pytest.mark.parametrize("name", LEARNERS)
def test_neither_dtype_nor_threads_change_a_prediction(name):
    X, y = waves(noise=3)
    whole = np.round(10 * X)
    expected = estimator(name).fit(whole, y).predict_proba(whole)
    for dtype, n_jobs in [(np.int64, 1), (np.float32, 1), (np.float64, 2)]:
        fitted = estimator(name)
        fitted.n_jobs = n_jobs
        fitted.fit(whole.astype(dtype), y)
        np.testing.assert_allclose(fitted.predict_proba(whole.astype(dtype)), expected, atol=1e-9)


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "dtw"])
def test_unequal_lengths_are_padded_or_cut_as_in_a_study(name):
    X, y = waves(length=40, cases=12)
    train, test = [x[:, : 20 + i] for i, x in enumerate(X)], [X[0, :, :9], X[5], X[11, :, :31]]
    expected = estimator(name).fit(conform(train, 31, "pad"), y)
    np.testing.assert_array_equal(
        estimator(name).fit(train, y).predict_proba(test),
        expected.predict_proba(conform(test, 31, "pad")),
    )
    with pytest.raises(ValueError, match="all had 31 points, and these have 40"):
        expected.predict(X)


@pytest.mark.parametrize("length", [1, 2, 3, 8])
@pytest.mark.parametrize("name", LEARNERS)
def test_short_series_run_or_the_minimum_is_named(name, length):
    X, y = np.random.default_rng(0).normal(size=(12, 1, length)), np.arange(12) % 2
    model = estimator(name)
    if length >= model.min_length():
        assert np.isfinite(model.fit(X, y).predict_proba(X)).all()
    else:
        with pytest.raises(ValueError, match=f"at least {model.min_length()} points"):
            model.fit(X, y)


@pytest.mark.parametrize("name", LEARNERS)
def test_constant_series_and_trailing_zeros_give_probabilities(name):
    X, y = waves()
    X[::5], X[1::5, :, -40:] = 3.0, 0.0
    np.testing.assert_allclose(estimator(name).fit(X, y).predict_proba(X).sum(axis=1), 1, 1e-5)


@pytest.mark.filterwarnings("ignore:Data seen by instance")
@pytest.mark.parametrize("scale", [1e-23, 1e30])
@pytest.mark.parametrize("name", LEARNERS)
def test_extreme_scales_give_a_result_or_a_refusal(name, scale):
    X, y = waves()
    try:
        probabilities = estimator(name).fit(X * scale, y).predict_proba(X * scale)
    except ValueError as refusal:
        assert "scale" in str(refusal).lower()
    else:
        assert np.isfinite(probabilities).all()


UNITS = {  # the gains and offsets of a channel that tells the classes apart, and of one of noise
    "volts": ([1e-6, 1e-6], 0),
    "picoamperes": ([1e-12, 1e-12], 0),
    "counts": ([50, 50], 1000),
    "huge offset": ([1, 1], 1e8),
    "huge": ([1e15, 1e15], 0),
    "tiny beside large": ([1e-6, 1e4], 0),
}


@pytest.mark.filterwarnings("ignore:Data seen by instance")
@pytest.mark.parametrize("signal", ["shape", "level", "size"])
@pytest.mark.parametrize("name", LEARNERS)
def test_no_model_fails_for_the_units_or_offsets_of_the_channels(name, signal):
    X, y = np.random.default_rng(0).normal(size=(60, 2, 32)), np.arange(60) % 2
    side, wave = 2.0 * y[:, None] - 1, np.sin(np.arange(32) * (0.4 + 0.8 * y[:, None]))
    X[:, 0] = {
        "shape": X[:, 0] + 4 * wave,
        "level": X[:, 0] + side,
        "size": X[:, 0] * 2**side,
    }[signal]

    def accuracy(X):
        model = estimator(name)
        if name == "tsfresh" and signal != "shape":
            model.set_params(default_fc_parameters="minimal")  # far quicker, and enough
        return model.fit(X[:30], y[:30]).score(X[30:], y[30:])

    # A model may be blind to level or size by design, but then it is so in any unit.
    if (plain := accuracy(X)) < 0.9:
        assert signal != "shape"
        return
    for unit, (gains, offset) in UNITS.items():
        assert accuracy(X * np.array(gains)[:, None] + offset) > plain - 0.15, unit


@pytest.mark.filterwarnings("ignore:Data seen by instance")
@pytest.mark.parametrize("name", [n for n in LEARNERS if "rescale" in estimator(n).get_params()])
def test_scaling_is_learnt_from_the_training_cases_and_can_be_switched_off(name):
    X, labels = waves(length=32, channels=2, noise=2)
    X, y = X * [[1e-9], [1]] + 5, np.unique(labels, return_inverse=True)[1]
    train, test = np.arange(0, len(X), 2), np.arange(1, len(X), 2)
    X[test[-1], 0] *= 100  # would change a scaling that had seen it
    settings = [estimator(name).set_params(rescale=rescale) for rescale in (True, False)]
    algorithm, clock = settings[0].algorithm(settings, X.shape[1:], 0), Clock(2)
    algorithm.draw(clock)
    prepared = algorithm.prepare(X, clock)
    fitted = algorithm.fit(prepared, train, y[train], clock)
    shared = algorithm.predict(fitted, prepared, test, clock)
    alone = [setting.fit(X[train], y[train]).predict_proba(X[test]) for setting in settings]
    for prediction, expected in zip(shared, alone, strict=True):
        scores = np.eye(3)[prediction.labels] if prediction.scores is None else prediction.scores
        np.testing.assert_allclose(scores, expected, rtol=1e-4, atol=1e-6)
    assert not np.allclose(*alone)


@pytest.mark.parametrize("name", ["centroid", "weasel", "catch22", "tsfresh", "tsf", "cnn"])
def test_the_stated_memory_is_the_peak_or_up_to_about_twice_that(name):
    X, labels = waves(length=100, channels=2, noise=4, cases=30 if name == "tsfresh" else 150)
    y, rows = np.unique(labels, return_inverse=True)[1], np.arange(len(X))
    settings = [setting.estimator for setting in build_model(name, GRIDS[name]).settings[:1]]
    clone(settings[0]).fit(X[::15], y[::15]).predict(X[:2])  # loads the kernels
    algorithm, clock = settings[0].algorithm(settings, X.shape[1:], 0), Clock(1)
    algorithm.draw(clock)
    tracemalloc.start()
    prepared = algorithm.prepare(X, clock)
    algorithm.predict(algorithm.fit(prepared, rows, y, clock), prepared, rows[:30], clock)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    cost = settings[0].estimate_cost(settings, X.shape, 3)
    assert peak <= cost.prepared_bytes + cost.fit_bytes <= 2.5 * peak


def test_a_slow_first_stage_that_holds_the_gil_is_divided_and_gives_the_same(monkeypatch):
    X, y = waves()
    expected = estimator("catch22").fit(X, y).predict_proba(X)
    kind, sizes = estimator("catch22").algorithm, []
    join = kind.join
    monkeypatch.setattr(base, "WORTH_PROCESSES", 0)
    monkeypatch.setattr(kind, "join", lambda self, p: sizes.append(len(p)) or join(self, p))
    with parallel_config("threading"):  # spares the test the start of processes
        divided = estimator("catch22").set_params(n_jobs=2).fit(X, y).predict_proba(X)
    assert sizes == [2, 2]
    np.testing.assert_array_equal(divided, expected)


def test_guesses_follow_their_priors():
    X, y = np.random.default_rng(0).normal(size=(4000, 1, 3)), np.arange(4000) % 5 == 0
    assert estimator("naive").fit(X, y).predict(X).mean() == pytest.approx(0.5, abs=0.03)
    assert estimator("naive_weighted").fit(X, y).predict(X).mean() == pytest.approx(0.2, abs=0.03)
