"""Forecasts count the cases that are predicted, and say how this machine compares."""

import itertools
import time

import pytest

from tsclab import machine
from tsclab.models import AutoClassifier
from tsclab.models.catalog import BUILT_IN
from tsclab.study.models import build_model


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_prediction_is_forecast_to_take_time_and_no_less_in_a_larger_problem(name):
    setting = build_model(name, {}).settings[0].estimator
    few, many = (setting.estimate_cost([setting], (n, 3, n), 4) for n in (20, 3000))
    assert setting.guesses or 0 < few.predict_seconds <= many.predict_seconds


def test_auto_pays_for_its_members_first_stages_when_it_predicts():
    auto, shape = AutoClassifier(), (500, 2, 100)
    costs = [member.estimate_cost([member], shape, 3) for member in auto.members().values()]
    per_case = sum(cost.prepare_seconds / 500 + cost.predict_seconds for cost in costs)
    assert auto.estimate_cost([auto], shape, 3).predict_seconds == pytest.approx(per_case)


def test_the_pace_follows_the_time_that_the_same_work_takes(monkeypatch):
    paces = []
    for seconds in (0.01, 0.03):
        monkeypatch.setattr(time, "perf_counter", itertools.count(step=seconds).__next__)
        paces.append(machine.pace.__wrapped__())
    assert paces[1] == pytest.approx(3 * paces[0])
