"""The reading options reach every command and a study, and advice is a command that works."""

import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from studies import fits_left, run_here, small

import tsclab
from tsclab import cli
from tsclab.data.files.options import READ_OPTIONS

LOG = pd.DataFrame(
    {
        "user": np.repeat(["ann", "bob", "cy"], 200),
        "it's; $HOME": np.tile(np.repeat(["walk", "run"], 100), 3),
        "time": np.arange(600) / 20,
    }
).join(pd.DataFrame(np.random.default_rng(0).normal(size=(600, 3)), columns=list("xyz")))
LABEL = LOG.columns[1]


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    LOG.to_csv("my log.csv", index=False)

    def call(line):
        monkeypatch.setattr(sys, "argv", shlex.split(line))
        with pytest.raises(SystemExit) as end:
            cli.main()
        return end.value.code, "".join(capsys.readouterr())

    return call


@pytest.mark.parametrize("command", ["inspect", "compare"])
def test_every_reading_option_is_a_flag(call, command):
    text = call(f"tsclab {command} --help")[1]
    assert all(f"--{option.replace('_', '-')} " in text for option in READ_OPTIONS)


def test_the_command_in_a_message_reads_the_file(call):
    status, message = call("tsclab inspect 'my log.csv'")
    assert status == 2
    status, text = call(message.splitlines()[-1] + " --save-schema schema.json")
    assert status == 0
    assert "30 cases, 3 channels, length 20 at 20 Hz" in text
    assert "3 groups of 10 cases" in text
    again = call("tsclab inspect 'my log.csv' --schema schema.json")[1]
    assert again.split("\n\n")[:2] == text.split("\n\n")[:2]


def test_advice_replaces_the_option_that_was_wrong(call):
    message = call(f"tsclab inspect 'my log.csv' --id=none --label {shlex.quote(LABEL)}")[1]
    advice = shlex.split(message.splitlines()[-1])
    assert advice == ["tsclab", "inspect", "my log.csv", "--label", LABEL, "--window", "20"]


def test_windows_are_a_factor_of_one_sample_and_second_files_lie_beside_the_study(tmp_path):
    LOG[["time", "x", "y", "z"]].to_csv(tmp_path / "log.csv", index=False)
    LOG[[LABEL]].to_csv(tmp_path / "y.csv", index=False)
    LOG[["user"]].to_csv(tmp_path / "who.csv", index=False)
    block = {"file": "log.csv", "labels": "y.csv", "group": "who.csv", "channels": ["x", "z"]}
    study = small(data=[block | {"window": ["1s", "2s"]}], folder=tmp_path)
    datasets = run_here(study, tmp_path / "out").datasets
    assert datasets["window"].tolist() == ["1s", "2s"]
    assert datasets[["n_cases", "n_channels"]].to_numpy().tolist() == [[30, 2], [12, 2]]
    assert datasets["sample"].nunique() == datasets["source"].nunique() == 1


def test_the_study_that_compare_saves_reads_the_same_windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    for user, rows in LOG.groupby("user"):
        rows.drop(columns="user").to_csv(f"logs/{user}.csv", index=False)
    reading = {"label": LABEL, "window": 25, "step": "1s", "channels": ["x", "y"]}
    quick = {"models": ["centroid"], "stress": False, "report": False, "quiet": True, "jobs": 1}
    results = tsclab.compare("logs/{subject}.csv", **reading, **quick)
    assert fits_left(tsclab.Study.load(results.folder / "study.toml"), results.folder) == 0
