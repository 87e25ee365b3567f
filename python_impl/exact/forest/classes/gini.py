"""Class totals, and the score that a split gets from them."""

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import kernel
from python_impl.exact.forest.classes.layout import (
    Training,
    Workspace,
    class_of,
    count_of,
    weight_of,
)


@kernel
def sum_by_class(data: Training, work: Workspace, cases: Integers, totals: Floats) -> None:
    draws = work.draws
    for class_ in range(len(totals)):
        totals[class_], draws[class_] = 0.0, 0
    if data.whole_weights:
        for i in range(len(cases)):
            draws[class_of(cases[i])] += count_of(cases[i])
        for class_ in range(len(totals)):
            totals[class_] = draws[class_]
    elif len(totals) == 2:  # two sums fit in registers, and adding 0 changes neither
        first = second = 0.0
        for i in range(len(cases)):
            weight = weight_of(cases[i], data.weights)
            of_second = weight * class_of(cases[i])
            first += weight - of_second
            second += of_second
        totals[0], totals[1] = first, second
    else:
        for i in range(len(cases)):
            totals[class_of(cases[i])] += weight_of(cases[i], data.weights)


@kernel
def squares_and_sum(totals: Array) -> tuple[float, float]:
    squares = total = 0.0
    for class_ in range(len(totals)):
        squares += totals[class_] * totals[class_]
        total += totals[class_]
    return squares, total


@kernel
def split_score(left: Floats, totals: Floats, node_sum: float) -> float:
    """The score of sending the class totals `left` to the left; -1 if a side is empty."""
    left_squares = right_squares = left_sum = 0.0
    for class_ in range(len(totals)):
        right = totals[class_] - left[class_]
        left_squares += left[class_] * left[class_]
        right_squares += right * right
        left_sum += left[class_]
    right_sum = node_sum - left_sum
    if left_sum <= 1e-8 or right_sum <= 1e-5:
        return -1.0
    return left_squares / left_sum + right_squares / right_sum
