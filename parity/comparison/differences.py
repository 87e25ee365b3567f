"""Merge the folds' checks into stages, with the rows that differ and what those share."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from parity.comparison.stages import StageCheck
from parity.data.dataset import Dataset
from parity.read.kinds import as_levels, as_plain, kind_of
from parity.results.compare import RowGap, Stage
from parity.wording import shortened
from python_impl.arrays import Array

_WORST_ROWS = 10
_FEATURES_SHOWN = 16
_FEW_VALUES = 10
_BY_CHANCE = 1e-3

Trait = tuple[str | None, str, Array]  # its column, its words, and which rows have it


def merged(
    checks: list[tuple[int, StageCheck]], deterministic: bool, is_systematic: bool, data: Dataset
) -> Stage:
    """One stage over the numbered folds. Rows are said to share something only if
    `is_systematic`, since noise too is larger in some rows than in others."""
    name, failed = checks[0][1].name, [(fold, check) for fold, check in checks if check.fault]
    if not failed:
        largest = max((check for _, check in checks), key=lambda check: check.gap)
        detail = "every tree is equal" if largest.node == 0 else "equal"
        if largest.gap:
            detail = f"within {largest.gap:.1g} (tolerance {largest.tolerance:.0e})"
        return Stage(name, True, deterministic, detail)
    fold, first = failed[0]
    limit = f" (tolerance {first.tolerance:.0e})" if deterministic and first.tolerance else ""
    stage = Stage(
        name=name,
        equal=False,
        deterministic=deterministic,
        detail=f"in {len(failed)} of {len(checks)} folds; in fold {fold}, {first.fault}{limit}",
        fold=fold,
        tree=first.tree,
        node=first.node or None,
    )
    parts = [check.rows.assign(fold=n) for n, check in failed if check.rows is not None]
    if not any(map(len, parts)):
        return stage
    rows = pd.concat(parts).sort_values("gap", ascending=False, kind="stable")
    rows = rows[~rows.index.duplicated()]  # a training row is in many folds
    places = data.features.index.get_indexer(rows.index)
    column, shared = _shared(places, data) if is_systematic else (None, None)
    shown = list(dict.fromkeys([*filter(None, [column]), *data.features]))[:_FEATURES_SHOWN]
    worst = [
        RowGap(
            line=int(data.lines[place]),
            fold=row["fold"],
            r=_stored(row["r"]),
            port=_stored(row["port"]),
            column=row.get("column"),
            features={name: _cell(data.features[name].iloc[place]) for name in shown},
        )
        for place, row in zip(places, rows[:_WORST_ROWS].to_dict("records"), strict=False)
    ]
    compared = min(len(data.y), sum(check.compared for _, check in checks))
    return replace(
        stage, worst=worst, differing_rows=len(rows), compared_rows=compared, shared=shared
    )


def _stored(value: float | str) -> float | str:
    return value if isinstance(value, str) or np.isfinite(value) else _cell(value)


def _cell(value: object) -> str:
    if pd.isna(value):
        return "NA"
    return f"{value:.7g}" if isinstance(value, float) else shortened(str(value), 30)


def _shared(places: Array, data: Dataset) -> tuple[str | None, str | None]:
    """The rarest trait of all the differing rows, or else of the worst, if chance cannot be it."""
    traits = list(_traits(data.features))
    groups = {"Every row that differs has": places}
    if len(places) > _WORST_ROWS:
        groups[f"The {_WORST_ROWS} worst rows all have"] = places[:_WORST_ROWS]
    for opening, rows in groups.items():
        held = [(has.mean(), column, words) for column, words, has in traits if has[rows].all()]
        share, column, words = min(held, key=lambda trait: trait[0], default=(1, None, ""))
        if share ** len(rows) * len(traits) < _BY_CHANCE and share < 0.6:
            return column, f"{opening} {words}, as {share:.1%} of all rows do."
    return None, None


def _traits(features: pd.DataFrame) -> Iterator[Trait]:
    for name, column in features.items():
        if column.hasnans:
            yield name, f"a gap in {name!r}", column.isna().to_numpy()
        if kind_of(column) not in ("number", "date") or column.nunique() <= _FEW_VALUES:
            levels = as_levels(column).array
            for code in np.argsort(-np.bincount(levels.codes + 1)[1:], kind="stable")[:60]:
                yield name, f"{name!r} = {levels.categories[code]!r}", levels.codes == code
        elif kind_of(column) == "number":
            values = as_plain(column).to_numpy()
            low, high = np.nanquantile(values, [0.1, 0.9], method="nearest")
            yield name, f"{name!r} of {low:.4g} or less", values <= low
            yield name, f"{name!r} of {high:.4g} or more", values >= high
    yield None, "a gap in some column", features.isna().any(axis=1).to_numpy()
