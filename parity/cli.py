"""The command line: arguments and exit codes."""

import inspect
import json
from collections.abc import Callable, Sequence
from dataclasses import MISSING, Field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parity import api
from parity.errors import InputError, ParityError, RUnusableError
from parity.options import (
    CheckOptions,
    CompareOptions,
    Options,
    PredictOptions,
    ReadOptions,
    ReplayOptions,
    flag,
)
from parity.runtime.process import run_and_exit, stdout_reserved
from parity.runtime.terminal import printable, say

if TYPE_CHECKING:
    from parity.results.common import Result

app = typer.Typer(
    help="Does your Python port match R, and does stacking help on your data?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Data = Annotated[str, typer.Argument(help="A CSV, Excel, Parquet, R, Stata, SPSS or SAS file.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where each run gets a new folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
Command = Callable[..., None]

_REPORTS = Path("reports")
_PARITY_NOT_SHOWN = 1
_TYPES: dict[Any, Any] = {
    int: int, int | None: int, float: float, float | None: float, bool: bool,
    Sequence[str]: list[str], Sequence[int]: list[int],
}  # fmt: skip


def _parameter(spec: Field[Any]) -> inspect.Parameter:
    is_switch = spec.default is True
    has_default = spec.default not in (MISSING, None, (), False, "")
    option = typer.Option(
        ... if spec.default is MISSING else None,
        f"{flag(spec.name)}/{flag(f'no_{spec.name}')}" if is_switch else flag(spec.name),
        metavar=spec.metadata["metavar"],
        help=spec.metadata["help"] + (f"  [default: {spec.default}]" if has_default else ""),
        show_default=False,
    )
    kind = _TYPES.get(spec.type, str)
    return inspect.Parameter(
        spec.name, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=kind
    )


def command_with(options: type[Options], only: Sequence[str] = ()) -> Callable[[Command], Command]:
    """Register a command whose `**options` are the fields of this class."""
    specs = [spec for spec in fields(options) if spec.metadata and (not only or spec.name in only)]
    reading = {spec.name for spec in fields(ReadOptions)}
    specs.sort(key=lambda spec: spec.name.removeprefix("new_") in reading)

    def register(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        positional = [parameter for parameter in own if parameter.kind != parameter.KEYWORD_ONLY]
        ordered = [*positional, *map(_parameter, specs), *own[len(positional) :]]
        command.__signature__ = inspect.Signature(ordered)  # type: ignore[attr-defined]
        return app.command()(command)

    return register


def _show(result: "Result", as_json: bool) -> None:
    for note in result.notes:
        say(f"Note: {note}")
    if as_json:
        print(result.to_json(), end="")
    else:
        from parity.report.console import show

        show(result)


def _demo_comparison(table: Path, target: str, **options: Any) -> "Result | None":
    try:
        return api.compare(table, target, **options)
    except RUnusableError as error:
        if any(options[name] is not None for name in ("folds", "seed", "trees")):
            say(f"Skipping the comparison: with --folds, --seed or --trees it needs R. {error}\n")
            return None
    say("There is no usable R, so its side comes from a recording. `parity doctor` says why.")
    return api.compare(table, target, reference=table.with_suffix(".parity"), **options)


@command_with(CompareOptions, only=("folds", "seed", "trees", "jobs"))
def demo(*, out: Out = _REPORTS, as_json: Json = False, **options: Any) -> None:
    """Run compare and check on the built-in table."""
    results = {}
    for run in (_demo_comparison, api.check):
        if (result := run(api.demo_table(), "y", out=out, **options)) is None:
            continue
        results[result.kind] = json.loads(result.to_json())
        if not as_json:
            _show(result, as_json=False)
            print()
    if as_json:
        print(json.dumps(results, indent=1))


@command_with(CompareOptions)
def compare(data: Data, *, out: Out = _REPORTS, as_json: Json = False, **options: Any) -> None:
    """Does Python match R? Run both on the same folds."""
    with stdout_reserved():
        result = api.compare(data, out=out, **options)
    _show(result, as_json)
    if result.status not in ("identical", "equivalent", None):
        raise typer.Exit(_PARITY_NOT_SHOWN)


@command_with(ReplayOptions)
def replay(data: Data, *, out: Out = _REPORTS, as_json: Json = False, **options: Any) -> None:
    """Run the original script's own protocol."""
    _show(api.replay(data, out=out, **options), as_json)


@command_with(CheckOptions)
def check(data: Data, *, out: Out = _REPORTS, as_json: Json = False, **options: Any) -> None:
    """Does stacking help on this data?"""
    with stdout_reserved():
        result = api.check(data, out=out, **options)
    _show(result, as_json)


@command_with(PredictOptions)
def predict(
    train: Annotated[str, typer.Argument(help="A table to fit on, or a model that R saved.")],
    new: Annotated[str, typer.Argument(help="The rows to predict.")],
    *,
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="FILE", help="A new CSV or Parquet file.")
    ],
    as_json: Json = False,
    **options: Any,
) -> None:
    """Predict new rows, from a table or from a model that R saved."""
    with stdout_reserved():
        result, _ = api.predict_with_result(train, new, PredictOptions.given(out=out, **options))
    _show(result, as_json)
    say(f"Wrote {out}")


@app.command()
def audit(
    script: Annotated[Path, typer.Argument(metavar="SCRIPT.R")],
    arguments: Annotated[
        list[str] | None, typer.Argument(help="The script's own, after --.")
    ] = None,
    out: Out = _REPORTS,
    as_json: Json = False,
) -> None:
    """Run an R script unchanged, and fit each of its models again in Python."""
    result = api.audit(script, arguments or (), out=out)
    _show(result, as_json)
    if not result.passed:
        raise typer.Exit(InputError.exit_code if result.error else _PARITY_NOT_SHOWN)


@app.command()
def report(
    saved: Annotated[Path, typer.Argument(metavar="RESULT.json")],
    out: Out = _REPORTS,
    as_json: Json = False,
) -> None:
    """Draw a saved result again."""
    result = api.load(saved)
    say(f"Wrote {result.save(out) / 'report.html'}")
    _show(result, as_json)


@app.command()
def setup_r() -> None:
    """Install a private R, unless one already works."""
    from parity.runtime.r_setup import set_up_r

    print(printable(set_up_r()))


@app.command()
def doctor() -> None:
    """Say which R is used, or why none can be."""
    from parity.runtime.r_setup import python_report, r_report

    print(python_report(), flush=True)
    print(printable(r_report()))


def run(arguments: Sequence[str] | None = None) -> int:
    try:
        app(arguments, prog_name="parity")
    except ParityError as error:
        say(f"Error: {error}")
        return error.exit_code
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0


def main() -> None:
    run_and_exit(run)
