"""The original script's rounds, on one random stream."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from python_impl.arrays import Floats, Integers
from python_impl.exact.estimators import RForestClassifier, RGlmClassifier
from python_impl.exact.random import RRandom


def run_rounds(
    features: pd.DataFrame, y: Integers, seed: int, k: int, stacked: bool, trees: int
) -> Iterator[tuple[Integers, Integers]]:
    """Each round's predicted and real classes. `y` is 0 or 1, and -1 where it is missing."""
    random = RRandom(seed)
    complete = features.notna().all(axis=1).to_numpy() & (y >= 0)
    for _ in range(k):
        shuffled = random.sample(len(y))
        test_rows, *others = (part[complete[part]] for part in (shuffled[i::k] for i in range(k)))
        train_rows = np.concatenate(others)
        if len(np.unique(y[train_rows])) < 2 or not len(test_rows):
            raise ValueError("The training rows hold only one class, or there is no test row.")
        train, test = features.iloc[train_rows], features.iloc[test_rows]
        if stacked:
            glm = RGlmClassifier().fit(train, y[train_rows])
            train, test = (
                _with_column(rows, glm.predict_proba(rows)[:, 1]) for rows in (train, test)
            )
        forest = RForestClassifier(trees, random_state=random).fit(train, y[train_rows])
        yield forest.predict(test), y[test_rows]


def _with_column(rows: pd.DataFrame, column: Floats) -> pd.DataFrame:
    return rows.set_axis(range(rows.shape[1]), axis=1).join(pd.Series(column, rows.index, name=-1))
