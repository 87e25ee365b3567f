"""The original script's rounds, on one random stream."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from python_impl.arrays import Integers
from python_impl.encoding import Encoding
from python_impl.exact.forest import grow_forest
from python_impl.exact.glm import fit_glm
from python_impl.exact.stream import sample, set_seed
from python_impl.logit import probabilities


def run_rounds(
    features: pd.DataFrame, y: Integers, seed: int, k: int, stacked: bool, trees: int
) -> Iterator[tuple[Integers, Integers]]:
    """Each round's predicted and real classes. `y` is 0 or 1, and -1 where it is missing."""
    stream = set_seed(seed)
    complete = features.notna().all(axis=1).to_numpy() & (y >= 0)
    for _ in range(k):
        shuffled = sample(stream, len(y))
        test_rows, *others = (part[complete[part]] for part in (shuffled[i::k] for i in range(k)))
        train_rows = np.concatenate(others)
        if len(np.unique(y[train_rows])) < 2 or not len(test_rows):
            raise ValueError("The training rows hold only one class, or there is no test row.")
        train, test = features.iloc[train_rows], features.iloc[test_rows]
        if stacked:
            encoding = Encoding.learn(train, only_present=True)
            coefficients = fit_glm(encoding.design(train), y[train_rows]).coefficients
            for rows in (train, test):
                column = probabilities(encoding.design(rows), coefficients)
                rows.insert(rows.shape[1], "stacking", column, allow_duplicates=True)
        encoding = Encoding.learn(train, only_present=False)
        forest = grow_forest(stream, train, encoding, y[train_rows], trees)
        yield forest.predict(test)[1], y[test_rows]
