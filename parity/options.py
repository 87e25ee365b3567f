"""Every option, declared once for the command line, the Python functions and the reports."""

import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, MISSING, Field, dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self

from parity.errors import InputError
from parity.wording import suggestion

Location = str | os.PathLike[str]

NEW_FILE_OPTIONS = ("sheet", "header_line", "skip_line")  # which say where in a file the table is
_TASKS = ("classification", "regression")


def option(default: Any, metavar: str, help: str, **more: Any) -> Any:
    """`more` may give the `choices`, or a whole number's `limits`."""
    return field(default=default, metadata={"metavar": metavar, "help": help, **more})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    sheet: str | None = option(None, "NAME", "The workbook's sheet, or the RData's frame.")
    encoding: str | None = option(None, "NAME", "If the text is not UTF-8.")
    separator: str | None = option(None, "CHAR", "What parts the cells, or 'tab'.")
    decimal: str | None = option(None, "MARK", "'point' or 'comma'.", choices=("point", "comma"))
    date_format: str | None = option(None, "FORMAT", "Such as %d/%m/%Y.")
    na: Sequence[str] = option((), "CODE", "A code for a missing value. Repeatable.")
    no_header: bool = option(False, "", "The first row is data; the columns are V1, V2, ...")
    header_line: int | None = option(None, "N", "The line of the column names.", limits=(1, 10**9))
    skip_line: Sequence[int] = option(
        (), "N", "A line that is not data. Repeatable.", limits=(1, 10**9)
    )

    def style(self, **place: Any) -> "ReadOptions":
        """For another file that is written alike, with its table in the given `place`."""
        names = (spec.name for spec in fields(ReadOptions) if spec.name not in NEW_FILE_OPTIONS)
        return ReadOptions(**{name: getattr(self, name) for name in names}, **place)


@dataclass(frozen=True)
class Options(ReadOptions):
    target: str = option(MISSING, "COLUMN", "The column to predict.")
    _: KW_ONLY
    positive: str | None = option(
        None, "LABEL", "The positive class; by default the second, or in check one under 20%."
    )
    drop: Sequence[str] = option((), "COLUMN", "Leave a column out. Repeatable.")
    categorical: Sequence[str] = option(
        (), "COLUMN", "Take a column's cells as levels. Repeatable."
    )
    seed: int = option(1, "N", "Sets all that is random.", limits=(0, 2**31 - 1))
    trees: int | None = option(None, "N", "Trees in each forest.", limits=(1, 1_000_000))
    jobs: int | None = option(None, "N", "Cores to use; by default all.", limits=(1, 4096))
    out: Location | None = None
    progress: bool = True
    named: frozenset[str] = field(default=frozenset(), compare=False)  # by the user

    @classmethod
    def given(cls, **given: Any) -> Self:
        """From what a user typed: checked, and with None for a default."""
        known = {spec.name: spec for spec in fields(cls) if spec.name != "named"}
        for name in given.keys() - known:
            raise InputError(f"There is no option {name!r}. {suggestion(name, known)}")
        checked = {n: _checked(known[n], value) for n, value in given.items() if value is not None}
        return cls(**checked, named=frozenset(checked))

    @property
    def _always_shown(self) -> tuple[str, ...]:
        return "model", "seed"

    def chosen(self) -> dict[str, Any]:
        """The options that shape the result, unless they go without saying."""
        return {
            spec.name: getattr(self, spec.name)
            for spec in fields(self)
            if spec.name not in ("jobs", "out", "progress", "scheduler", "named")
            and (getattr(self, spec.name) != spec.default or spec.name in self._always_shown)
        }

    def command(self, verb: str, *sources: Any) -> str:
        """What to type for the same result: a shell command, or Python for objects in memory."""
        given = self.chosen()
        paths = [str(source) for source in sources if isinstance(source, str | os.PathLike)]
        objects = [
            name for name, value in given.items() if callable(value) or hasattr(value, "fit")
        ]
        if objects or len(paths) < len(sources):
            arguments = [
                repr(str(s)) if isinstance(s, str | os.PathLike) else "frame" for s in sources
            ]
            arguments += [f"{n}={n if n in objects else repr(v)}" for n, v in given.items()]
            return f"parity.{verb}({', '.join(arguments)})"
        words = ["parity", verb, *(f"./{p}" if p.startswith("-") else p for p in paths)]
        for name, value in given.items():
            for item in value if isinstance(value, tuple) else [value]:
                if isinstance(item, bool):
                    words.append(flag(name if item else f"no_{name}"))
                elif str(item).startswith("-"):
                    words.append(f"{flag(name)}={item}")
                else:
                    words += [flag(name), str(item)]
        return shlex.join(words)


@dataclass(frozen=True, kw_only=True)
class ReplayOptions(Options):
    engine: str | None = option(
        None, "NAME", "'exact' (the default) or 'r'.", choices=("exact", "r")
    )
    stacking: bool = option(True, "", "Give the forest the glm's probabilities.")
    folds: int = option(10, "N", "The number of parts, and of rounds.", limits=(2, 10_000))
    r_script: Location | None = option(None, "FILE", "R functions that replace ours. Runs in R.")

    def __post_init__(self) -> None:
        if self.r_script and self.engine == "exact":
            raise InputError("--r-script runs in R, and cannot be used with --engine exact.")

    @property
    def in_r(self) -> bool:
        return self.engine == "r" or bool(self.r_script)


@dataclass(frozen=True, kw_only=True)
class PreparedOptions(Options):
    keep: Sequence[str] = option((), "COLUMN", "Use a column that would be left out. Repeatable.")
    group: str | None = option(None, "COLUMN", "Keep rows with the same value in one fold.")
    time: str | None = option(None, "COLUMN", "Train only on rows that are earlier by this column.")
    task: str | None = option(None, "TASK", "'classification' or 'regression'.", choices=_TASKS)
    prepare: bool = option(False, "", "Fill gaps and fix the levels for your own code too.")


@dataclass(frozen=True, kw_only=True)
class FoldOptions(PreparedOptions):
    folds: int = option(10, "N", "The number of folds.", limits=(2, 10_000))
    folds_file: Location | None = option(None, "FILE", "An earlier folds.csv, or folds made in R.")


@dataclass(frozen=True, kw_only=True)
class CompareOptions(FoldOptions):
    engine: Sequence[str] = option(
        (),
        "NAME",
        "'exact' or 'sklearn'; by default both. Repeatable.",
        choices=("exact", "sklearn"),
    )
    r_script: Location | None = option(
        None, "FILE", "R functions that replace ours, or fit_predict."
    )
    port: Any = option(None, "MODULE:NAME", "Your estimator, or a function that returns it.")
    margin: float = option(0.02, "X", "A port this close counts as equivalent.")
    record: Location | None = option(None, "FILE", "Also store R's side, for --reference.")
    reference: Location | None = option(None, "FILE", "Take R's side from this recording.")

    def __post_init__(self) -> None:
        refuse_margin_in_points(self.margin)
        if self.record and self.reference:
            raise InputError("--record runs R and --reference does without it; choose one.")

    @property
    def _always_shown(self) -> tuple[str, ...]:
        return () if self.reference else ("seed",)  # a recording has its own


@dataclass(frozen=True, kw_only=True)
class RecipeOptions(PreparedOptions):
    recipe: Any = option(
        None, "NAME", "glm-forest, boost-forest, oof-boost, nested-ridge or MODULE:NAME."
    )
    weights: str | None = option(None, "COLUMN", "How much each row counts.")
    cost_ratio: float | None = option(None, "X", "A missed positive costs X false alarms.")


@dataclass(frozen=True, kw_only=True)
class CheckOptions(RecipeOptions, FoldOptions):
    metric: str | None = option(None, "NAME", "What decides, such as accuracy, auc, brier or rmse.")
    margin: float | None = option(
        None, "X", "The smallest gain worth having, in the metric's units."
    )
    repeats: int | None = option(
        None, "N", "By default 3, or 1 above 10,000 rows.", limits=(1, 1000)
    )
    scheduler: str | None = option(None, "ADDRESS", "Run the folds on this Dask cluster.")

    def command_to_use(self, model: str, source: Any) -> str:
        """What fits that model as it was judged: a shell command where one can, or else Python."""
        shared = {spec.name: getattr(self, spec.name) for spec in fields(RecipeOptions)}
        options = FitOptions(**shared, model=model)
        if isinstance(source, str | os.PathLike) and isinstance(self.recipe, str | None):
            return options.command("predict", source, "NEW.csv") + " --out predicted.csv"
        return options.command("fit", source)


@dataclass(frozen=True, kw_only=True)
class FitOptions(RecipeOptions):
    model: str = option("stack", "NAME", "The stack, the blend, or one of the single models.")


@dataclass(frozen=True)
class PredictOptions(FitOptions):
    target: str = option("", "COLUMN", "The column to predict. None for a model that R saved.")
    _: KW_ONLY
    levels: Sequence[str] = option(
        (), "COLUMN=A,B", "Levels that a saved forest lacks. Repeatable."
    )
    id: str | None = option(None, "COLUMN", "The column that names the new rows.")
    new_sheet: str | None = option(None, "NAME", "--sheet, for NEW.")
    new_header_line: int | None = option(None, "N", "--header-line, for NEW.", limits=(1, 10**9))
    new_skip_line: Sequence[int] = option((), "N", "--skip-line, for NEW.", limits=(1, 10**9))

    def for_new_rows(self) -> ReadOptions:
        return self.style(**{name: getattr(self, f"new_{name}") for name in NEW_FILE_OPTIONS})


def _checked(spec: Field[Any], value: Any) -> Any:
    if spec.default != ():
        return _checked_item(spec, value)
    is_many = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(dict.fromkeys(_checked_item(spec, v) for v in (value if is_many else [value])))


def _checked_item(spec: Field[Any], value: Any) -> Any:
    def refuse(advice: str) -> InputError:
        return InputError(f"{flag(spec.name)} cannot be {value!r}. {advice}")

    if "limits" in spec.metadata:
        low, high = spec.metadata["limits"]
        if not isinstance(value, Integral) or not low <= int(value) <= high:
            raise refuse(f"Give a whole number from {low} to {high:,}.")
        return int(value)
    if "choices" in spec.metadata:
        choice = str(value).lower().replace("_", "-")
        if choice not in spec.metadata["choices"]:
            raise refuse(suggestion(choice, spec.metadata["choices"]))
        return choice
    if spec.name == "margin":
        if not isinstance(value, Real) or not 0 <= float(value) < float("inf"):
            raise refuse("Give a number of 0 or more.")
        return float(value)
    if spec.name == "cost_ratio":
        if not isinstance(value, Real) or not 1e-9 <= float(value) <= 1e9:
            raise refuse("Give a number above 0, such as 5.")
        return float(value)
    if spec.type in (Any, bool):
        return value
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise InputError(f"{spec.name} is a {type(value).__name__}; expected a name.")
    return str(value)


def refuse_margin_in_points(margin: float) -> None:
    if margin >= 1:
        raise InputError(
            f"--margin {margin:g} is the whole range of the score. For {margin:g} points, "
            f"give {margin / 100:g}."
        )
