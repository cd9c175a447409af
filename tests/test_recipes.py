"""The manual's recipes for a new corruption, metric and model work, and redo no finished fit."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
from studies import WAVES, run_here, small

import tsclab

MANUAL = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
SCRIPT = f"""
import tsclab
from tsclab.cli.listing import print_listing

def study(models, **factors):
    evaluation = {{"folds": 3, "measure_memory": False}}
    return tsclab.Study(data={WAVES} | factors, models=models, evaluation=evaluation)

print(tsclab.dry_run(study(["centroid"]), "finished"))
tsclab.Results("finished").write_scores()
print_listing()
results = tsclab.run(study(["centroid", "level"], clipping=[0, 0.2, 0.4]), "new", report=False)
results.write_report("worst_recall")
"""


def test_a_file_and_a_line_add_a_corruption_a_metric_and_a_model(tmp_path):
    run_here(small(), tmp_path / "finished")
    package = shutil.copytree(Path(tsclab.__file__).parent, tmp_path / "tsclab")
    files = re.findall(r"```py\n# (\S+\.py)\n(.*?)```\n\nAdd `(.*?)` to `(.*?)`", MANUAL, re.S)
    assert len(files) == 3
    for path, source, line, catalog in files:
        (package / path).write_text(source)
        text = (package / catalog).read_text()
        (package / catalog).write_text(re.sub(r"\n(?=[]}]\n)", f"\n    {line}\n", text, count=1))
    for path in (
        "models/baselines/centroid/algorithm.py",
        "engine/fitting.py",
        "data/generators/waves.py",
    ):
        text = (package / path).read_text()
        (package / path).write_text("# A remark.\n" + text.replace('"""', '"""Reworded. ', 1))

    environment = os.environ | {"PYTHONPATH": str(tmp_path), "COLUMNS": "200"}
    printed = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment, text=True
    )
    assert "No fit is left to do" in printed
    for words in ("values cut off", "the hardest class", "the nearest mean"):
        assert words in printed
    finished = pd.read_csv(tmp_path / "finished" / "summary.csv")
    assert (finished["worst_recall"] <= finished["recall"]).all()
    summary = pd.read_csv(tmp_path / "new" / "summary.csv")
    assert len(summary[["clipping", "model", "worst_recall"]].dropna()) == 6
    assert list(summary["ceiling"].notna()) == list(summary["clipping"] == 0)
    report = (tmp_path / "new" / "report.html").read_text(encoding="utf-8")
    assert all(words in report for words in ("clipping", "worst recall", "level"))
