"""How often R under other seeds is called `different`. The exact port draws R's forests."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import parity
from benchmarks.measure import header, row
from benchmarks.tables import synthetic
from parity.comparison.judge import Trial, judge
from parity.comparison.outputs import Output, PreparedFold, ROutput
from parity.comparison.ports import Port, built_in_port
from parity.comparison.stages import check_predictions
from parity.comparison.trials import prepare_fold
from parity.data.dataset import load_dataset
from parity.data.folds import make_folds
from parity.evaluation.loop import Fold
from parity.options import CompareOptions

RUNS = 200


def as_r(run: Output) -> ROutput:
    kept = {name: getattr(run, name) for name in ("rows", "labels", "probabilities", "trees")}
    return ROutput(
        **kept,
        counts=np.zeros(4),
        rates=(0, 0),
        random=True,
        tolerance=0,
        aliased=None,
        separated=False,
    )


def statuses(port: Port, folds: list[PreparedFold], random: np.random.Generator) -> Iterator[str]:
    for arm in port.arms:
        trials, others = [], []
        for fold in folds:
            first, own, *rest = (
                port.run(fold, arm, int(s)) for s in random.integers(10**9, size=4)
            )
            checks = check_predictions(as_r(first), own, fold, ["0", "1"])
            trials.append(Trial(as_r(first), own, fold.y_test, checks))
            others.append(list[Output](rest))
        yield judge(trials, others, CompareOptions.margin, aliased=False).status


def false_alarms(table: pd.DataFrame, runs: int, trees: int) -> int:
    """Each run has its own folds and seeds, and counts if either arm is `different`."""
    data = load_dataset(table, CompareOptions(target="y"), "classification")
    port, alarms = built_in_port("exact", trees, ("forest", "stack")), 0
    for seed in range(runs):
        folds = make_folds(data, CompareOptions(target="y", seed=seed), repeats=1)
        prepared = [
            prepare_fold(Fold(i, s.name, s.seed, data.take(s.train), data.take(s.test)))[0]
            for i, s in enumerate(folds)
        ]
        alarms += "different" in statuses(port, prepared, np.random.default_rng(seed))
    return alarms


def main() -> None:
    tables = {
        "300 rows of the demo table": pd.read_csv(parity.demo_table(), sep="\t")[:300],
        "200 × 20 numbers": synthetic(200, numbers=20),
        "300 × (3 numbers + 3 factors)": synthetic(300, numbers=3, factors=3),
    }
    header("Table, 100 trees", "Runs", "Called `different`")
    for name, table in tables.items():
        row(name, RUNS, false_alarms(table, RUNS, trees=100))
