"""A model that combines others fits them for the study too, and says how it weighted them."""

import numpy as np
import pandas as pd
import pytest
from model_files import SMALL, small_members
from studies import fits_left, run_here, small

import tsclab
from tsclab.engine.backlog import Backlog
from tsclab.engine.plan import planned
from tsclab.engine.work import Fit
from tsclab.models import AutoClassifier
from tsclab.models.clock import Clock
from tsclab.models.ensemble.algorithm import Ensemble
from tsclab.models.shapelets.rdst.algorithm import RDST
from tsclab.results.store import Store

OTHERS = {"centroid": {}, "rdst": SMALL["rdst"], "quant": SMALL["quant"] | {"n_estimators": [5, 9]}}


@pytest.fixture(autouse=True)
def _quick():
    with small_members():
        yield


def test_members_are_fitted_once_and_score_as_they_do_alone(tmp_path, monkeypatch):
    apart = [run_here(small(m), tmp_path / str(len(m))).scores for m in (OTHERS, {"auto": {}})]
    learn, calls = RDST.learn, []
    monkeypatch.setattr(RDST, "learn", lambda *given: calls.append(1) or learn(*given))
    study = small(OTHERS | {"auto": {}})
    assert fits_left(study, tmp_path / "both") == 15
    together = run_here(study, tmp_path / "both").scores
    assert len(calls) == 3 and fits_left(study, tmp_path / "both") == 0

    columns = ["model", "setting", "fold", "selected", "accuracy", "log_loss"]
    expected = pd.concat(apart, ignore_index=True)[columns]
    pd.testing.assert_frame_equal(together[columns], expected, check_exact=True)
    seconds = together.pivot_table("fit_seconds", "fold", "model")
    assert (seconds["auto"] > seconds["centroid"] + seconds["rdst"]).all()


def test_a_task_that_fails_is_tried_again_model_by_model(tmp_path):
    with planned(small(OTHERS | {"auto": {}})) as plan:
        fits = [task for task in Backlog(plan, Store(tmp_path)).tasks() if isinstance(task, Fit)]
    [host] = [fit for fit in fits if fit.members]
    assert [(fit.model.name, fit.members) for fit in host.smaller()] == [
        (name, ()) for name in ("auto", *OTHERS)
    ]
    assert sum(fit.n_fits for fit in host.smaller()) == host.n_fits


def test_the_report_gives_the_weights_of_the_folds(tmp_path):
    models = {"centroid": {}, "auto": {}, "brief": {"estimator": "auto", "time_budget": 1e-6}}
    results = run_here(small(models), tmp_path)
    stored = pd.read_json(tmp_path / "store" / "fits.jsonl", lines=True)["weights"].dropna()
    folds = pd.DataFrame([weights for weights in stored if len(weights) > 1])
    table = results.tables()["weights"].set_index("model").drop(columns="dataset")
    assert len(folds) == 3 and list(table.index) == ["auto", "brief"]
    assert table.loc["auto"].to_dict() == pytest.approx(folds.mean().to_dict())
    assert table.loc["brief"].dropna().to_dict() == {"centroid": 1}


def test_it_is_told_the_groups_and_the_metric(tmp_path, monkeypatch):
    rng, fit_for, goals = np.random.default_rng(0), Ensemble.fit_for, []
    table = pd.DataFrame(rng.normal(size=(48, 12))).add_prefix("t")
    table = table.assign(subject=np.repeat(list("abcdef"), 8), label=np.arange(48) % 4 == 0)
    table.to_csv(tmp_path / "cases.csv", index=False)
    monkeypatch.setattr(Ensemble, "fit_for", lambda *a: goals.append(a[1]) or fit_for(*a))
    data = [{"file": "cases.csv", "group": "subject"}]
    run_here(small(["auto"], data, tmp_path, metric="balanced_accuracy"), tmp_path / "out")
    assert [(goal.balanced, *np.bincount(goal.groups)) for goal in goals] == [
        (True, 8, 8, 8, 8)
    ] * 3


def test_a_member_is_as_large_as_it_is_alone_and_a_grid_states_no_sizes():
    X, y = tsclab.simulate(classes=2, length=40, cases=20)
    y, auto = np.unique(y, return_inverse=True)[1], AutoClassifier()

    def sizes(*settings):
        algorithm, clock = settings[0].algorithm(settings, (1, 40), 0), Clock(len(settings))
        algorithm.draw(clock)
        return algorithm.sizes(algorithm.fit(algorithm.prepare(X, clock), np.arange(20), y, clock))

    members = list(auto.members().values())
    assert sizes(auto, *members) == [sizes(setting)[0] for setting in (auto, *members)]
    assert sizes(members[0], members[0]) == [None, None]
