"""`predict`: fit on one table, and give one row for each row of another."""

import numpy as np
import pandas as pd

from parity.checking.inspection import findings_of
from parity.checking.plan import make_plan
from parity.checking.shipping import ship
from parity.data.findings import describe
from parity.data.new_rows import read_new_rows
from parity.errors import InputError
from parity.evaluation.facts import common_facts
from parity.options import PredictOptions
from parity.read.source import Source
from parity.results.check import PredictResult
from parity.runtime import user_code
from parity.wording import counted


def run_predict(
    train: Source, new: Source, options: PredictOptions
) -> tuple[PredictResult, pd.DataFrame]:
    if options.levels:
        raise InputError("--levels is for a model that R saved, which takes no --target.")
    data, plan = make_plan(train, options, options.id)
    # Before the fit, which may be long.
    features, ids, notes = read_new_rows(new, data, options)
    shipped = ship(train, data, plan, options)
    with user_code.explained(f"The recipe {plan.recipe.name}", plan.hint):
        made = shipped.model_.predict(features)
    findings = findings_of(shipped.model_, features, len(data.y))
    labels = shipped.labels_ if isinstance(train, pd.DataFrame) else np.array(data.classes)
    result = PredictResult(
        answer=f"Predicted {counted(len(ids), 'row')} with {options.model} ({plan.recipe.name}).",
        notes=[*shipped.notes_, *notes, *describe(findings)],
        command=options.command("predict", train, new),
        recipe=plan.recipe.name,
        model=options.model,
        rows_predicted=len(ids),
        **common_facts(data, options, ["scikit-learn", "numba"], {}),
    )
    values = labels.take(made.values.astype(int)) if data.classes else made.values
    columns = [ids, pd.Series(values, name=data.target)]
    if made.probabilities is not None:
        names = [f"probability_{label}" for label in data.classes]
        shares = pd.DataFrame(made.probabilities, columns=names)
        columns.append(shares.iloc[:, ::-1] if plan.swaps_classes else shares)
    return result, pd.concat(columns, axis=1)
