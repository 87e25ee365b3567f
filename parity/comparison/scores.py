"""One engine's scores, for any kind of target."""

from collections.abc import Iterable
from dataclasses import astuple, replace

import numpy as np

from parity.evaluation.metrics import METRICS, confusion_matrix
from parity.evaluation.predictions import Predicted
from parity.results.compare import ClassScores, Confusion, Scores
from python_impl.arrays import Array, Integers


def scores_of(real: Array, made: Predicted, classes: list[str], in_full: bool = True) -> Scores:
    """Over the rows that got a prediction. Only scores `in_full` list every class."""
    known = ~np.isnan(made.values)
    if classes:
        scores = _class_scores(confusion_matrix(real, made.values, len(classes)), classes)
        scores = scores if in_full else replace(scores, matrix=None, by_class={})
    elif known.any():
        rmse, mae = (METRICS[name].score(real[known], made.take(known)) for name in ("rmse", "mae"))
        scores = Scores(rmse=rmse, mae=mae) if np.isfinite(rmse) else Scores()
    else:
        scores = Scores()
    return replace(scores, unpredicted=int((~known).sum()))


def four_counts(labels: Array, real: Integers) -> list[int]:
    """TP, FP, FN and TN, as R's `score` gives them."""
    counts: list[int] = confusion_matrix(real, labels, 2).T.ravel()[::-1].tolist()
    return counts


def scores_from_counts(counts: Iterable[int], classes: list[str]) -> Scores:
    tp, fp, fn, tn = counts
    return _class_scores(np.array([[tn, fp], [fn, tp]]), classes)


def _class_scores(matrix: Integers, classes: list[str]) -> Scores:
    tallies = zip(classes, matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0), strict=True)
    by_class = {
        label: ClassScores(
            _ratio(right, called), _ratio(right, actual), _ratio(2 * right, actual + called)
        )
        for label, right, actual, called in tallies
    }
    accuracy = _ratio(matrix.trace(), matrix.sum())
    scores = Scores(accuracy=accuracy, matrix=matrix.tolist(), by_class=by_class)
    if len(classes) > 2:
        precision, recall, f1 = map(_mean, zip(*map(astuple, by_class.values()), strict=True))
        return replace(scores, precision=precision, recall=recall, f1=f1)
    negative, positive = by_class.values()
    return replace(
        scores,
        confusion=Confusion(*matrix.T.ravel()[::-1].tolist()),
        negative_precision=negative.precision,
        negative_recall=negative.recall,
        **vars(positive),
    )


def _ratio(part: int, whole: int) -> float | None:
    return float(part / whole) if whole else None


def _mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None
