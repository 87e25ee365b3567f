"""Run R once for all that any port could call for, and answer from that later."""

import hashlib
import os
from contextlib import suppress
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from parity.comparison.noise import extra_seeds, other_seed
from parity.comparison.r_engine import REngine
from parity.comparison.r_side import DEFAULT_TREES, Reply, RSide, output_of, table_for_r
from parity.comparison.recording_file import Recording, Script, Table, write_recording
from parity.comparison.setting import Setting, with_rows_reversed
from parity.comparison.trees import Trees
from parity.data.dataset import Dataset
from parity.data.folds import Folds
from parity.errors import InputError
from parity.evaluation.facts import now, source_file
from parity.evaluation.loop import Fold, FoldLoop, Outcome
from parity.options import CompareOptions, FoldOptions, flag
from parity.read.source import Source
from parity.runtime.parallel import Cores, job_count
from r_reference.values import Frame, to_frame

_SHAPING = [
    s.name
    for s in fields(FoldOptions)
    if s.name not in ("jobs", "out", "progress", "folds_file", "named")
]


def record(source: Source, options: CompareOptions, r: REngine, setting: Setting) -> Recording:
    assert options.record
    path, replies = Path(options.record), dict[str, Reply]()
    tables = {setting.prepares: _record_table(setting, options, r, replies)}
    if not (options.r_script or options.prepare):
        # Whether a later run prepares the table hangs on its port. R may not take it unprepared.
        with suppress(InputError):
            other = Setting.read(source, options, not setting.prepares)
            tables[other.prepares] = _record_table(other, options, r, replies)
    script = None
    if options.r_script:
        digest = source_file("", options.r_script).sha256 or ""
        script = Script(os.path.relpath(options.r_script, path.parent), digest, r.defined)
    settled = {"trees": r.trees} | (
        {"folds": len(setting.folds(options))} if options.folds_file else {}
    )
    recording = Recording(
        date=now()[:10],
        versions=r.versions,
        options={name: getattr(options, name) for name in _SHAPING} | settled,
        folds_file=os.path.relpath(options.folds_file, path.parent) if options.folds_file else None,
        script=script,
        notes=r.notes(),
        prepared=tables.get(True),
        as_it_is=tables.get(False),
        replies=replies,
    )
    return write_recording(recording, path)


def _record_table(
    setting: Setting, options: CompareOptions, r: REngine, replies: dict[str, Reply]
) -> Table:
    folds = setting.folds(options)
    loop = FoldLoop(
        setting.data, folds, Cores(job_count(options), use_threads=True), options.progress
    )
    loop.run(
        partial(_record_fold, setting, r, extra_seeds(len(folds)), replies),
        f"Recording {len(folds)} folds in R",
    )
    return Table(_digest_of(setting.data), vars(folds), _column_digests(setting.data))


def _record_fold(
    setting: Setting, r: REngine, seeds: int, replies: dict[str, Reply], given: Fold
) -> Outcome[None]:
    def keep(fold: Fold, arm: str, dropping: tuple[str, ...] = ()) -> Reply:
        if (key := _key(fold, arm)) not in replies:
            reply = r.replies(fold, (arm,), setting.hint)[arm]
            if "trees" in reply:
                trees = (
                    None if "trees" in dropping else Trees(**reply["trees"]).abridged()._asdict()
                )
                reply |= {
                    "trees": trees,
                    "stages": None if "stages" in dropping else reply["stages"],
                }
            replies[key] = reply
        return replies[key]

    fold, _ = setting.as_both_get_it(given)
    for arm in r.arms:
        output = output_of(keep(fold, arm), len(fold.train.y))
        for extra in range(seeds if output.draws else 0):
            keep(replace(fold, seed=other_seed(fold.seed, extra)), arm, ("trees", "stages"))
        if output.is_shaky:
            keep(with_rows_reversed(fold), arm, ("trees",))
    return Outcome({}, None)


class RecordedR(RSide):
    """Refuses, as it is made, a script or an option that is not the recorded one."""

    def __init__(
        self, recording: Recording, path: Path, source: Source, given: CompareOptions
    ) -> None:
        self.recording, self.path = recording, path
        self.versions, script = recording.versions, recording.script
        self.defined = script.defined if script else []
        stored: dict[str, Any] = {
            n: tuple(v) if isinstance(v, list) else v
            for n, v in recording.options.items()
            if n in _SHAPING
        }
        self.options = replace(given, **{n: v for n, v in stored.items() if n not in given.named})
        self.trees = self.options.trees or DEFAULT_TREES
        self.script = given.r_script or self._beside(script.path if script else None)
        folds_file = given.folds_file or self._beside(recording.folds_file)
        again = replace(
            self.options,
            reference=None,
            record=str(path),
            r_script=self.script,
            folds_file=folds_file,
        )
        self.advice = f"To record again, where there is R:\n  {again.command('compare', source)}"
        self.unchecked = [
            f"{file} is not there, so it could not be held against the recording."
            for file in (self.script, folds_file)
            if file and not Path(file).is_file()
        ]
        if folds_file and Path(folds_file).is_file():
            self.options = replace(self.options, folds_file=folds_file)
        for name, value in stored.items():
            if (own := getattr(self.options, name)) != value:
                raise self.refusal(
                    f"it has {_typed(name, value)}, and this run {_typed(name, own)}"
                )
        if given.r_script and not Path(given.r_script).is_file():
            raise InputError(f"--r-script {given.r_script} is not a file.")
        if self.script and Path(self.script).is_file():
            if script is None:
                raise self.refusal("it was made with no --r-script")
            if source_file("", self.script).sha256 != script.sha256:
                raise self.refusal(
                    f"the script {self.script} has changed, if only in its line endings"
                )

    def _beside(self, file: str | None) -> str | None:
        return os.path.normpath(self.path.parent / file) if file else None

    def refusal(self, reason: str) -> InputError:
        return InputError(f"The recording {self.path} does not fit: {reason}. {self.advice}")

    def folds(self, setting: Setting) -> Folds:
        table = self.recording.prepared if setting.prepares else self.recording.as_it_is
        if table is None:
            way = (
                "prepared"
                if setting.prepares
                else "as it is, which is how your own port gets it unless you record with --prepare"
            )
            raise self.refusal(f"R could not take the table {way}")
        if table.digest != _digest_of(setting.data):
            raise self.refusal(f"the data has changed{_change(table, setting.data)}")
        folds = Folds(**table.folds)
        if self.options.folds_file:
            given = setting.folds(self.options)
            if not (
                np.array_equal(given.fold_of, folds.fold_of)
                and np.array_equal(given.seeds, folds.seeds)
            ):
                raise self.refusal(f"its folds are not those of {self.options.folds_file}")
        return folds

    def replies(self, fold: Fold, arms: tuple[str, ...], hint: str) -> dict[str, Reply]:
        try:
            return {arm: self.recording.replies[_key(fold, arm)] for arm in arms}
        except KeyError:
            raise self.refusal(f"R was given other rows in {fold.name}") from None

    def notes(self) -> list[str]:
        return [*self.recording.notes, *self.unchecked]


def _typed(name: str, value: Any) -> str:
    if value is None or value is False or value == ():
        return f"no {flag(name)}"
    items = () if value is True else value if isinstance(value, tuple) else (value,)
    return " ".join([flag(name), *map(str, items)])


def _change(recorded: Table, data: Dataset) -> str:
    present = _column_digests(data)
    for name, (r_class, digest) in recorded.columns.items():
        if name not in present:
            return f": it lacks {name!r}"
        if present[name][0] != r_class:
            return f": R got {name!r} as {r_class}, and would now get {present[name][0]}"
        if present[name][1] != digest:
            return f": {name!r} has other values, rows or levels, or another order of them"
    return ""


def _column_digests(data: Dataset) -> dict[str, tuple[str, str]]:
    table = to_frame(data.labelled())
    return {
        n: (c.r_class, _digest(table._replace(columns={n: c}))[:8])
        for n, c in table.columns.items()
    }


def _key(fold: Fold, arm: str) -> str:
    """Integers count as numbers here, so that a table which needs no preparing is run once."""
    table = table_for_r(fold)
    columns = {
        n: c._replace(r_class=c.r_class.replace("integer", "numeric"))
        for n, c in table.columns.items()
    }
    return _digest(table._replace(columns=columns), len(fold.train.y), fold.seed, arm)[:32]


def _digest_of(data: Dataset) -> str:
    cuts = [None if own is None else own.tolist() for own in (data.groups, data.times)]
    return _digest(to_frame(data.labelled()), *cuts)


def _digest(table: Frame, *more: Any) -> str:
    digest = hashlib.sha256(repr(more).encode())
    for name, (values, r_class, labels) in [
        *table.columns.items(),
        ("", (table.row_names, "", ())),
    ]:
        digest.update(ascii((name, r_class, labels)).encode())
        digest.update(np.where(np.isnan(values), np.nan, values).astype("<f8").tobytes())
    return digest.hexdigest()
