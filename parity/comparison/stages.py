"""Compare one fold's outputs stage by stage, and merge the folds' comparisons."""

from dataclasses import astuple, dataclass, field, replace

import numpy as np

from parity.comparison.outputs import Output, PreparedFold, ROutput, Trees
from parity.results.compare import RowGap, Scores, Stage
from parity.wording import counted
from python_impl.arrays import Array

WORST_ROWS = 10
_ROUNDING = 1e-12


@dataclass(frozen=True)
class StageCheck:
    """One stage in one fold."""

    name: str
    deterministic: bool
    fault: str = ""  # empty if the stage is equal
    gap: float = 0
    tolerance: float = 0
    worst: list[tuple[float, RowGap]] = field(default_factory=list)
    tree: int | None = None
    node: int | None = None


def check_inputs(r: ROutput, port: Output, fold: PreparedFold) -> list[StageCheck]:
    """The rows, and the named stages that both sides have."""
    same_rows = np.array_equal(r.rows, port.rows)
    checks = [StageCheck("rows", True, "" if same_rows else "other rows were tested")]
    for name, values in r.stages.items():
        if name in port.stages:
            tolerance = 0 if name == "design" and r.trees else r.tolerance
            checks.append(check_values(name, values, port.stages[name], tolerance, fold))
    return checks


def check_predictions(
    r: ROutput, port: Output, fold: PreparedFold, classes: list[str]
) -> list[StageCheck]:
    """The forest or other model, and its labels."""
    checks = []
    differ = r.labels != port.labels
    is_certain = not r.random
    if r.probabilities is not None and port.probabilities is not None:
        name, tolerance = ("forest", _ROUNDING) if r.trees else ("probabilities", r.tolerance)
        votes = check_values(name, r.probabilities, port.probabilities, tolerance, fold)
        checks.append(replace(votes, deterministic=not r.random))
        # Equal probabilities must give equal labels, except where they are tied.
        is_certain = not votes.fault and (differ & (abs(r.probabilities - 0.5) > tolerance)).any()
        if r.trees and port.trees:
            checks[0] = _with_trees(checks[0], r.trees, port.trees, r.tolerance)
    worst = []
    for row in np.flatnonzero(differ)[:WORST_ROWS]:
        theirs, ours = classes[r.labels[row]], classes[port.labels[row]]
        worst.append((1.0, RowGap(int(fold.test_lines[row]), fold.number, theirs, ours)))
    fault = f"{counted(differ.sum(), 'label')} of {len(differ):,}" if differ.any() else ""
    return [*checks, StageCheck("labels", bool(is_certain), fault, worst=worst)]


def check_scoring(r: ROutput, scores: Scores) -> StageCheck:
    """`scores` are the port's scoring of R's labels, so only the scoring itself can differ."""
    theirs = np.array([*r.counts, *r.rates])
    ours = np.array([*astuple(scores.confusion), scores.precision, scores.recall], dtype=float)
    if np.allclose(ours, theirs, rtol=0, atol=_ROUNDING, equal_nan=True):
        return StageCheck("scoring", True)
    in_r, in_port = (", ".join(f"{value:.4g}" for value in side) for side in (theirs, ours))
    fault = f"TP, FP, FN, TN, precision and recall are {in_r} in R, and {in_port} in the port"
    return StageCheck("scoring", True, fault)


def check_values(
    name: str, r: Array, port: Array, tolerance: float, fold: PreparedFold
) -> StageCheck:
    r, port = np.atleast_1d(r.squeeze()), np.atleast_1d(port.squeeze())
    if r.shape != port.shape:
        return StageCheck(name, True, f"R's has the shape {r.shape} and the port's {port.shape}")
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(abs(r - port) / np.maximum(1, abs(r)), nan=np.inf)
    gaps[(r == port) | (np.isnan(r) & np.isnan(port))] = 0
    largest = float(gaps.max(initial=0))
    if largest <= tolerance:
        return StageCheck(name, True, "", largest, tolerance)
    worst = []
    lines = {len(fold.train): fold.train_lines, len(fold.test): fold.test_lines}.get(len(r))
    if lines is not None and np.isfinite(largest):
        gaps, r, port = (values.reshape(len(lines), -1) for values in (gaps, r, port))
        for row in np.argsort(-gaps.max(axis=1), kind="stable")[:WORST_ROWS]:
            at = row, gaps[row].argmax()
            column = int(at[1]) + 1 if gaps.shape[1] > 1 else None
            if gaps[at] > tolerance:
                gap = RowGap(int(lines[row]), fold.number, float(r[at]), float(port[at]), column)
                worst.append((gaps[at], gap))
    return StageCheck(
        name, True, f"values are up to {largest:.2g} apart", largest, tolerance, worst
    )


def _with_trees(votes: StageCheck, r: Trees, port: Trees, tolerance: float) -> StageCheck:
    shared = min(len(r.nodes), len(port.nodes))
    ours, theirs = port.nodes[:shared], r.nodes[:shared]
    # A split point in the stacking column inherits the glm's rounding.
    differs = abs(ours[:, 2] - theirs[:, 2]) > tolerance
    for column in (0, 1, 3):
        differs |= ours[:, column] != theirs[:, column]
    if differs.any():
        first = int(differs.argmax())
        tree = int(np.searchsorted(r.sizes.cumsum(), first, side="right"))
        node = first - int(r.sizes[:tree].sum()) + 1
        return replace(votes, fault=f"tree {tree + 1}, node {node}", tree=tree + 1, node=node)
    if len(r.sizes) != len(port.sizes):
        return replace(votes, fault=f"R has {len(r.sizes)} trees and the port {len(port.sizes)}")
    return replace(votes, node=0)


def merge(by_fold: list[list[StageCheck]]) -> list[Stage]:
    by_name: dict[str, list[tuple[int, StageCheck]]] = {}
    for number, checks in enumerate(by_fold, 1):
        for check in checks:
            by_name.setdefault(check.name, []).append((number, check))
    return [_merged(name, checks) for name, checks in by_name.items()]


def _merged(name: str, checks: list[tuple[int, StageCheck]]) -> Stage:
    failed = [(number, check) for number, check in checks if check.fault]
    if not failed:
        largest = max((check for _, check in checks), key=lambda check: check.gap)
        detail = "every tree and vote is equal" if largest.node == 0 else "equal"
        if largest.gap:
            detail = f"within {largest.gap:.1g} (tolerance {largest.tolerance:.0e})"
        return Stage(name, True, largest.deterministic, detail)
    number, first = failed[0]
    furthest = max(check.gap for _, check in failed)
    elsewhere = (
        f", and elsewhere up to {furthest:.2g}"
        if furthest > 2 * first.gap > 0 and not first.tree
        else ""
    )
    limit = f" (tolerance {first.tolerance:.0e})" if first.deterministic and first.gap else ""
    worst = sorted((pair for _, check in failed for pair in check.worst), key=lambda pair: -pair[0])
    return Stage(
        name=name,
        equal=False,
        deterministic=any(check.deterministic for _, check in failed),
        detail=f"in {len(failed)} of {len(checks)} folds; "
        f"in fold {number}, {first.fault}{elsewhere}{limit}",
        fold=number,
        tree=first.tree,
        node=first.node or None,
        worst=[gap for _, gap in worst[:WORST_ROWS]],
    )
