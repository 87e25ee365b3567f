"""The commands as functions. Each imports what it needs when called, so that starting is quick.

`data` is a pandas frame or a path. The options are the command's, with `_` for `-`. Nothing is
written unless `out` is given.
"""

from __future__ import annotations

import os
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from parity.errors import InputError
from parity.options import CheckOptions, CompareOptions, Options, PredictOptions, ReplayOptions
from parity.runtime.terminal import say

if TYPE_CHECKING:
    import pandas as pd

    from parity.read.source import Source
    from parity.report.results import (
        CheckResult,
        CompareResult,
        PredictResult,
        ReplayResult,
        Result,
    )

Destination = str | os.PathLike[str] | None


def compare(data: Source, target: str, *, out: Destination = None, **options: Any) -> CompareResult:
    """Does Python match R? Run both on the same folds, and compare them stage by stage."""
    from parity.runtime.parallel import job_count
    from r_reference.workers import RWorkers

    chosen = CompareOptions.from_keywords(target=target, **options)
    _check_writable(out)
    with RWorkers(min(job_count(chosen), chosen.folds)) as workers:
        from parity.comparison.run import run_comparison

        result, tables = run_comparison(data, chosen, workers)
    _save(result, out, tables, chosen)
    return result


def replay(data: Source, target: str, *, out: Destination = None, **options: Any) -> ReplayResult:
    """Run the original script's own protocol on one random stream."""
    from r_reference.workers import RWorkers

    if options.get("r_script") and not options.get("engine"):
        options["engine"] = "r"
    chosen = ReplayOptions.from_keywords(target=target, **options)
    if chosen.r_script and chosen.engine != "r":
        raise InputError("--r-script runs in R, and cannot be used with --engine exact.")
    _check_writable(out)
    with RWorkers(1) if chosen.engine == "r" else nullcontext() as workers:
        from parity.comparison.replay import run_replay

        result = run_replay(data, chosen, workers)
    _save(result, out, {}, chosen)
    return result


def check(data: Source, target: str, *, out: Destination = None, **options: Any) -> CheckResult:
    """Does stacking help? Score the stack and every single model on the same folds."""
    chosen = CheckOptions.from_keywords(target=target, **options)
    _check_writable(out)
    from parity.checking.run import run_check

    result, tables = run_check(data, chosen)
    _save(result, out, tables, chosen)
    return result


def predict(
    train: Source, new: Source, target: str, *, out: Destination = None, **options: Any
) -> pd.DataFrame:
    """Fit on `train`, and give one row for each row of `new`. The notes are in `attrs["notes"]`."""
    result, table = predict_with_result(train, new, target, out=out, **options)
    table.attrs["notes"] = result.notes
    return table


def predict_with_result(
    train: Source, new: Source, target: str, *, out: Destination, **options: Any
) -> tuple[PredictResult, pd.DataFrame]:
    chosen = PredictOptions.from_keywords(target=target, **options)
    from parity.report import storage

    if out is not None:
        storage.check_new_file(Path(out))
    from parity.checking.predict import run_predict

    result, table = run_predict(train, new, chosen)
    if out is not None:
        storage.save_table(table, Path(out))
    return result, table


def load(path: str | os.PathLike[str]) -> Result:
    """A saved `result.json`, or the folder that holds one."""
    from parity.report import storage

    return storage.load(Path(path))


def demo_table() -> Path:
    """A synthetic table of the original experiment's shape: 2000 rows, 15 binary features, `y`."""
    return Path(__file__).parent / "data" / "binary_2000x15.tsv"


def _check_writable(out: Destination) -> None:
    from parity.report import storage

    if out is not None:
        storage.check_writable(Path(out))


def _save(result: Result, out: Destination, tables: dict[str, Any], options: Options) -> None:
    from parity.report import storage

    if out is not None:
        folder = storage.save(result, Path(out), tables)
        if options.progress:
            say(f"Wrote {folder / 'report.html'}")
