"""New cases are read as the training cases were, and doubted or refused if they are unlike them."""

import numpy as np
import pandas as pd
import pytest
from model_files import log

import tsclab
from tsclab import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
NEW = log(2, seed=1)


@pytest.fixture(scope="module")
def model():
    return tsclab.fit(tsclab.load(log(6, seed=0), window="3.2s", step=16), model="centroid")


@pytest.fixture(scope="module")
def X():
    return tsclab.load(NEW, window=32).X


def test_a_recording_is_windowed_as_in_training_whatever_its_columns_and_labels(model, tmp_path):
    answer = model.classify(NEW)
    assert answer.ids["subject"].tolist() == ["s0"] * 11 + ["s1"] * 11
    assert answer.ids["start"].tolist() == list(range(0, 161, 16)) * 2
    values = NEW[["acc", "gyro"]].to_numpy().T
    by_hand = np.array([values[:, start : start + 32] for start in range(0, 161, 16)])
    np.testing.assert_allclose(model.predict_proba(by_hand), answer.probabilities[:11])

    other = NEW[["gyro", "seconds", "acc", "subject"]].rename(columns=str.upper).assign(volts=3)
    other.to_csv(tmp_path / "other.csv", index=False, sep=";")
    for source in (other, tmp_path / "other.csv"):
        np.testing.assert_allclose(model.predict_proba(source), answer.probabilities)


def test_one_recording_needs_no_subject_to_be_named_or_scored(model, tmp_path):
    one = NEW[NEW["subject"] == "s0"]
    one.drop(columns="subject").to_csv(tmp_path / "monday.csv", index=False)
    assert set(model.classify(tmp_path / "monday.csv").ids["recording"]) == {"monday"}
    assert model.score(tmp_path / "monday.csv") == model.score(one) > 0.5


def test_named_channels_in_memory_are_matched_too(model, X):
    swapped = tsclab.Dataset(X[:, ::-1], np.zeros(len(X)), channels=("gyro", "acc"))
    nested = pd.DataFrame({"gyro": list(X[:, 1]), "acc": list(X[:, 0])})
    for form in (swapped, nested, X.swapaxes(1, 2)):
        np.testing.assert_allclose(model.predict_proba(form), model.predict_proba(X))


def test_what_the_model_cannot_take_is_refused(model, X):
    for cases, options, message in [
        (NEW.drop(columns="gyro"), {}, "gyro"),
        (X[:, :1], {}, "2 channels"),
        (X[:, :, :5], {}, "has 5 points"),
        (np.where(np.arange(32) < 5, X, np.nan), {}, "has 5 points"),
        (np.where(X > 55, np.inf, X), {}, "infinity"),
        (X[:0], {}, "no cases"),
        (NEW.drop(columns="seconds"), {"rate": 50}, "takes 10 Hz"),
        (NEW, {"window": 20}, "window does not apply"),
        (X, {"step": 2}, "step does not apply"),
    ]:
        with pytest.raises(InputError, match=message):
            model.predict(cases, **options)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda x: x / 9.81, "the values are far smaller"),
        (lambda x: x * 1000, "the values are far larger"),
        (lambda x: x * [[30], [1]], "channel 'acc'"),
        (lambda x: x + np.array([[0], [40]]), "channel 'gyro' lies far above"),
        (lambda x: x * [[0], [1]] + [[0.1], [0]], "channel 'acc' is constant"),
        (lambda x: x * [[1], [np.nan]], "channel 'gyro' is missing"),
        (lambda x: x[::-1], "channel 'acc' lies far above"),
        (lambda x: np.tile(x, 3), "the series is far longer"),
        (lambda x: x[:, :20], "the series is shorter"),
    ],
)
def test_a_case_far_outside_the_training_data_is_named(model, X, change, cause):
    cases = [*X[:2], change(X[2]), *X[3:]]
    unusual = model.classify(cases).unusual
    assert np.flatnonzero(unusual).tolist() == [2] and unusual[2].startswith(cause)
    with pytest.warns(UserWarning, match=r"(?s)1 of 12 cases.*case 3\."):
        model.predict(cases)


def test_cases_like_the_training_cases_raise_no_alarm(model):
    assert model.classify(log(200, seed=3)).warning() is None
    X, y = tsclab.simulate(cases=20, length=20, channels=2)
    X[:, 1] = 0.1  # a channel that was always constant
    assert tsclab.fit(X, y, model="centroid").classify(X).warning() is None


def test_labels_keep_their_type_and_match_across_spellings():
    X, y = tsclab.simulate(classes=2, noise=0.1, cases=20, length=20)
    y = np.unique(y, return_inverse=True)[1] + 1
    model = tsclab.fit(X, y, model="centroid")
    assert model.predict(X).tolist() == y.tolist()
    assert model.score(X, y.astype(float)) == model.score(X, y.astype(str)) == 1
    assert model.score(X, y + 5) == 0
