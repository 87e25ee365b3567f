"""Our scores against scikit-learn's."""

import numpy as np
import pytest
from sklearn import metrics

from parity.evaluation.metrics import metrics_for
from parity.evaluation.predictions import Predicted

WEIGHTS = np.random.default_rng(1).exponential(size=200)


def all_scores(real, values, probabilities=None):
    made, metrics = Predicted(values, probabilities), metrics_for(probabilities is not None)
    return {name: metric.score(real, made, WEIGHTS) for name, metric in metrics.items()}


def weighted(score, *given, **more):
    return score(*given, sample_weight=WEIGHTS, **more)


@pytest.mark.parametrize("classes", [2, 4])
def test_class_scores_are_scikit_learns(classes):
    random = np.random.default_rng(0)
    real, counts = random.integers(0, classes, 200), random.integers(1, 5, (200, classes))
    p = counts / counts.sum(axis=1, keepdims=True)
    labels, given = p.argmax(axis=1), p[:, 1] if classes == 2 else p
    average = "binary" if classes == 2 else "macro"
    assert all_scores(real, labels, p) == pytest.approx(
        {
            "macro-f1": weighted(metrics.f1_score, real, labels, average="macro"),
            "accuracy": weighted(metrics.accuracy_score, real, labels),
            "precision": weighted(metrics.precision_score, real, labels, average=average),
            "recall": weighted(metrics.recall_score, real, labels, average=average),
            "auc": weighted(metrics.roc_auc_score, real, given, multi_class="ovr"),
            "average-precision": weighted(metrics.average_precision_score, real, given),
            "log-loss": weighted(metrics.log_loss, real, p),
            "brier": weighted(metrics.brier_score_loss, real, given),
        }
    )


def test_number_scores_are_scikit_learns():
    real, predicted = np.random.default_rng(0).exponential(size=(2, 200))
    assert all_scores(real, predicted) == pytest.approx(
        {
            "rmse": weighted(metrics.root_mean_squared_error, real, predicted),
            "mae": weighted(metrics.mean_absolute_error, real, predicted),
            "r2": weighted(metrics.r2_score, real, predicted),
            "rmsle": weighted(metrics.root_mean_squared_log_error, real, predicted),
        }
    )
