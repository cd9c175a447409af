import math

import numpy as np
import pytest
from sklearn import metrics as sk

from tsclab.evaluation.metrics import measure


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(25))
def test_every_metric_equals_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    k = rng.integers(2, 7)
    truth = np.concatenate([np.arange(k), rng.integers(k, size=rng.integers(5, 40))])
    scores = (rng.random((len(truth), k)) + 0.3 * np.eye(k)[truth]).round(1)  # with ties
    predicted = scores.argmax(axis=1)
    macro = {"average": "macro", "zero_division": np.nan}
    expected = {
        "accuracy": sk.accuracy_score(truth, predicted),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, predicted),
        "precision": sk.precision_score(truth, predicted, **macro),
        "recall": sk.recall_score(truth, predicted, **macro),
        "f1": sk.f1_score(truth, predicted, **macro),
        "roc_auc": sk.roc_auc_score(np.eye(k)[truth], scores),
        "average_precision": sk.average_precision_score(np.eye(k)[truth], scores),
        "jaccard": sk.jaccard_score(truth, predicted, average="macro"),
        "cohen_kappa": sk.cohen_kappa_score(truth, predicted),
        "mcc": sk.matthews_corrcoef(truth, predicted),
    }
    assert measure(truth, predicted, scores) == pytest.approx(expected)


def test_auc_comes_from_probabilities_not_from_hard_labels():
    decision = np.array([-3, -2, -0.5, 1])
    scores = np.column_stack([-decision, decision])
    assert measure(np.array([0, 0, 1, 1]), scores.argmax(axis=1), scores)["roc_auc"] == 1


def test_average_precision_of_three_classes():
    scores = np.array([[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.3, 0.45, 0.25], [0.1, 0.2, 0.7]])
    values = measure(np.array([0, 0, 1, 2]), scores.argmax(axis=1), scores)
    assert values["average_precision"] == pytest.approx(0.7778, abs=5e-5)


def test_an_absent_class_is_left_out_of_the_auc():
    scores = np.array([[0.8, 0.1, 0.1], [0.1, 0.1, 0.8]])
    assert measure(np.array([0, 2]), np.array([0, 2]), scores)["roc_auc"] == 1


def test_undefined_values_are_nan_not_zero():
    one_class = measure(np.array([1, 1]), np.array([1, 1]), np.array([[0.1, 0.9], [0.2, 0.8]]))
    undefined = {name for name, value in one_class.items() if math.isnan(value)}
    assert undefined == {"roc_auc", "average_precision", "cohen_kappa", "mcc"}
