"""A fitted model is as confident as it is right, on new cases and on new subjects."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.neighbors import KNeighborsClassifier

import tsclab
from tsclab import InputError
from tsclab.models import WEASEL, DTWClassifier, MiniRocketClassifier
from tsclab.shipping.calibration import Recalibration


def excess(model, X, y):
    probabilities = model.predict_proba(X)
    return probabilities.max(axis=1).mean() - np.mean(model.predict(X) == y)


@pytest.mark.parametrize("temperature", [0.2, 1, 4])
def test_known_probabilities_are_recovered(temperature):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(5000, 3)) * 1.5
    truth = softmax(logits, axis=1)
    y = rng.multinomial(1, truth).argmax(axis=1)
    given = softmax(logits / temperature, axis=1)
    assert np.abs(Recalibration.learn(given, y)(given) - truth).mean() < 0.01


@pytest.mark.parametrize("estimator", [WEASEL(), DTWClassifier()], ids=["weasel", "dtw"])
def test_an_overconfident_model_is_calibrated_and_keeps_its_classes(estimator):
    train, new = (
        tsclab.simulate(classes=3, noise=3.5, length=24, cases=n, seed=n) for n in (240, 900)
    )
    model = tsclab.fit(*train, model=estimator, jobs=1)
    assert excess(estimator.fit(*train), *new) > 0.1
    assert abs(excess(model, *new)) < 0.05
    np.testing.assert_array_equal(model.predict(new[0]), estimator.predict(new[0]))


def test_a_ridge_that_knows_its_subjects_is_not_sure_of_new_ones():
    def subjects(n, each, seed):
        rng, groups = np.random.default_rng(seed), np.repeat(np.arange(n), each)
        X = rng.normal(size=(n, 1, 24))[groups] + 0.2 * rng.normal(size=(n * each, 1, 24))
        return X, groups % 2, groups

    (X, y, groups), new = subjects(40, 5, seed=0), subjects(600, 1, seed=1)[:2]
    ridge = MiniRocketClassifier(n_kernels=336)
    assert excess(tsclab.fit(X, y, model=ridge, jobs=1), *new) > 0.25
    assert excess(tsclab.fit(X, y, groups=groups, model=ridge, jobs=1), *new) < 0.1


def test_a_class_of_one_case_or_too_few_to_hold_out_are_borne():
    X, y = tsclab.simulate(classes=2, noise=0.5, length=20, cases=30)
    stray = tsclab.fit(X, ["typo", *map(str, y[1:])], model="centroid")
    assert np.median(stray.predict_proba(X).max(axis=1)) > 0.9
    two = np.unique(y, return_index=True)[1]
    assert "Too few" in tsclab.fit(X[two], y[two], model="centroid").calibration_note


def test_an_outside_estimator_needs_only_to_fit_all_cases_and_leaves_the_global_stream():
    X, y = tsclab.simulate(classes=2, length=20, cases=12)
    before = np.random.get_state()[1].copy()
    model = tsclab.fit(X, y, model=KNeighborsClassifier(11))
    assert "Too few" in model.calibration_note and model.estimator_.n_samples_fit_ == 12
    np.testing.assert_array_equal(np.random.get_state()[1], before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "rockt"}, "Did you mean 'rocket'"),
        ({"model": "cnn"}, "at least 9 points"),
        ({"metric": "f1"}, "Unknown metric"),
        ({"use_test": True}, "no test cases"),
        ({"jobs": 0}, "jobs = 0"),
        ({"seed": -1}, "seed = -1"),
    ],
)
def test_bad_options_are_refused(options, message):
    X = np.random.default_rng(0).normal(size=(10, 6))
    with pytest.raises(InputError, match=message):
        tsclab.fit(X, np.arange(10) % 2, **options)
