"""A whole default `check`, beside cross-validating one scikit-learn forest on both cores."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import cross_val_score

import parity
from benchmarks.forest import prepared
from benchmarks.measure import header, row, seconds
from benchmarks.tables import real_tables


def main() -> None:
    header("Table", "`check`", "One forest", "× faster", "Stack", "Blend", "Use")
    for path in real_tables():
        parity.check(path, "y", trees=2, folds=2, repeats=1, progress=False)  # loads the code
        with tempfile.TemporaryDirectory() as folder:
            ours = seconds(partial(parity.check, path, "y", progress=False, out=folder))
            (saved,) = Path(folder).iterdir()
            result, folds = parity.load(saved), pd.read_csv(saved / "folds.csv")
        _, X, y = prepared(path)
        fold_of = folds.pivot(index="row", columns="repeat", values="fold").to_numpy()
        splits = [
            ((own != k).nonzero()[0], (own == k).nonzero()[0])
            for own in fold_of.T
            for k in set(own)
        ]
        forest = (RandomForestClassifier if y.dtype.kind == "i" else RandomForestRegressor)(500)
        cross_val_score(forest, X, y, cv=splits[:2], n_jobs=-1)  # starts the workers
        theirs = seconds(partial(cross_val_score, forest, X, y, cv=splits, n_jobs=-1))
        verdicts = [f"`{verdict}`" for verdict in result.verdicts.values()]
        row(path.stem, ours, theirs, theirs / ours, *verdicts, result.use)
