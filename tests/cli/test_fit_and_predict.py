import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from model_files import log, small_members

import tsclab

FIT = "fit train.csv --window 1.6s --model centroid --out model"


@pytest.fixture
def fitted(here):
    log(4, seed=0).replace("run", "=run()").to_csv("train.csv", index=False)
    log(2, seed=1).replace("run", "=run()").replace("s0", "@s0").to_csv("new.csv", index=False)
    assert here(FIT)[0] == 0
    return here


def test_predictions_do_not_depend_on_labels_which_only_give_a_score(fitted):
    pd.read_csv("new.csv").drop(columns="label").to_csv("bare.csv", index=False)
    status, text = fitted("predict model new.csv --out one.csv")
    model = tsclab.load_model("model")
    assert status == 0 and f"24 labelled windows: accuracy {model.score('new.csv'):.3f}" in text
    assert fitted("predict model bare.csv --out two.csv") == (0, "Wrote 24 windows to two.csv\n")
    assert Path("one.csv").read_text() == Path("two.csv").read_text()

    table = pd.read_csv("one.csv")
    assert " ".join(table) == "subject start seconds predicted p_=run() p_rest p_walk"
    assert set(table["subject"]) == {"'@s0", "s1"} and "'=run()" in set(table["predicted"])
    np.testing.assert_allclose(table.iloc[:, -3:], model.predict_proba("bare.csv"))


def test_labels_that_the_model_never_saw_are_named(fitted):
    new = pd.read_csv("new.csv")
    new.replace("walk", "swim").to_csv("some.csv", index=False)
    new.assign(label="unknown").to_csv("all.csv", index=False)
    assert (
        "8 have a label that the model never saw: 'swim'"
        in fitted("predict model some.csv --out a")[1]
    )
    assert "no score" in fitted("predict model all.csv --out b")[1]


def test_it_abstains_below_a_confidence_and_marks_unusual_cases(fitted):
    new = pd.read_csv("new.csv")
    new.loc[16:31, "acc"] = 0.5
    new.to_csv("new.csv", index=False)
    status, text = fitted("predict model new.csv --out p.csv --min-confidence 0.7 --mark-unusual")
    table = pd.read_csv("p.csv")
    unsure = table.filter(like="p_").max(axis=1) < 0.7
    assert status == 0 and 0 < unsure.sum() < len(table)
    assert table["predicted"].isna().equals(unsure) and f"{unsure.sum()} of them have no" in text
    assert table["unusual"].dropna().to_dict() == {1: "channel 'acc' is constant"}
    assert "The first is subject @s0, start 16" in text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (FIT, "not overwritten"),
        ("predict model new.csv --out new.csv", "not overwritten"),
        ("predict model new.csv --out absent/p.csv", "no folder"),
        ("predict model new.csv --out p.xlsx", "as CSV"),
        ("predict new.csv model --out p.csv", "not a tsclab model"),
        ("predict model new.csv --out p.csv --label absent", "absent"),
        ("predict model new.csv --out p.csv --test new.csv", "does not apply"),
        ("fit train.csv --model sklearn.svm:SVC --out svc", "pickle.dump"),
    ],
)
def test_a_refusal_changes_no_file(fitted, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, text = fitted(line)
    assert status == 2 and message in text
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_given_test_cases_are_scored_and_not_trained_on(fitted):
    text = fitted(f"{FIT}2 --test new.csv")[1]
    assert "fitted on 48 cases" in text and "On 24 test cases: accuracy" in text
    assert "fitted on 72 cases" in fitted(f"{FIT}3 --test new.csv --use-test")[1]


def test_a_source_with_its_own_split_is_scored_on_its_test_cases(here):
    score = here("fit GunPoint --model centroid --out model")[1].splitlines()[-1]
    text = here("predict model GunPoint --out p.csv")[1]
    assert "Wrote 200 cases" in text and score.replace("150 test", "150 given test") in text


def test_the_default_is_auto_which_shows_its_weights(fitted):
    with small_members():
        status, text = fitted("fit train.csv --window 1.6s --out auto --jobs 1")
    weights = tsclab.load_model("auto").weights
    best = max(weights, key=weights.get)
    assert status == 0 and f"Weights: {best} {weights[best]:.2f}, " in text
    assert sum(weights.values()) == pytest.approx(1) and tsclab.load_model("model").weights is None


def test_compare_ends_with_the_command_that_fits_its_recommendation(here):
    log(6, seed=0).rename(columns={"label": "it's $x"}).to_csv("my log.csv", index=False)
    Path("centroid.tsclab").write_text("mine")
    reading = shlex.join(["my log.csv", "--label", "it's $x", "--window", "16"])
    text = here(f"compare {reading} --models centroid --no-stress --jobs 1 --out out")[1]
    assert here(text.splitlines()[-1].strip().removeprefix("tsclab "))[0] == 0
    np.testing.assert_array_equal(
        tsclab.load_model("centroid-2.tsclab").predict_proba("my log.csv"),
        tsclab.Results("out").best_model().predict_proba("my log.csv"),
    )
