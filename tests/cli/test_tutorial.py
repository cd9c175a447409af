"""The tutorial's commands run, print what the page shows, and find what its script planted."""

import re
from pathlib import Path

import pandas as pd

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.S | re.M)


def openings(text):
    """How each paragraph starts. Times and sizes differ between machines, and so may the rest."""
    starts = (re.match(r"[A-Z][a-z]+( [a-z]+)?", line) for line in text.splitlines())
    return {start[0] for start in starts if start}


def test_the_tutorial_goes_from_recordings_to_predictions(here):
    exec(blocks("py")[0], {})
    printed = []
    for commands, shown in zip(blocks("sh"), blocks("text"), strict=True):
        outcomes = [here(line.removeprefix("tsclab ")) for line in commands.splitlines()]
        assert [status for status, _ in outcomes] == [0] * len(outcomes), outcomes
        printed.append("".join(output for _, output in outcomes))
        assert openings(shown) <= openings(printed[-1])
    assert printed[0] == blocks("text")[0]
    answer = " ".join(printed[1].split())
    assert re.search("[Cc]hannel z .*would do", answer) and "does badly: p5 (" in answer
    truth = pd.read_csv("new-logs/p9.csv")["label"][::40].to_numpy()
    assert (pd.read_csv("predictions.csv")["predicted"] == truth).mean() > 0.8
