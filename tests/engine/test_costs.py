"""What a fit is forecast to take, and what its memory is measured on."""

import numpy as np
import pytest
from studies import WAVES, small

from tsclab.engine.costs import forecast
from tsclab.engine.memory import peak_mib
from tsclab.engine.plan import planned
from tsclab.engine.training_set import VALIDATION_CASES
from tsclab.models.distances.dtw.algorithm import NearestNeighbour
from tsclab.study.models import build_model


@pytest.mark.parametrize("name", ["auto", "dtw", "minirocket", "catch22"])
def test_a_fold_pays_for_its_test_cases_and_a_view_for_all_cases(name):
    with planned(small([name], [WAVES | {"cases": 300}])) as plan:
        [model], [dataset] = plan.models, plan.datasets
        expected = forecast(model, dataset, 1)
    cost = model.kind.estimate_cost([model.settings[0].estimator], (200, 1, 40), 3)
    assert cost.predict_seconds > 0
    predicting = (100 + VALIDATION_CASES) * cost.predict_seconds
    assert expected.fit_seconds == pytest.approx(cost.fit_seconds + predicting)
    assert expected.view_seconds == pytest.approx(
        1.5 * cost.prepare_seconds + 300 * cost.predict_seconds
    )


def test_memory_is_measured_on_series_as_the_model_takes_them(monkeypatch):
    lengths, prepare, seen = list(range(10, 30)), NearestNeighbour.prepare, []

    def spy(self, X, clock):
        seen.append([series.shape[1] for series in X])
        return prepare(self, X, clock)

    monkeypatch.setattr(NearestNeighbour, "prepare", spy)
    X = [np.arange(float(length))[None] for length in lengths]
    peak_mib(build_model("dtw", {}), X, np.arange(20) % 2, 29, "pad", 0)
    assert seen[-1] == lengths
