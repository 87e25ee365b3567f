"""The commands as functions. Each imports what it needs when called, so that starting is quick.

`data` is a pandas frame or a path. The options are the command's, with `_` for `-`. Nothing is
written unless `out` is given.
"""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from parity.errors import InputError
from parity.options import (
    CheckOptions,
    CompareOptions,
    FitOptions,
    Location,
    Options,
    PredictOptions,
    ReplayOptions,
)
from parity.runtime.terminal import say

if TYPE_CHECKING:
    import pandas as pd

    from parity.checking.shipping import Shipped
    from parity.evaluation.predictions_file import Tables
    from parity.read.source import Source
    from parity.report.drawn import AuditReport, CheckReport, CompareReport, ReplayReport, Report
    from parity.results.common import Result
    from parity.saved.estimators import SavedModel

Fields = ParamSpec("Fields")
Chosen = TypeVar("Chosen", bound=Options)
Outcome = TypeVar("Outcome")


def _spelt_out(function: Callable[..., Outcome], options: Any) -> Callable[..., Outcome]:
    """`function`, taking the fields of `options` in place of its last parameter."""
    *tables, _ = inspect.signature(function).parameters.values()

    @wraps(function)
    def call(*given: Any, **named: Any) -> Outcome:
        named |= dict(zip([*(table.name for table in tables), "target"], given, strict=False))
        if len(given) > len(tables) + 1 or not all(table.name in named for table in tables):
            signature.bind(*given)  # raises Python's own TypeError
        return function(*[named.pop(table.name) for table in tables], options.given(**named))

    own = [p for p in inspect.signature(options).parameters.values() if p.name != "named"]
    signature = inspect.Signature([*tables, *own])
    call.__name__ = call.__qualname__ = function.__name__.lstrip("_")
    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def _on_a_table(
    options: Callable[Fields, Chosen], function: Callable[[Source, Chosen], Outcome]
) -> Callable[Concatenate[Source, Fields], Outcome]:
    return _spelt_out(function, options)


def _on_two_tables(
    options: Callable[Fields, Chosen], function: Callable[[Source, Source, Chosen], Outcome]
) -> Callable[Concatenate[Source, Source, Fields], Outcome]:
    return _spelt_out(function, options)


def _compare(data: Source, options: CompareOptions) -> CompareReport:
    """Does Python match R? Run both on the same folds, and compare them stage by stage."""
    from parity.runtime.parallel import job_count
    from r_reference.workers import RWorkers

    _check_writable(options)
    count = min(job_count(options), options.folds)
    with nullcontext() if options.reference else RWorkers(count) as workers:
        from parity.comparison.run import run_comparison
        from parity.report.drawn import CompareReport

        result, tables = run_comparison(data, options, workers)
    return _saved(CompareReport(**vars(result)), tables, options)


def _replay(data: Source, options: ReplayOptions) -> ReplayReport:
    """Run the original script's own protocol on one random stream."""
    from r_reference.workers import RWorkers

    _check_writable(options)
    with RWorkers(1) if options.in_r else nullcontext() as workers:
        from parity.comparison.replay import run_replay
        from parity.report.drawn import ReplayReport

        result = run_replay(data, options, workers)
    return _saved(ReplayReport(**vars(result)), dict, options)


def _check(data: Source, options: CheckOptions) -> CheckReport:
    """Does stacking help? Score the stack and every single model on the same folds."""
    _check_writable(options)
    from parity.checking.run import run_check
    from parity.report.drawn import CheckReport

    result, tables = run_check(data, options)
    return _saved(CheckReport(**vars(result)), tables, options)


def _fit(data: Source, options: FitOptions) -> Shipped:
    """The `model` that `check` judges under these options, as a fitted scikit-learn estimator."""
    if options.out is not None:
        raise InputError("fit writes nothing. To keep the model, pickle it.")
    from parity.checking.plan import make_plan
    from parity.checking.shipping import ship

    return ship(data, *make_plan(data, options), options)


def _predict(train: Source, new: Source, options: PredictOptions) -> pd.DataFrame:
    """Fit on `train`, or with no target read it as R's model, and predict each row of `new`.

    The notes are in `attrs["notes"]`.
    """
    result, table = predict_with_result(train, new, options)
    table.attrs["notes"] = result.notes
    return table


compare = _on_a_table(CompareOptions, _compare)
replay = _on_a_table(ReplayOptions, _replay)
check = _on_a_table(CheckOptions, _check)
fit = _on_a_table(FitOptions, _fit)
predict = _on_two_tables(PredictOptions, _predict)


def predict_with_result(
    train: Source, new: Source, options: PredictOptions
) -> tuple[Result, pd.DataFrame]:
    from parity.report import storage

    if options.out is not None:
        storage.check_new_file(Path(options.out))
    if options.target:
        from parity.checking.predict import run_predict as run
    else:
        from parity.saved.predict import run_saved as run  # type: ignore[assignment]

    result, table = run(train, new, options)
    if options.out is not None:
        storage.save_table(table, Path(options.out))
    return result, table


def read_r_model(
    path: Location,
    name: str | None = None,
    *,
    levels: Mapping[str, Sequence[Any]] | None = None,
    encoding: str | None = None,
) -> SavedModel:
    """A randomForest, glm or lm that R saved, alone or in caret's `train`, as a fitted estimator.

    `name` picks the object in an `.RData` file. `levels` gives what a forest's file lacks: by
    column, an ordered factor's levels in order, or a character column's training values.
    """
    from parity.saved.reading import read_model

    return read_model(Path(path).expanduser(), name, levels or {}, encoding)


def audit(
    script: Location,
    arguments: Sequence[Any] = (),
    *,
    out: Location | None = None,
    progress: bool = True,
) -> AuditReport:
    """Run an R script as `Rscript` would, and fit each randomForest, glm and lm again in Python."""
    from concurrent.futures import ThreadPoolExecutor

    from parity.auditing.script import run_script
    from r_reference.workers import RWorkers

    options = Options("", out=out, progress=progress)
    words = [*map(str, [arguments] if isinstance(arguments, str | os.PathLike) else arguments)]
    with ThreadPoolExecutor(1) as beside, RWorkers(1, with_input=True) as workers:
        _check_writable(options)
        running = beside.submit(run_script, Path(script), words, workers)  # while Python imports
        from parity.auditing.run import run_audit
        from parity.report.drawn import AuditReport

        result, files = run_audit(Path(script), words, workers, running.result())
    return _saved(AuditReport(**vars(result)), files, options)


def load(path: str | os.PathLike[str]) -> Report:
    """A saved `result.json`, or the folder that holds one."""
    from parity.report.drawn import REPORTS
    from parity.results import formats

    report = formats.load(Path(path), REPORTS)
    try:
        report.to_html()
    except (LookupError, ValueError, TypeError, ArithmeticError, StopIteration) as error:
        raise InputError(
            f"{path} is not a result that can be read: a part is missing or does not fit ({error})."
        ) from None
    return report


def demo_table() -> Path:
    """A synthetic table of the original experiment's shape: 2000 rows, 15 binary features, `y`."""
    return Path(__file__).parent / "data" / "binary_2000x15.tsv"


def _check_writable(options: Options) -> None:
    if options.out is not None:
        from parity.report import storage

        storage.check_writable(Path(options.out))


Saved = TypeVar("Saved", bound="Report")


def _saved(report: Saved, tables: Tables, options: Options) -> Saved:
    from parity.report import storage

    if options.out is not None:
        folder = storage.save(report, Path(options.out), tables())
        if options.progress:
            say(f"Wrote {folder / 'report.html'}")
    return report
