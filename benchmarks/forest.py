"""Fit and predict on one core, beside every peer, over the folds of a cross-validation."""

import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.measure import BASELINES, cost_of, header, row, rscript
from benchmarks.tables import real_tables, synthetic
from parity import RForestClassifier
from parity.data.loading import load_dataset
from parity.data.prepare import Preparation
from parity.options import PreparedOptions
from python_impl.numeric import AsNumbers
from python_impl.splits import shuffled_folds

FOLDS = 10


def tables() -> Iterator[tuple[str, Any, int]]:
    yield "2000 × (15 binary + 1)", synthetic(2000, binary=15), 500
    yield "20000 × (15 binary + 1)", synthetic(20_000, binary=15), 50
    yield "2000 × 20", synthetic(2000, numbers=20), 200
    yield "20000 × 20", synthetic(20_000, numbers=20), 30
    yield "1000 × 200", synthetic(1000, numbers=200), 100
    for path in real_tables():
        yield path.stem, path, 100 if path.stat().st_size > 300_000 else 500


def seconds_a_fold(model: Any, X: Any, y: Any, fold_of: Any) -> float:
    parts = [(X[fold_of != k], y[fold_of != k], X[fold_of == k]) for k in range(FOLDS)]
    model.fit(X[:200], np.arange(len(X[:200])) % 2).predict(X[:5])  # loads the code
    started = time.perf_counter()
    for train, labels, test in parts:
        model.fit(train, labels).predict(test)
    return (time.perf_counter() - started) / FOLDS


def in_r(table: pd.DataFrame, trees: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder) / "table.csv", index=False)
        printed = cost_of(
            rscript(), BASELINES / "forests.R", path, trees, OPENBLAS_NUM_THREADS="1"
        ).printed
    return [float(seconds) / FOLDS for seconds in printed.split()]


def main() -> None:
    from sklearnex.ensemble import RandomForestClassifier as Intelex

    header(
        "Table",
        "Trees",
        "Uneven folds",
        "exact",
        "randomForest",
        "ranger",
        "scikit-learn",
        "intelex",
        "× R",
        "× fastest peer",
    )
    leads = []
    for name, source, trees in tables():
        data = load_dataset(source, PreparedOptions(target="y"), "classification")
        X, y = Preparation().fit(data.features).transform(data.features), data.y
        # Not stratified, so that class sizes, and with them R's class weights, vary by fold.
        fold_of = shuffled_folds(len(y), FOLDS, np.random.RandomState(1))
        sizes = [np.bincount(y[fold_of != k]) for k in range(FOLDS)]
        uneven = sum((n / n.sum() * n.sum() / n != 1).any() for n in sizes)
        codes = AsNumbers("codes").fit_transform(X).copy(order="C")
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            ours = seconds_a_fold(RForestClassifier(trees, random_state=1), X, y, fold_of)
            peers = in_r(X.assign(y=np.array(data.classes)[y], fold=fold_of), trees) + [
                seconds_a_fold(peer(trees, n_jobs=1, random_state=1), codes, y, fold_of)
                for peer in (RandomForestClassifier, Intelex)
            ]
        leads.append(min(peers) / ours)
        row(name, trees, uneven, ours, *peers, peers[0] / ours, leads[-1])
    print(f"\nAgainst the fastest peer: {np.exp(np.log(leads).mean()):.2f}× (geometric mean).")
