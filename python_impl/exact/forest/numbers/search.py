"""Find a node's split. Quick scans decide what they can, and R's own order the rest."""

from typing import NamedTuple

from python_impl.arrays import Array, Integers
from python_impl.exact.compiled import entry, kernel
from python_impl.exact.forest.numbers.layout import Training, Workspace
from python_impl.exact.forest.numbers.lining_up import line_up_as_r, line_up_quickly
from python_impl.exact.forest.sampling import next_feature
from python_impl.exact.forest.table import NO_FEATURE
from python_impl.exact.stream import contest, skip

_TOO_CLOSE = -1.0
_ROUNDING = 2e-15  # of a gain, for each pair of cases, as a share of the largest squared target


class Cut(NamedTuple):
    gain: float
    threshold: float
    unread: int  # draws that R makes and that are still to be skipped


class Choice(NamedTuple):
    feature: int
    threshold: float
    gain: float
    last_tried: int


@kernel
def _scan(
    stream: Array, work: Workspace, entries: int, cases: int, total: float, threshold: float,
    slack: float,
) -> Cut:  # fmt: skip
    """The best cut of what is lined up. With any `slack`, a near tie gives `_TOO_CLOSE`, and the
    stream is untouched. R keeps the `threshold` of an earlier feature if no cut gains."""
    whole = total * total / cases
    best, floor, ties, unread = 0.0, whole * (1 - 1e-12) - slack, 1, 0
    left, right, lefts = 0.0, total, 0.0
    for i in range(entries - 1):
        left, right, lefts = left + work.sums[i], right - work.sums[i], lefts + work.counts[i]
        rights = cases - lefts
        # Most cuts are clearly worse than the best, which shows without dividing.
        is_near = left * left * rights + right * right * lefts >= floor * lefts * rights
        if not is_near & (work.keys[i] < work.keys[i + 1]):
            continue
        gain = (left * left / lefts + right * right / rights) - whole
        if slack and abs(gain - best) <= slack:
            return Cut(_TOO_CLOSE, threshold, 0)
        wins = gain > best
        if wins:
            best, floor, ties, unread = gain, (whole + gain) * (1 - 1e-12) - slack, 2, unread + 1
        elif gain == best:
            skip(stream, unread)
            (wins, ties), unread = contest(stream, gain, best, ties, False), 0
        if wins:
            threshold = (work.keys[i] + work.keys[i + 1]) / 2
    return Cut(best, threshold, unread)


@entry
def _scan_as_r(
    stream: Array, data: Training, work: Workspace, cases: Integers, feature: int, total: float,
    threshold: float,
) -> Cut:  # fmt: skip
    line_up_as_r(data, work, cases, feature)
    return _scan(stream, work, len(cases), len(cases), total, threshold, 0.0)


@kernel
def search(stream: Array, data: Training, work: Workspace, cases: Integers, mean: float) -> Choice:
    total, slack = len(cases) * mean, _ROUNDING * len(cases) ** 2 * data.largest_square + 1e-300
    chosen, chosen_threshold, best, is_best_exact = NO_FEATURE, 0.0, 0.0, True
    feature, threshold, ties = NO_FEATURE, 0.0, 1
    for tried in range(data.mtry):
        feature = next_feature(stream, work.pool, tried)
        entries, is_exact = line_up_quickly(data, work, cases, feature)
        if work.keys[0] == work.keys[entries - 1]:
            continue
        cut = _scan(stream, work, entries, len(cases), total, threshold, 0.0 if is_exact else slack)
        if not is_exact and (cut.gain == _TOO_CLOSE or abs(cut.gain - best) <= 2 * slack):
            cut, is_exact = _scan_as_r(stream, data, work, cases, feature, total, threshold), True
        if not is_best_exact and abs(cut.gain - best) <= 2 * slack:
            # That scan met no tie, so to repeat it draws nothing.
            best, is_best_exact = (
                _scan_as_r(stream, data, work, cases, chosen, total, 0.0).gain,
                True,
            )
        skip(stream, cut.unread)
        threshold = cut.threshold
        if cut.gain >= best:
            wins, ties = contest(stream, cut.gain, best, ties, False)
            best, is_best_exact = cut.gain, is_exact
            if wins:
                chosen, chosen_threshold = feature, threshold
    if not is_best_exact:
        best = _scan_as_r(stream, data, work, cases, chosen, total, 0.0).gain
    return Choice(chosen, chosen_threshold, best, feature)
