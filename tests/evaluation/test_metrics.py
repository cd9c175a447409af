import math

import numpy as np
import pytest
from sklearn import metrics as sk

from tsclab.evaluation.metrics import METRICS, measure
from tsclab.models.prediction import Prediction


def of_scores(truth, scores):
    return measure(np.array(truth), Prediction.from_decisions(np.array(scores)))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(25))
def test_every_metric_equals_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    k = rng.integers(2, 7)
    truth = np.concatenate([np.arange(k), rng.integers(k, size=rng.integers(5, 40))])
    scores = (rng.random((len(truth), k)) + 0.3 * np.eye(k)[truth]).round(1)  # with ties
    scores = (scores + 0.05) / (scores + 0.05).sum(axis=1, keepdims=True)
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
        "log_loss": sk.log_loss(truth, scores),
        "brier": sum(sk.brier_score_loss(truth == c, scores[:, c]) for c in range(k)),
    }
    assert measure(truth, Prediction.from_probabilities(scores)) == pytest.approx(expected)


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.25] * 4, [0.8, 0.1, 0.1]])
def test_chance_is_what_a_model_scores_that_knows_only_the_shares(shares):
    rng = np.random.default_rng(0)
    truth, guesses = rng.choice(len(shares), (2, 100_000), p=shares)
    probabilities = np.tile(shares, (len(truth), 1))
    found = measure(truth, Prediction(guesses, probabilities, "probabilities"))
    found["accuracy"] = np.mean(truth == 0)
    for name in METRICS.keys() - ({"jaccard"} if np.ptp(shares) else set()):
        assert METRICS[name].chance(len(shares), shares[0]) == pytest.approx(found[name], abs=0.01)


def test_auc_comes_from_probabilities_not_from_hard_labels():
    decision = np.array([-3, -2, -0.5, 1])
    scores = np.column_stack([-decision, decision])
    assert of_scores([0, 0, 1, 1], scores)["roc_auc"] == 1


def test_average_precision_of_three_classes():
    scores = np.array([[0.6, 0.3, 0.1], [0.2, 0.5, 0.3], [0.3, 0.45, 0.25], [0.1, 0.2, 0.7]])
    values = of_scores([0, 0, 1, 2], scores)
    assert values["average_precision"] == pytest.approx(0.7778, abs=5e-5)


def test_an_absent_class_is_left_out_of_the_auc():
    scores = np.array([[0.8, 0.1, 0.1], [0.1, 0.1, 0.8]])
    assert of_scores([0, 2], scores)["roc_auc"] == 1


def test_undefined_values_are_nan_not_zero():
    one_class = of_scores([1, 1], [[0.1, 0.9], [0.2, 0.8]])
    undefined = {name for name, value in one_class.items() if math.isnan(value)}
    assert undefined == {"roc_auc", "average_precision", "cohen_kappa", "mcc", "log_loss", "brier"}
