"""Compare two outputs for one fold, stage by stage."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.comparison.outputs import ROUNDING, ForestFit, Output, ROutput
from parity.comparison.scores import four_counts
from parity.comparison.trees import first_difference
from parity.evaluation.loop import Fold
from parity.evaluation.predictions import Predicted
from parity.wording import counted, listed
from python_impl.arrays import Array, Floats

ROWS, LABELS, SCORING, SETTINGS = "rows", "labels", "scoring", "settings"
_FEW_VALUES = 10


@dataclass(frozen=True)
class StageCheck:
    """One stage in one fold."""

    name: str
    fault: str = ""  # empty if the stage is equal
    gap: float = 0
    tolerance: float = 0
    is_certain: bool = False  # that no seed explains the fault, even if the stage is random
    is_rounding: bool = False  # all there is to the fault
    rows: pd.DataFrame | None = None  # those that differ: gap, r, port and column, by row number
    compared: int = 0  # rows
    tree: int | None = None
    node: int | None = None  # 0 if every node is equal

    @property
    def differs(self) -> bool:
        """Trees that differ do not count, so long as every vote is equal."""
        return bool(self.fault) and (self.tree is None or self.gap > self.tolerance)


def check_stages(r: ROutput, port: Output, fold: Fold) -> list[StageCheck]:
    """The named stages that both sides have."""
    checks = []
    for name, values in r.stages.items():
        if name in port.stages:
            tolerance = 0 if name == "design" and r.is_bundled else r.tolerance
            are_shares = r.is_bundled and fold.test.classes
            scale = np.maximum(1, abs(values)) if are_shares else spread_of(values)
            checks.append(check_values(name, values, port.stages[name], tolerance, scale, fold))
    return checks


def check_rows(r: Predicted, port: Predicted, fold: Fold) -> StageCheck:
    """Whether both sides predict the same rows."""
    in_r, in_port = np.isnan(r.values), np.isnan(port.values)
    if r.probabilities is not None and port.probabilities is not None and (in_r == in_port).all():
        in_r, in_port = (np.isnan(p.sum(axis=1)) for p in (r.probabilities, port.probabilities))
    faults = [
        f"{who} gives nothing for {counted(lacking.sum(), 'row')} that {other} predicts"
        for who, other, lacking in [
            ("R", "the port", in_r & ~in_port),
            ("the port", "R", in_port & ~in_r),
        ]
        if lacking.any()
    ]
    said = (np.where(lacking, "nothing", "predicted") for lacking in (in_r, in_port))
    rows = _differing(fold.test.features.index, in_r != in_port, *said)
    return StageCheck(ROWS, ", and ".join(faults), is_certain=True, rows=rows, compared=len(in_r))


def check_predictions(r: ROutput, port: Output, fold: Fold) -> list[StageCheck]:
    """The values, or the probabilities and the labels, of the rows that both sides predict."""
    theirs, ours = r.predicted, port.predicted
    if not fold.test.classes:
        name, tolerance = ("forest", ROUNDING) if r.is_bundled else ("values", r.tolerance)
        own, scale = _or_else(ours.values, theirs.values), spread_of(theirs.values)
        return [
            _with_trees(check_values(name, theirs.values, own, tolerance, scale, fold), r, port)
        ]
    differ = _or_else(ours.values, theirs.values) != theirs.values
    differ &= ~np.isnan(theirs.values)
    names = np.array([*fold.test.classes, ""])
    said = (names[np.nan_to_num(side.values, nan=-1).astype(int)] for side in (theirs, ours))
    labels = StageCheck(
        LABELS,
        f"{counted(differ.sum(), 'label')} of {len(differ):,}" if differ.any() else "",
        rows=_differing(fold.test.features.index, differ, *said),
        compared=len(differ),
    )
    if theirs.probabilities is None or ours.probabilities is None:
        return [labels]

    name, tolerance = ("forest", ROUNDING) if r.is_bundled else ("probabilities", r.tolerance)
    # Of two classes the second comes first, and so is shown where both are as far off.
    order = [1, 0] if len(fold.test.classes) == 2 else slice(None)
    shares = theirs.probabilities[:, order]
    own = _or_else(ours.probabilities[:, order], shares)
    votes = check_values(name, shares, own, tolerance, 1, fold, is_by_test_row=True)
    if not votes.fault:
        # Equal probabilities must give equal labels, except where they are tied.
        top_two = np.sort(shares[differ], axis=1)[:, -2:]
        is_tied = top_two[:, 1] - top_two[:, 0] <= 2 * tolerance
        is_nudged = (shares != own)[differ].any(axis=1)
        is_rounding = bool((is_tied & is_nudged).all())
        labels = replace(labels, is_certain=not is_tied.all(), is_rounding=is_rounding)
    return [_with_trees(votes, r, port), labels]


def check_scoring(r: ROutput, fold: Fold) -> list[StageCheck]:
    """R's labels, scored by R and by us."""
    if r.counts is None:
        return []
    ours = four_counts(r.predicted.values, fold.test.y)
    in_r, in_python = (listed(f"{count:.0f}" for count in side) for side in (r.counts, ours))
    fault = f"TP, FP, FN and TN are {in_r} in R, and {in_python} in Python"
    return [StageCheck(SCORING, "" if in_r == in_python else fault, is_certain=True)]


def check_settings(r: list[ForestFit], port: list[ForestFit]) -> list[StageCheck]:
    """Forests that are set up differently are different models, however near they come."""
    if len(r) != 1 or len(port) != 1:
        return []
    theirs, ours = r[0], port[0]
    pairs = {
        "number of trees": (theirs.trees, ours.trees),
        "nodesize": (theirs.nodesize, ours.nodesize),
    }
    # A forest that takes no factors has more columns, and another mtry to match.
    if not ours.is_scikit_learns or (ours.predictors and ours.predictors == theirs.predictors):
        pairs["mtry"] = theirs.mtry, ours.mtry
    faults = [
        f"the port's {name} is {own} and R's is {wanted}"
        for name, (wanted, own) in pairs.items()
        if None not in (wanted, own) and wanted != own
    ]
    if theirs.value_counts is not None and ours.value_counts is not None:
        in_r, in_port = (_outline(forest.value_counts) for forest in (theirs, ours))
        if in_r != in_port:
            faults.append(f"the port's predictors take {in_port} values, and R's take {in_r}")
    return [StageCheck(SETTINGS, "; ".join(faults))] if faults else []


def _outline(value_counts: Any) -> str:
    """What is the same for the same predictors, in any order and on any scale."""
    counts = Counter("many" if count > _FEW_VALUES else count for count in sorted(value_counts))
    return ", ".join(f"{count}" + f" ({n} times)" * (n > 1) for count, n in counts.items())


def _or_else(own: Floats, other: Floats) -> Floats:
    """`other` wherever either has a gap, since `check_rows` tells of those."""
    return np.where(np.isnan(own) | np.isnan(other), other, own)


def spread_of(values: Array) -> Array:
    """What gaps are measured against, column by column, so that no unit or origin hides one."""
    known = np.ma.masked_invalid(np.atleast_1d(values.squeeze()))
    size = np.ma.filled(abs(known).max(axis=0), 0) if known.size else 0
    spread = np.ma.filled(known.std(axis=0), 0) if known.size else 0
    return np.where(spread > ROUNDING * size, np.maximum(spread, 1e-7 * size), size + (size == 0))


def check_values(
    name: str,
    r: Array,
    port: Array,
    tolerance: float,
    scale: Array | float,
    fold: Fold | None = None,
    is_by_test_row: bool = False,
) -> StageCheck:
    if not is_by_test_row:
        r, port, scale = (np.atleast_1d(np.squeeze(values)) for values in (r, port, scale))
    if r.shape != port.shape:
        fault = f"R's has the shape {r.shape} and the port's {port.shape}"
        return StageCheck(name, fault, np.inf, tolerance)
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(abs(r - port) / scale, nan=np.inf, posinf=np.inf)
    gaps[(r == port) | (np.isnan(r) & np.isnan(port))] = 0
    largest = float(gaps.max(initial=0))
    parts = (fold.train, fold.test) if fold else ()
    index = {len(rows.y): rows.features.index for rows in parts}.get(len(r))
    check = StageCheck(name, "", largest, tolerance, compared=0 if index is None else len(index))
    if largest <= tolerance:
        return check
    apart = np.nan_to_num(abs(r - port)[gaps > tolerance], nan=np.inf, posinf=np.inf).max()
    check = replace(check, fault=f"values are up to {apart:.2g} apart")
    if index is None:
        return check
    gaps, r, port = (values.reshape(len(index), -1) for values in (gaps, r, port))
    columns = (gaps >= gaps.max(axis=1, keepdims=True) * (1 - 1e-9)).argmax(axis=1)
    at = np.arange(len(index)), columns
    rows = _differing(index, np.where(gaps[at] > tolerance, gaps[at], 0), r[at], port[at])
    if gaps.shape[1] > 1 + is_by_test_row:
        rows["column"] = columns[gaps[at] > tolerance] + 1
    return replace(check, rows=rows)


def _differing(index: pd.Index, gaps: Array, r: Array, port: Array) -> pd.DataFrame:
    at = np.flatnonzero(gaps)
    return pd.DataFrame({"gap": gaps[at] * 1.0, "r": r[at], "port": port[at]}, index[at])


def _with_trees(votes: StageCheck, in_r: ROutput, in_port: Output) -> StageCheck:
    if not (in_r.trees and in_port.trees):
        return votes
    found = first_difference(in_r.trees, in_port.trees, in_r.tolerance)
    if found is None:
        return replace(votes, node=0)
    return replace(votes, fault=found.words, tree=found.tree, node=found.node)
