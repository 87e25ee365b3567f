"""Draw the rows that a tree is grown on."""

from math import ceil
from typing import NamedTuple

import numpy as np

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.compiled import entry, kernel, wide
from python_impl.exact.stream import draw


class Sampling(NamedTuple):
    rows: Integers  # stratum by stratum
    starts: Integers
    sizes: Integers  # to draw from each
    weights: Floats  # beside `rows`; empty if there are none
    replace: bool
    is_stratified: bool
    drawn: Integers  # the last sample, in the order of its draws
    times_drawn: Integers  # by row
    pool: Integers  # scratch
    shares: Floats


def plan_sampling(
    n: int, sizes: Integers | None, strata: Integers | None, replace: bool, weights: Floats | None
) -> Sampling:
    """`strata` counts from 0, with a size for each."""
    sizes = np.array([n if replace else ceil(0.632 * n)]) if sizes is None else sizes
    of_row = np.zeros(n, np.int64) if strata is None else strata
    rows, held = np.argsort(of_row, kind="stable"), np.bincount(of_row, minlength=len(sizes))
    if (sizes > held).any():
        at = np.argmax(sizes > held)
        raise ValueError(f"sampsize asks for {sizes[at]} rows where there are {held[at]}.")
    shares = np.empty(0)
    if weights is not None:
        usable = np.bincount(of_row, weights > 0, len(sizes))
        if (usable < (1 if replace else sizes)).any():
            raise ValueError("Too few rows have a sample weight above zero.")
        shares = (weights / float(weights.astype(np.longdouble).cumsum()[-1]))[rows]
    return Sampling(
        rows=rows.astype(np.uint32),
        starts=np.cumsum([0, *held]),
        sizes=sizes.astype(np.int64),
        weights=shares,
        replace=bool(replace),
        is_stratified=strata is not None,
        drawn=np.zeros(sizes.sum(), np.uint32),
        times_drawn=np.zeros(n, np.uint32),
        pool=np.zeros(n, np.uint32),
        shares=np.zeros(len(shares)),
    )


def most_draws_of_a_row(plan: Sampling) -> int:
    """A bound that chance all but never passes."""
    held = np.diff(plan.starts)
    likeliest = 1 / held
    if len(plan.weights):
        starts = plan.starts[:-1]
        likeliest = np.maximum.reduceat(plan.weights, starts) / np.add.reduceat(
            plan.weights, starts
        )
    return int(np.minimum(plan.sizes, 64 + 2 * plan.sizes * likeliest).max()) if plan.replace else 1


@kernel
def _evenly(stream: Array, plan: Sampling, rows: Integers, drawn: Integers) -> None:
    if plan.replace:
        for i in range(len(drawn)):
            drawn[i] = rows[np.uint32(len(rows) * draw(stream))]
        return
    for i in range(len(rows)):
        plan.pool[i] = rows[i]
    for i in range(len(drawn)):
        left = len(rows) - i
        position = np.uint32(left * draw(stream))
        drawn[i], plan.pool[position] = plan.pool[position], plan.pool[left - 1]


@kernel
def _with_replacement(stream: Array, weights: Floats, sums: Floats, drawn: Integers) -> None:
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
        sums[i] = total
    for i in range(len(drawn)):
        wanted, low, high = draw(stream), 0, len(weights) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if sums[middle] <= wanted else (low, middle)
        drawn[i] = low


@kernel
def _without_replacement(stream: Array, weights: Floats, left: Floats, drawn: Integers) -> None:
    for i in range(len(weights)):
        left[i] = weights[i]
    for i in range(len(drawn)):
        wanted, at, passed = draw(stream), 0, left[0]
        while at < len(weights) - 1 and passed <= wanted:
            at += 1
            passed += left[at]
        drawn[i], rest, left[at] = at, 1 - left[at], 0
        for other in range(len(weights)):
            left[other] /= rest


@kernel
def _by_weight(
    stream: Array, plan: Sampling, rows: Integers, weights: Floats, drawn: Integers
) -> None:
    if plan.is_stratified:  # R does this again for every tree, so the last bits drift
        total = 0.0
        for i in range(len(weights)):
            total += weights[i]
        for i in range(len(weights)):
            weights[i] /= total
    if plan.replace:
        _with_replacement(stream, weights, plan.shares, drawn)
    else:
        _without_replacement(stream, weights, plan.shares, drawn)
    for i in range(len(drawn)):
        drawn[i] = rows[drawn[i]]


@entry
def draw_sample(stream: Array, plan: Sampling, left_out: Integers) -> int:
    """Fill `drawn` and `times_drawn`, list the other rows, and return how many those are."""
    done = 0
    for stratum in range(len(plan.sizes)):
        start, stop = plan.starts[stratum], plan.starts[stratum + 1]
        drawn = plan.drawn[done : done + plan.sizes[stratum]]
        if len(plan.weights):
            _by_weight(stream, plan, plan.rows[start:stop], plan.weights[start:stop], drawn)
        else:
            _evenly(stream, plan, plan.rows[start:stop], drawn)
        done += len(drawn)
    for row in range(len(plan.rows)):
        plan.times_drawn[row] = 0
    for i in range(len(plan.drawn)):
        plan.times_drawn[plan.drawn[i]] += 1
    count = 0
    for row in range(len(plan.rows)):
        left_out[np.uint32(count)] = row
        count += plan.times_drawn[row] == 0
    return count


@kernel
def next_feature(stream: Array, pool: Integers, tried: int) -> int:
    """Draw one that this node has not tried."""
    if tried == 0:
        for feature in range(len(pool)):
            pool[feature] = feature
    left = len(pool) - tried
    position = np.uint32(left * draw(stream))
    feature, pool[position] = wide(pool[position]), pool[left - 1]
    return feature
