"""`compare` finds what was planted in a recording, and says it in the owner's terms."""

import numpy as np
import pandas as pd
import pytest
from studies import fits_left, run_here, small

import tsclab
from tsclab import InputError
from tsclab.api.budget import AUTO, budget, seconds, within_budget
from tsclab.api.compare import MODELS
from tsclab.api.questions import Questions
from tsclab.cli.outcome import conclude
from tsclab.engine.plan import planned

QUIET = {"models": ["centroid", "naive"], "report": False, "quiet": True, "jobs": 1}
RATE, POINTS = 32, 128
WRONG = ["s1 walk 3", "s2 run 0", "s7 sit 5"]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Only `gyro` has the signal, at 3 Hz. Subject s4 has none, and three labels are wrong."""
    rng, names = np.random.default_rng(0), np.array(["walk", "run", "sit"])
    subject, code, trial = np.indices((10, 3, 10)).reshape(3, -1)
    wave = np.sin(2 * np.pi * (3 * np.arange(POINTS) / RATE + code[:, None] / 3))
    X = rng.standard_normal((len(code), 4, POINTS))
    X[:, 2] += 0.6 * np.hanning(POINTS) * wave * (subject != 4)[:, None]
    ids = np.array([f"s{s} {names[c]} {t}" for s, c, t in zip(subject, code, trial, strict=True)])
    y, groups = names[(code + np.isin(ids, WRONG)) % 3], np.char.add("s", subject.astype(str))
    data = tsclab.Dataset(X, y, groups, channels=("ax", "ay", "gyro", "mic"), rate=RATE, ids=ids)
    return tsclab.compare(data, target=0.999, out=tmp_path_factory.mktemp("planted"), **QUIET)


def test_the_useful_channel_and_the_lowest_rate_are_named(planted):
    channels = planted.tables()["channels"].set_index("channel")
    assert channels.index[0] == "gyro" and channels.at["gyro", "loss"] > 0.4
    assert channels["loss"].drop("gyro").max() < 0.02
    said = planted.answer().parts["What does the sensor need?"]
    assert said[0].startswith("Channel gyro ") and " at 8 Hz would do" in said[0]
    assert any(sentence.startswith("By itself, 8 Hz would do") for sentence in said)


def test_the_dead_channel_that_matters_is_the_worst_risk(planted):
    risks = planted.tables()["risks"].query("stress == 'dead_channel'").set_index("level")
    assert risks.index[0] == "gyro" and risks.at["gyro", "value"] < 0.45
    assert "a dead channel gyro" in planted.answer().parts["What would break it?"][0]
    assert planted.missing.empty and planted.failures.empty


def test_the_subject_without_signal_and_the_wrong_labels_are_named(planted):
    tables = planted.tables()
    assert tables["groups"].query("flagged")["group"].tolist() == ["s4"]
    assert set(WRONG) <= set(tables["suspect_labels"]["id"].head(2 * len(WRONG)))
    said = planted.answer().sentences
    assert "on new subjects" in said[0] and any("subjects does badly: s4 (" in s for s in said)
    assert any(s.startswith("More subjects alone") for s in said)


def test_predictions_carry_the_ids_the_groups_and_the_probabilities(planted):
    tests = planted.predictions.query("model == 'centroid'")
    assert (tests["id"].str[:2] == tests["group"]).all()
    likeliest = tests[["p_run", "p_sit", "p_walk"]]
    assert (likeliest.idxmax(axis=1).str[2:] == tests["predicted"].astype(str)).all()
    assert (likeliest.max(axis=1) == tests["confidence"]).all()


def test_the_answer_fits_one_screen(planted, capsys):
    conclude(planted, lambda model: f"tsclab fit logs --model {model}", with_table=False)
    lines = capsys.readouterr().out.splitlines()
    assert sum(len(line) // 80 + 1 for line in lines) <= 24
    assert all(any(line.startswith(head) for line in lines) for head in planted.answer().parts)
    assert len(planted.answer().parts) == 5


def test_longer_windows_are_tried_and_the_saved_study_is_done(tmp_path):
    rng = np.random.default_rng(0)
    subject, label, _ = np.indices((6, 2, 1600)).reshape(3, -1)
    log = {"subject": subject, "label": np.where(label, "high", "low")}
    log["x"] = rng.standard_normal(len(label)) + 0.3 * label
    pd.DataFrame(log).to_csv(tmp_path / "log.csv", index=False)
    results = tsclab.compare(tmp_path / "log.csv", window="2s", rate=10, out=tmp_path, **QUIET)
    said = results.answer().parts["What does the sensor need?"]
    assert any(
        sentence.startswith("Windows of 8 s") and "do better" in sentence for sentence in said
    )
    assert results.ranking()["datasets"].tolist() == [1, 1]
    assert fits_left(tsclab.Study.load(tmp_path / "study.toml"), tmp_path) == 0


def test_a_study_file_asks_the_same_questions_of_generated_data(tmp_path):
    waves = {"generator": "waves", "length": 32, "cases": 200, "noise": 2}
    waves |= {"channels": 2, "informative_channels": 1, "frequency": 2}
    asks = [{}, {"keep_channels": [[1], [2]]}, {"train_fraction": [0.25, 0.5]}]
    answer = run_here(small(data=[waves | each for each in asks]), tmp_path).answer()
    assert answer.parts["What does the sensor need?"][0].startswith("Channel 1 would do")
    assert answer.parts["How much more data?"][0].startswith("Twice the cases should give")


def test_a_target_without_a_learning_curve_is_refused(tmp_path):
    X, y = tsclab.simulate(length=20, cases=20)
    with pytest.raises(InputError, match="learning curve"):
        tsclab.compare(X, y, target=0.9, stress=False, out=tmp_path, **QUIET)
    with pytest.raises(InputError, match="learning curve"):
        tsclab.dry_run(small(target=0.9), tmp_path)
    with pytest.raises(InputError, match="target = 95"):
        tsclab.compare(X, y, target=95, out=tmp_path, **QUIET)


def test_large_data_gets_a_study_within_its_budget():
    block = {"generator": "waves", "cases": 600_000, "length": 100}
    with planned(small(MODELS, [block], protocol="holdout", folds=5)) as every:
        plan = within_budget(every)
        names = [model.name for model in plan.models]
        assert {"auto", "centroid", "naive"} <= set(names) and "dtw" not in names
        assert seconds(plan, "auto") < AUTO * budget(plan) < seconds(every, "auto")
        questions = Questions(plan)
        faults = questions.plan(questions.first_round).datasets[1:]
        assert all(120_000 * d.corruptions.share_kept("test") <= 2100 for d in faults)
        assert seconds(questions.likely_to_follow()) < budget(plan)
