"""The table, its imputation and selection, and the classifier built on them."""

import logging
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from aeon.classification import feature_based
from aeon.transformations.collection.feature_based import TSFresh
from tsfresh import select_features
from tsfresh.utilities.dataframe_functions import impute

from tsclab.errors import InputError
from tsclab.models import TSFreshClassifier
from tsclab.models.clock import Clock
from tsclab.models.features.tsfresh import library
from tsclab.models.features.tsfresh.selection import Imputer, relevant_columns


def table_of(X: np.ndarray, feature_set: str) -> np.ndarray:
    algorithm = TSFreshClassifier.algorithm([TSFreshClassifier(feature_set)], X.shape[1:], seed=0)
    algorithm.draw(Clock(1))
    table = algorithm.table(0, algorithm.prepare(X, Clock(1)), np.arange(len(X)))
    return Imputer.fit(table)(table)


def shifted_classes(n_cases: int, shift: float) -> tuple[np.ndarray, np.ndarray]:
    y = np.arange(n_cases) % 2
    return np.random.default_rng(0).normal(size=(n_cases, 1, 30)) + shift * y[:, None, None], y


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("feature_set", "n_channels"), [("minimal", 12), ("efficient", 2), ("comprehensive", 1)]
)
def test_table_is_aeons_column_for_column(feature_set, n_channels):
    X = np.random.default_rng(0).normal(size=(3, n_channels, 60))
    X[0, 0] = 2
    expected = TSFresh(default_fc_parameters=feature_set).fit_transform(X)
    np.testing.assert_allclose(table_of(X, feature_set), expected, rtol=1e-7, atol=1e-9)


@pytest.mark.filterwarnings("ignore")
def test_imputation_equals_tsfreshs():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(7, 60))
    gaps = rng.random(table.shape) < np.linspace(0, 1, 60)
    table[gaps] = rng.choice([np.nan, np.inf, -np.inf], gaps.sum())
    np.testing.assert_allclose(Imputer.fit(table)(table), impute(pd.DataFrame(table.copy())))


@pytest.mark.parametrize("sizes", [(30, 30), (40, 25, 12), (7, 30), (8, 9, 20)])
def test_selection_equals_tsfreshs_in_order(sizes):
    rng = np.random.default_rng(len(sizes))
    y = rng.permutation(np.repeat(range(len(sizes)), sizes))
    real = rng.normal(size=(len(y), 90)) + np.linspace(0, 2.5, 90) * (y == 1)[:, None]
    kinds = [real[:, ::3], real[:, 1::3].round(), real[:, 2::3] > 0.5, np.ones((len(y), 2))]
    table = rng.permutation(np.hstack(kinds), axis=1)
    expected = select_features(pd.DataFrame(table), y, n_jobs=0).columns.tolist()
    assert 0 < len(expected) < 90
    assert relevant_columns(table, y).tolist() == expected


def test_a_constant_table_has_no_relevant_column():
    assert relevant_columns(np.ones((6, 3)), np.arange(6) % 2).size == 0


@pytest.mark.parametrize("select", [True, False])
def test_probabilities_equal_aeons(select):
    X, y = shifted_classes(60, shift=0.3)
    assert 0 < len(relevant_columns(table_of(X[:50], "minimal"), y[:50])) < 10
    ours, aeons = (
        model("minimal", select, random_state=0).fit(X[:50], y[:50]).predict_proba(X[50:])
        for model in (TSFreshClassifier, feature_based.TSFreshClassifier)
    )
    np.testing.assert_allclose(ours, aeons)


@pytest.mark.filterwarnings("ignore:Data seen by")
@pytest.mark.parametrize("unit", [1e-23, 1e-8, 1e30, 1e100])
def test_series_in_extreme_units_stay_separable(unit):
    X, y = shifted_classes(40, shift=3)
    model = TSFreshClassifier("minimal", random_state=0).fit(unit * X[:20], y[:20])
    assert model.score(unit * X[20:], y[20:]) == 1


def test_all_features_are_used_when_none_is_relevant():
    X, y = shifted_classes(20, shift=0)
    assert relevant_columns(table_of(X, "minimal"), y).size == 0
    selected, unselected = (
        TSFreshClassifier("minimal", select, 20, random_state=0).fit(X, y).predict_proba(X)
        for select in (True, False)
    )
    np.testing.assert_array_equal(selected, unselected)


def test_a_case_with_gaps_scores_the_same_alone_as_in_a_batch():
    X, y = shifted_classes(20, shift=0)
    model = TSFreshClassifier(relevant_feature_extractor=False, random_state=0).fit(X, y)
    batch = np.concatenate([np.zeros((1, 1, 30)), X[:5].cumsum(axis=2)])
    np.testing.assert_array_equal(model.predict_proba(batch)[:1], model.predict_proba(batch[:1]))


def test_no_warning_or_log_reaches_the_user(caplog, capfd):
    X, y = shifted_classes(6, shift=1)
    X[0], X[1, :, 5:] = 1, 0
    library.feature_set.cache_clear()
    with warnings.catch_warnings(record=True, action="always") as caught:
        caplog.set_level(logging.WARNING)
        TSFreshClassifier(n_estimators=2, n_jobs=2).fit(X, y).predict(X)
    assert (caught, caplog.records, *capfd.readouterr()) == ([], [], "", "")


def test_importing_the_classifier_does_not_import_tsfresh():
    code = "import sys, tsclab.models as m; m.TSFreshClassifier; sys.exit('tsfresh' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "parameters",
    [{"default_fc_parameters": "fast"}, {"relevant_feature_extractor": "no"}, {"n_estimators": 0}],
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        TSFreshClassifier(**parameters).fit(*shifted_classes(4, shift=1))
