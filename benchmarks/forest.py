"""The forests beside every peer, on one core unless stated."""

import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble
from threadpoolctl import threadpool_limits

from benchmarks.measure import BASELINES, cost_of, header, row, rscript, seconds
from benchmarks.tables import more_tables, real_tables, synthetic
from parity import RForestClassifier, RForestRegressor
from parity.data.loading import load_dataset
from parity.data.prepare import Preparation
from parity.options import PreparedOptions
from parity.wording import counted
from python_impl.numeric import AsNumbers
from python_impl.splits import shuffled_folds

FOLDS = 4


def prepared(source: Any) -> tuple[pd.DataFrame, Any, Any]:
    """The features, the same with factors as codes, and the target."""
    data = load_dataset(source, PreparedOptions(target="y"), None)
    X = Preparation().fit(data.features).transform(data.features)
    return X, AsNumbers("codes").fit_transform(X).copy(order="C"), data.y


def library_forests(trees: int, for_classes: bool, jobs: int = 1) -> Iterator[Any]:
    """scikit-learn's and intelex's, set as R's is."""
    from sklearnex import ensemble as intelex

    for library in (ensemble, intelex):
        if for_classes:
            yield library.RandomForestClassifier(trees, n_jobs=jobs)
        else:
            yield library.RandomForestRegressor(
                trees, max_features=0.3334, min_samples_split=6, n_jobs=jobs
            )


def seconds_a_fold(model: Any, X: Any, y: Any, fold_of: Any) -> float:
    parts = [(X[fold_of != k], y[fold_of != k], X[fold_of == k]) for k in range(FOLDS)]
    model.fit(X[:50], (np.arange(50) % 2).astype(y.dtype)).predict(X[:5])  # loads the code
    return seconds(lambda: [model.fit(a, b).predict(new) for a, b, new in parts], 2) / FOLDS


def in_r(table: pd.DataFrame, trees: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "table.csv", index=False)
        cost = cost_of(rscript(), BASELINES / "forests.R", path, trees, OPENBLAS_NUM_THREADS="1")
    return [float(taken) / FOLDS for taken in cost.printed.split()]


def fit_and_predict() -> None:
    peers = ["randomForest", "ranger", "scikit-learn", "intelex"]
    header("Table", "Trees", "Ours", *peers, "× R", "× fastest peer", "× R, with importance")
    leads: dict[bool, list[float]] = {True: [], False: []}
    for path in [*real_tables(), *more_tables()]:
        X, codes, y = prepared(path)
        is_classes, trees = y.dtype.kind == "i", int(np.clip(2e6 // X.size, 20, 300))
        fold_of = shuffled_folds(len(y), FOLDS, np.random.RandomState(1))
        forest = partial(
            RForestClassifier if is_classes else RForestRegressor, trees, random_state=1
        )
        ours, permuting = (
            seconds_a_fold(forest(importance=on), X, y, fold_of) for on in (False, True)
        )
        target = np.char.add("c", y.astype(str)) if is_classes else y
        r_permuting, *theirs = in_r(X.assign(y=target, fold=fold_of), trees)
        theirs += [
            seconds_a_fold(peer, codes, y, fold_of) for peer in library_forests(trees, is_classes)
        ]
        leads[is_classes].append(min(theirs) / ours)
        name = f"{path.stem}, {len(X):,} × {X.shape[1]}" + ", numbers" * (not is_classes)
        row(
            name,
            trees,
            ours,
            *theirs,
            theirs[0] / ours,
            min(theirs) / ours,
            r_permuting / permuting,
        )
    for is_classes, own in leads.items():
        mean = np.exp(np.log(own).mean())
        print(f"\nFor {'classes' if is_classes else 'numbers'}: {mean:.2f}× the fastest peer.")


def long_tables() -> None:
    header("Rows × 20", "Trees", "Ours", "intelex", "× intelex")
    whole = synthetic(1_000_000, 20)
    for rows, trees in [(20_000, 10), (200_000, 10), (1_000_000, 4)]:
        X, y = whole.iloc[:rows, :-1].to_numpy(), (whole["y"][:rows] == "c1").to_numpy(int)
        models = RForestClassifier(trees, random_state=1), [*library_forests(trees, True)][-1]
        ours, theirs = (seconds(partial(model.fit, X, y)) for model in models)
        row(f"{rows:,}", trees, ours, theirs, theirs / ours)


def predicting() -> None:
    header(
        "`predict_proba`, spam, 300 trees, both cores",
        "Ours",
        "scikit-learn",
        "intelex",
        "× fastest",
    )
    _, X, y = prepared(next(path for path in more_tables() if path.stem == "spam"))
    models = [
        m.fit(X, y) for m in (RForestClassifier(300, n_jobs=2), *library_forests(300, True, 2))
    ]
    for new in (np.tile(X, (10, 1)), X[:1]):
        ours, *theirs = (seconds(partial(model.predict_proba, new), 3) for model in models)
        row(counted(len(new), "row"), ours, *theirs, min(theirs) / ours)


def main() -> None:
    with warnings.catch_warnings(action="ignore"):
        with threadpool_limits(1):
            fit_and_predict()
            print()
            long_tables()
        print()
        predicting()
