"""`auto` weighs its members by cases that they have not seen, and says how."""

from unittest.mock import patch

import numpy as np
import pytest
from model_files import small_members
from sklearn.linear_model import Ridge

import tsclab
from tsclab.errors import InputError
from tsclab.models import WEASEL_V2, AutoClassifier, LinearClassifier
from tsclab.models.algorithm import Goal
from tsclab.models.ensemble.classifier import MEMBERS
from tsclab.models.ensemble.held_out import Trial
from tsclab.models.ensemble.pooling import Pool
from tsclab.models.ridge.classifier import SAMPLE


@pytest.fixture(autouse=True)
def _quick():
    with small_members():
        yield


def evidence(rng, y, strength):
    """The true log likelihoods of one normal observation, which is `strength` higher in class 1."""
    observed = rng.normal(size=len(y)) + strength * (y - 0.5)
    return np.outer(strength * observed, [-0.5, 0.5])


def test_independent_members_are_pooled_as_bayes_would():
    rng = np.random.default_rng(0)
    y = (rng.random(20000) < 0.2).astype(int)
    held_out = {
        "timid": evidence(rng, y, 1.5) / 2,
        "bold": evidence(rng, y, 1.5) * 3,
        "noise": evidence(rng, rng.permutation(y), 1.5),
    }
    for balanced in (False, True):
        pool = Pool.learn(held_out, y, np.bincount(y), Goal(None, balanced))
        assert pool.gains == pytest.approx({"timid": 2, "bold": 1 / 3}, rel=0.08)
        assert pool.weights == pytest.approx({"timid": 0.5, "bold": 0.5, "noise": 0}, abs=0.03)
        assert np.diff(pool.offsets) == pytest.approx(np.log(0.2 / 0.8), abs=0.08)


def test_a_balanced_metric_favours_the_member_that_finds_the_rare_classes():
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2, 3], [1000, 1000, 30, 30])
    common, rare = np.zeros((2, len(y), 4))
    common[:, :2] = evidence(rng, y == 1, 1.5) * (y < 2)[:, None]
    rare[:, 2:] = evidence(rng, y == 3, 4.0) * (y >= 2)[:, None]
    plain, balanced = (
        Pool.learn({"common": common, "rare": rare}, y, np.bincount(y), Goal(None, each))
        for each in (False, True)
    )
    assert balanced.weights["rare"] > 0.5 > plain.weights["rare"]


def test_a_trial_keeps_groups_whole_and_scores_no_class_that_would_leave_with_one():
    groups = np.repeat(np.arange(13), 400)
    trial = Trial.plan(y := np.where(groups == 12, 2, groups % 2), groups)
    assert len(set(trial.cases)) == SAMPLE and set(trial.y[trial.scored]) == {0, 1}
    fold = trial.folds(5, 0)
    assert len(set(zip(groups[trial.cases], fold, strict=True))) == 13
    assert all({0, 1} <= set(y[trial.cases[fold == number]]) for number in range(5))


def test_a_few_lucky_subjects_move_the_weights_less_than_as_many_cases():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(12), 50)
    y = groups % 2
    held_out = {name: evidence(rng, np.arange(12) % 2, 1.5)[groups] for name in "abcd"}
    once = {name: each[::50] for name, each in held_out.items()}
    expected = Pool.learn(once, y[::50], np.bincount(y), Goal()).weights
    grouped, alone = (Pool.learn(held_out, y, np.bincount(y), Goal(g)) for g in (groups, None))
    assert grouped.weights == pytest.approx(expected, abs=0.1)
    assert alone.weights != pytest.approx(expected, abs=0.1)


def test_no_member_finds_a_signal_in_noise():
    X, y = np.random.default_rng(0).normal(size=(260, 1, 100)), np.arange(260) % 2
    with patch.dict(MEMBERS, weasel2=WEASEL_V2()):  # so many cases and points give it most words
        model = AutoClassifier(random_state=0).fit(X, y)
    assert model.predict_proba(X[:40, :, ::-1]).max(axis=1).mean() < 0.6


def test_recognising_a_subject_earns_no_confidence():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(24), 5)
    subjects, y = rng.normal(size=(24, 1, 40)), groups % 2
    X, new = subjects[groups] + 0.2 * rng.normal(size=(120, 1, 40)), rng.normal(size=(100, 1, 40))
    with patch.dict(MEMBERS, weasel2=WEASEL_V2()):
        leaky, grouped = (tsclab.fit(X, y, groups=g, model="auto", jobs=1) for g in (None, groups))
    assert grouped.predict_proba(new).max(axis=1).mean() < 0.62
    assert leaky.predict_proba(new).max(axis=1).mean() > 0.7


def test_the_weights_name_the_kind_of_signal():
    fixed = tsclab.simulate(classes=3, noise=8, length=200, cases=90)
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    waves = np.sin(np.arange(100) * (0.5 + 0.3 * y[:, None]) + rng.uniform(0, 2 * np.pi, (60, 1)))
    moving = (waves + rng.normal(0, 0.5, waves.shape))[:, None], y
    fixed, moving = (AutoClassifier(random_state=0).fit(*data).weights_ for data in (fixed, moving))
    assert list(fixed) == list(MEMBERS) and sum(fixed.values()) == pytest.approx(1)
    assert fixed["centroid"] > 0.7 and moving["centroid"] + moving["linear"] < 0.1


def test_a_budget_leaves_out_members_by_forecast():
    X, y = tsclab.simulate(classes=2, length=50, cases=30)
    whole = sum(cost.fit_seconds for cost in AutoClassifier().affordable(X.shape, 2).values())
    sizes = []
    for budget in (1e-9, whole / 2, whole * 0.9, None):
        model = AutoClassifier(budget, random_state=0).fit(X, y)
        costs = model.affordable(X.shape, 2)
        assert list(model.weights_) == list(costs) and "centroid" in costs
        assert len(costs) == 1 or sum(c.fit_seconds for c in costs.values()) <= (budget or 1)
        sizes.append(len(costs))
    assert sizes == sorted(sizes) and (sizes[0], sizes[-1]) == (1, 6) and 1 < sizes[1] < 6


@pytest.mark.parametrize("budget", [0, -1, float("nan"), "1m", True])
def test_a_budget_must_be_some_seconds(budget):
    with pytest.raises(InputError, match="time_budget"):
        AutoClassifier(budget).check_parameters()


@pytest.mark.parametrize("y", [[0, 1], [0, 1, 2, 2], [0, 0, 1, 1, 2]])
def test_classes_of_one_case_are_still_learnt(y):
    X = np.random.default_rng(0).normal(size=(3, 1, 30))[y]
    X += np.random.default_rng(1).normal(0, 0.1, X.shape)
    assert AutoClassifier(random_state=0).fit(X, np.array(y)).score(X, np.array(y)) == 1


def test_linear_is_scikit_learns_ridge_on_standard_scores():
    X, y = np.random.default_rng(0).normal(5, 3, size=(40, 2, 9)), np.arange(40) % 2
    X[:, 1, 3] += 4 * y
    model, table = LinearClassifier().fit(X, y), X.reshape(40, -1)
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    expected = Ridge(model._fitted[0].ridge.penalty).fit(table, 2 * y - 1).predict(table)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-5)
