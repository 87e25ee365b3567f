"""The confusion counts of two classes, and the ratios that follow from them."""

from collections.abc import Iterable

import numpy as np

from parity.results.compare import Confusion, Scores
from python_impl.arrays import Integers


def count(labels: Integers, real: Integers) -> list[int]:
    """TP, FP, FN and TN, as R's `score` gives them."""
    counts: list[int] = np.bincount(2 * labels + real, minlength=4)[::-1].tolist()
    return counts


def scores_of(counts: Iterable[float]) -> Scores:
    tp, fp, fn, tn = map(int, counts)
    return Scores(
        confusion=Confusion(tp, fp, fn, tn),
        precision=_ratio(tp, tp + fp),
        recall=_ratio(tp, tp + fn),
        negative_precision=_ratio(tn, tn + fn),
        negative_recall=_ratio(tn, tn + fp),
        accuracy=_ratio(tp + tn, tp + fp + fn + tn),
        f1=_ratio(2 * tp, 2 * tp + fp + fn),
    )


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
