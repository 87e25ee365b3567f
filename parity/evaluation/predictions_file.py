"""`predictions.csv`: every model's output for every tested row."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from parity.data.dataset import Dataset
from parity.data.folds import Folds
from parity.data.folds_file import folds_table
from parity.evaluation.predictions import Predictions
from python_impl.arrays import Array

Tables = Callable[[], dict[str, pd.DataFrame | bytes]]  # by file name; made only to be saved


def tables_of(
    table: Predictions, data: Dataset, folds: Folds, with_repeats: bool = False
) -> dict[str, pd.DataFrame]:
    return {
        "folds.csv": folds_table(data, folds),
        "predictions.csv": _predictions_table(table, data, folds, with_repeats),
    }


def _predictions_table(
    table: Predictions, data: Dataset, folds: Folds, with_repeats: bool
) -> pd.DataFrame:
    labels = np.array([*data.classes, None], dtype=object)

    def shown(values: Array) -> Array:
        return labels[np.nan_to_num(values, nan=-1).astype(int)] if data.classes else values

    columns = {
        "row": data.features.index[table.rows],
        "line": data.lines[table.rows],
        **({"repeat": table.repeats + 1} if with_repeats else {}),
        "fold": table.folds % folds.per_repeat + 1,
        "real": shown(table.real),
    }
    for name, (values, shares) in table.models.items():
        columns[f"{name}_{'label' if data.classes else 'value'}"] = shown(values)
        if len(data.classes) == 2:
            columns[f"{name}_probability"] = None if shares is None else shares[:, 1]
        elif shares is not None:
            names = (f"{name}_probability_{label}" for label in data.classes)
            columns |= dict(zip(names, shares.T, strict=True))
    return pd.DataFrame(columns).sort_values("row", kind="stable")
