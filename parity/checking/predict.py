"""`predict`: fit on one table, and give one row for each row of another."""

from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from parity.checking.evaluate import findings_of, fit_stack, predictions_of
from parity.checking.plan import STACK, Plan, make_plan
from parity.data.dataset import Dataset
from parity.data.findings import Findings, describe
from parity.data.new_rows import read_new_rows
from parity.errors import InputError
from parity.evaluation.facts import common_facts
from parity.evaluation.predictions import Predicted
from parity.options import PredictOptions
from parity.read.source import Source
from parity.read.table import tidy
from parity.results.check import PredictResult
from parity.runtime import user_code
from parity.runtime.parallel import Cores, job_count
from parity.runtime.terminal import say
from parity.wording import counted, suggestion
from python_impl.fitting import fit_clone, seeded
from python_impl.stack import Layer


def run_predict(
    train: Source, new: Source, options: PredictOptions
) -> tuple[PredictResult, pd.DataFrame]:
    data, plan = make_plan(train, options, options.id)
    if options.model not in (known := [STACK, *plan.singles]):
        raise InputError(
            f"{plan.recipe.name} has no model {options.model!r}. {suggestion(options.model, known)}"
        )
    data, features, ids = read_new_rows(new, data, options)
    data = data.plain() if plan.prepares else data
    if options.progress:
        say(f"Fitting {options.model} on {counted(len(data.y), 'row')} ...")
    plan.stack.set_params(n_jobs=job_count(options))  # the inner folds, not the members
    with (
        Cores(1, plan.recipe.releases_gil).as_joblibs(),
        threadpool_limits(1),
        user_code.explained(f"The recipe {plan.recipe.name}", plan.hint),
    ):
        made, findings = _fit_and_predict(plan, data, features, options)

    values = _labels(train, data).take(made.values.astype(int)) if data.classes else made.values
    columns = [ids, pd.Series(values, name=data.target)]
    if made.probabilities is not None:
        for label, shares in zip(data.classes, made.probabilities.T, strict=True):
            columns.append(pd.Series(shares, name=f"probability_{label}"))
    notes = [*data.notes, *describe(findings)]
    result = PredictResult(
        answer=f"Predicted {counted(len(ids), 'row')} with {options.model} ({plan.recipe.name}).",
        notes=notes,
        command=options.command("predict", train, new),
        recipe=plan.recipe.name,
        model=options.model,
        rows_predicted=len(ids),
        **common_facts(data, options, ["scikit-learn", "numba"], {}),
    )
    return result, pd.concat(columns, axis=1)


def _labels(train: Source, data: Dataset) -> Any:
    """The classes as a frame had them, so that a predicted 1 or True equals the user's."""
    if not isinstance(train, pd.DataFrame):
        return np.array(data.classes)
    column = next(column for name, column in train.items() if tidy(str(name)) == data.target)
    first_of_each = np.unique(data.y, return_index=True)[1]
    return column.array[data.features.index[first_of_each] - 1]


def _fit_and_predict(
    plan: Plan, data: Dataset, new: pd.DataFrame, options: PredictOptions
) -> tuple[Predicted, Findings]:
    if options.model == STACK:
        stack = fit_stack(plan, data, options.seed)
        layer, made = stack.layer_, predictions_of(stack.final_, stack.final_input(new))
    else:
        stack = seeded(plan.stack, options.seed)
        layer = Layer(
            None if stack.prepare is None else stack.prepare.fit(data.features, data.y), {}
        )
        estimator = dict(stack.members).get(options.model, stack.final)
        model = fit_clone(
            estimator, layer.prepared(data.features), data.y, np.arange(len(data.classes))
        )
        layer.models[options.model] = model
        made = predictions_of(model, layer.prepared(new))
    return made, findings_of(layer, new, len(data.y))
