"""The target: classes or numbers, the order of the classes, and which one is positive."""

import numpy as np
import pandas as pd

from parity.errors import InputError
from parity.read.columns import ColumnReader
from parity.read.kinds import Kind, as_plain, kind_of
from parity.read.table import is_number, key
from parity.wording import listed, shortened, suggestion
from python_impl.arrays import Array

MAX_CLASSES = 200
_NO_LABEL = ("?", "n/a", "#n/a", "nan", "null", ".")
_MOST_CODED_CLASSES = 10
_AS_NUMBERS = " Its numbers were taken for classes; --task regression takes them as numbers."


def read_target(
    reader: ColumnReader, name: str, task: str | None, as_written: bool, positive: str | None
) -> pd.Series:
    """A categorical with the positive class last, or numbers."""
    kind: Kind | None = "number" if task == "regression" else "factor" if as_written else None
    if kind is None and _has_class_none(reader.table.cells[name]):
        kind = "factor"
        reader.notes.append("In the target, 'none' is a class; --na none makes it missing.")
    column = reader.read(name, kind)
    if kind_of(column) == "logical":
        column = reader.read(name, "factor")
    if column.dtype != np.int64:  # R's models tell integers from doubles
        column = as_plain(column)
    kind = kind_of(column)
    if kind == "factor" and not as_written and kind_of(reader.table.cells[name]) == "text":
        unknown = [label for label in column.cat.categories if key(label) in _NO_LABEL]
        column = column.cat.remove_categories(unknown)
    if column.isna().all():
        raise InputError(f"The target {name!r} has no values.")
    if kind == "factor" and not as_written:
        reader.refuse_case_twins(column)
    if kind != "factor" and task != "regression":
        values = column.dropna().unique()
        is_whole = (values == np.floor(values)).all()
        is_coded = len(values) <= (_MOST_CODED_CLASSES if is_whole else 2)
        if task or is_coded:
            column = _numbers_as_classes(column, reader.read(name, "factor"))
        if not task and (
            is_coded or (is_whole and len(values) <= min(MAX_CLASSES, column.count() / 2))
        ):
            taken, other = ("classes", "regression") if is_coded else ("numbers", "classification")
            reader.notes.append(
                f"The target holds {len(values)} different numbers, which were taken for {taken}; "
                f"--task {other} takes them the other way."
            )
    if column.nunique() < 2:
        only = shortened(str(column.dropna().iloc[0]))
        raise InputError(f"The target {name!r} is always {only}, so there is nothing to predict.")
    return _with_positive_last(column, positive)


def _has_class_none(cells: pd.Series) -> bool:
    """Among a few codes, as in none, 1 and 2."""
    written = {key(str(cell)) for cell in cells.unique()[: _MOST_CODED_CLASSES + 3]}
    return (
        "none" in written
        and len(written) <= _MOST_CODED_CLASSES + 2
        and any(map(is_number, written))
    )


def _numbers_as_classes(numbers: pd.Series, written: pd.Series) -> pd.Series:
    """In the order of their values, each spelt as the file first spells it."""
    codes, _ = numbers.factorize(sort=True)
    first_rows = np.unique(codes, return_index=True)[1][1 if (codes < 0).any() else 0 :]
    labels = pd.Index(written.iloc[first_rows], dtype="str")
    return pd.Series(pd.Categorical.from_codes(codes, labels), name=numbers.name)


def _with_positive_last(column: pd.Series, positive: str | None) -> pd.Series:
    if positive is None:
        return column
    if column.dtype != "category" or len(column.cat.categories) != 2:
        raise InputError(f"--positive needs two classes, and {column.name!r} has more values.")
    classes = list(column.cat.categories)
    meant = [c for c in classes if c == positive] or [
        c for c in classes if key(c) == key(positive).removesuffix(".0")
    ]
    if not meant:
        raise InputError(f"--positive {positive!r} is not a class. {suggestion(positive, classes)}")
    return column.cat.reorder_categories(sorted(classes, key=meant[0].__eq__))


def natural_labels(classes: list[str]) -> Array:
    """As `pandas.read_csv` would give them: booleans, numbers or text."""
    if {*map(key, classes)} == {"false", "true"}:
        return np.array([key(label) == "true" for label in classes])
    numbers = pd.to_numeric(pd.Index(classes), errors="coerce")
    return np.array(classes if numbers.hasnans or not numbers.is_unique else numbers)


def class_counts(classes: list[str], y: Array) -> str:
    counts = np.bincount(y[y >= 0], minlength=len(classes))
    return listed(
        f"{shortened(classes[i])!r}: {counts[i]:,}" for i in np.argsort(counts, kind="stable")
    )


def refuse_unusable_classes(name: str, classes: list[str], y: Array, only_two: bool) -> None:
    counts = f"Rows by class: {class_counts(classes, y)}."
    if len(classes) > (2 if only_two else MAX_CLASSES):
        limit = "replay needs two" if only_two else f"the limit is {MAX_CLASSES}"
        raise InputError(f"The target {name!r} has {len(classes):,} classes, and {limit}. {counts}")
    if np.bincount(y[y >= 0], minlength=len(classes)).min() < 2:
        raise InputError(
            f"A class of {name!r} has fewer than two rows, so it cannot be both learnt and tested. "
            f"{counts} Correct that row, remove it, or merge its class with another."
            + (_AS_NUMBERS if all(map(is_number, classes)) else "")
        )
