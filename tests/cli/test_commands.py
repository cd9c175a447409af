import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from studies import command, fits_left

import tsclab
from tsclab.evaluation.metrics import METRICS

STUDY = """
[[data]]
generator = "waves"
noise = [1, 9]
length = 40
cases = 24
shared_noise = true

[evaluation]
folds = 3
measure_memory = false

[models]
"[b]old" = { estimator = "centroid" }
broken = { estimator = "sklearn.naive_bayes:MultinomialNB" }
"""


def test_help_imports_no_heavy_library():
    probe = "import sys, tsclab.cli; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_a_run_with_failures_writes_everything_and_exits_with_1(tmp_path, here):
    (tmp_path / "mine.toml").write_text(STUDY)
    done = command("run", "mine.toml", cwd=tmp_path)
    assert done.returncode == 1, done.stderr
    for text in (
        "[b]old",
        "Failed: broken",
        "Negative values",
        "flatten = false",
        "Shared noise",
        "report.html",
    ):
        assert text in done.stdout
    out = tmp_path / "results" / "mine"
    summary, scores = pd.read_csv(out / "summary.csv"), pd.read_csv(out / "scores.csv")
    both = {"dataset", "noise", "shared_noise", "replicate", "model", *METRICS}
    assert both | {"chance", "ceiling"} <= set(summary)
    assert both | {"setting", "fold", "selected", "fit_seconds", "predict_seconds"} <= set(scores)
    assert "Negative values" in (out / "report.html").read_text(encoding="utf-8")
    (out / "report.html").unlink()
    assert here("report results/mine --metric f1")[0] == 0
    assert (out / "report.html").exists()
    for format in ("xlsx", "latex", "tsml"):
        status, output = here(f"export results/mine --format {format}")
        assert status == 0 and (tmp_path / output.split()[-1]).exists()


def test_compare_answers_and_saves_a_study_that_is_already_done(tmp_path, here):
    here("generate --classes 2 --noise 1 --length 30 --cases 30 --out traces.csv")
    out = tmp_path / "out"
    status, output = here("compare traces.csv --models centroid --no-stress --out out")
    assert status == 0
    assert "30 cases" in output and "Estimated time" in output
    assert fits_left(tsclab.Study.load(out / "study.toml"), out) == 0
    X, y = tsclab.simulate(classes=2, noise=1, length=30, cases=30, seed=1)
    X[0, 0, 3] = np.nan
    assert tsclab.Results(out).best_model().score(X[:, 0], y) > 0.9


@pytest.mark.parametrize("extension", ["ts", "csv", "npz", "parquet"])
def test_generate_writes_what_simulate_gives(here, extension):
    words = "--classes sin,pwm --noise=2.5 --shared-noise --length 32 --seed 4"
    assert here(f"generate waves {words} --out a.{extension}")[0] == 0
    X, y = tsclab.simulate(classes=["sin", "pwm"], noise=2.5, shared_noise=True, length=32, seed=4)
    data = tsclab.load(f"a.{extension}")
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(data.y, y)


def test_list_init_and_a_dry_run_that_writes_nothing(here, tmp_path):
    listing = here("list")[1]
    assert all(name in listing for name in ("paper", "cbf", "imbalance", "weasel", "GunPoint"))
    assert here("init mine")[0] == 0
    assert "6 datasets, 4 models, 360 fits" in here("run mine.toml --dry-run")[1]
    assert [path.name for path in tmp_path.iterdir()] == ["mine.toml"]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("run nothing.toml", "quick"),
        ("run quick --jobs 0", "jobs = 0"),
        ("report .", "no readable tsclab results"),
        ("compare nothing.csv", "nothing.csv"),
        ("compare GunPoint --models roket", "rocket"),
        ("generate --nois 3 --out a.ts", "noise"),
        ("generate --out a.doc", ".parquet"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(here, line, named):
    status, output = here(line)
    assert status == 2 and named in output
