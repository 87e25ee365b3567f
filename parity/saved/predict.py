"""`predict` with a model that R saved."""

from dataclasses import fields
from pathlib import Path

import pandas as pd

from parity.data.new_rows import as_new_flags, row_ids
from parity.errors import InputError
from parity.evaluation.facts import versions_of
from parity.options import PredictOptions, ReadOptions, flag
from parity.read.source import R_SUFFIXES, Source
from parity.results.common import Result
from parity.runtime.parallel import job_count
from parity.saved.estimators import SavedClassifier
from parity.saved.reading import read_model
from parity.wording import counted

_IN_USE = {"id", "levels", "model", "new_sheet", "new_header_line", "new_skip_line"}


def run_saved(path: Source, new: Source, options: PredictOptions) -> tuple[Result, pd.DataFrame]:
    if isinstance(path, pd.DataFrame) or Path(path).suffix.lower() not in R_SUFFIXES:
        raise InputError(
            "Give --target, the column to predict. Only a model that R saved needs none."
        )
    reading = {spec.name for spec in fields(ReadOptions)}
    usual = PredictOptions().chosen()
    for name, value in options.chosen().items():
        if name not in _IN_USE | reading and value != usual.get(name):
            raise InputError(f"{flag(name)} is for fitting, and a saved model is not fitted again.")
    pairs = (text.partition("=") for text in options.levels)
    levels = {column: [level.strip() for level in listed.split(",")] for column, _, listed in pairs}
    chosen = options.sheet if options.model == usual["model"] else options.model
    model = read_model(Path(path).expanduser(), chosen, levels, options.encoding).set_params(
        n_jobs=job_count(options)
    )
    with as_new_flags():
        reader = model.open(new, options.for_new_rows())
    target = model.parts.target
    if isinstance(model, SavedClassifier):
        labels, shares = model.predict_both(reader)
        names = [f"probability_{label}" for label in model.classes_]
        made = pd.concat(
            [pd.Series(labels, name=target), pd.DataFrame(shares, columns=names)], axis=1
        )
    else:
        made = pd.DataFrame({target: model.predict(reader)})
    notes = [f"{reader.table.name}: {note}" for note in reader.notes]
    if lacking := int(made.iloc[:, 0].isna().sum()):
        notes.append(f"No prediction for {counted(lacking, 'row')} with a gap, as in R.")
    result = Result(
        kind="predict",
        answer=f"Predicted {counted(len(made), 'row')} with the {model.parts.title}.",
        notes=notes,
        command=options.command("predict", path, new),
        versions=versions_of(["numba"], {}),
    )
    return result, pd.concat([row_ids(reader.table, options.id, [], target), made], axis=1)
