"""What fitted models show of themselves."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing as take_columns

from parity.checking.models import Blend, Model, Single, Stacked
from parity.data.coding import Indicators
from parity.data.findings import Finding, Findings, glm_findings
from parity.data.prepare import Preparation
from python_impl.exact.glm.base import Glm
from python_impl.numeric import AsNumbers

ORIGINAL_COLUMNS = "the original columns"


def findings_of(model: Model, test: pd.DataFrame, train_rows: int) -> Findings:
    if isinstance(model, Stacked):
        layer = model.stack.layer_
    else:
        layer = (
            next(iter(model.singles.values())).layer if isinstance(model, Blend) else model.layer
        )
    findings = Findings()
    owners = {"prepare": layer.preparation} | {
        n: fitted.estimator for n, fitted in layer.models.items()
    }
    for name, owner in owners.items():
        for step in _steps(owner):
            if isinstance(step, Preparation) and {*step.recodings_} <= {*test}:
                findings |= step.findings(test)
            if isinstance(step, ColumnTransformer):
                findings |= Findings(
                    (Finding.UNUSED, f"{name}: {column}") for column in _unused(step)
                )
            for glm in getattr(step, "glms_", [step] if isinstance(step, Glm) else []):
                is_wide = len(glm.coefficients_) > train_rows
                findings |= glm_findings(glm.aliased_, glm.separated_, is_wide)
    return findings


def importances(model: Single, test: pd.DataFrame) -> dict[str, float]:
    """Only where each of the model's inputs is known to be one of the table's columns."""
    *before, last = _steps(model.fitted.estimator)
    if not all(isinstance(step, AsNumbers | Indicators | Preparation) for step in before):
        return {}
    with np.errstate(invalid="ignore"):
        values = np.nan_to_num(getattr(last, "feature_importances_", []))
    names = list(getattr(model.layer.prepared(test[:1]), "columns", [])) if len(values) else []
    return dict(zip(names, values.tolist(), strict=True)) if len(values) == len(names) else {}


def leanings(model: Any) -> dict[str, float]:
    """Each member's share of the final model's importances, or of its scaled coefficients."""
    stack = model.stack
    outputs, (*before, final) = stack.training_outputs_, _steps(stack.final_.estimator)
    with np.errstate(invalid="ignore"):
        sizes = np.nan_to_num(getattr(final, "feature_importances_", []))
    if not len(sizes) and np.shape(getattr(final, "coef_", []))[-1] == outputs.shape[1]:
        spreads = 1 if before else np.nanstd(outputs, axis=0)  # a scaler has evened them out
        sizes = abs(np.atleast_2d(final.coef_)).mean(axis=0) * spreads
    if len(sizes) < outputs.shape[1] or not sizes.any() or outputs.shape[1] % len(stack.members):
        return {}
    at = 0 if stack.puts_outputs_first else len(sizes) - outputs.shape[1]
    shares = (
        sizes[at : at + outputs.shape[1]].reshape(len(stack.members), -1).sum(axis=1) / sizes.sum()
    )
    rest = {ORIGINAL_COLUMNS: float(1 - shares.sum())} if stack.passthrough else {}
    return dict(zip(dict(stack.members), shares.tolist(), strict=True)) | rest


def _steps(model: Any) -> Iterator[Any]:
    if isinstance(model, Pipeline):
        for _, step in model.steps:
            yield from _steps(step)
    elif hasattr(model, "regressor_") or hasattr(model, "best_estimator_"):
        yield from _steps(
            model.regressor_ if hasattr(model, "regressor_") else model.best_estimator_
        )
    else:
        yield model


def _unused(columns: ColumnTransformer) -> list[str]:
    if not hasattr(columns, "feature_names_in_"):
        return []
    row = pd.DataFrame([columns.feature_names_in_], columns=columns.feature_names_in_)
    used = {
        name
        for _, step, chosen in columns.transformers_
        if not (isinstance(step, str) and step == "drop")
        for name in np.ravel(take_columns(row, chosen, axis=1))
    }
    return [name for name in row if name not in used]
