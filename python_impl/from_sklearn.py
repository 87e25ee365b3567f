"""scikit-learn's stacking estimators as Stacks that give the same predictions."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import Pipeline

from python_impl.arrays import Array, Floats
from python_impl.fitting import Fitted
from python_impl.layers import Splits, TrainingRows
from python_impl.stack import Stack

_OUTPUTS: dict[str, Any] = {"predict": "label", "decision_function": "own-scale"}


class ScikitLearnStack(Stack):
    """Its members give raw margins if they have no probabilities, and their outputs come first."""

    puts_outputs_first = True

    def final_input(self, X: Any, outputs: Floats | None = None) -> Any:
        outputs = self.member_outputs(X) if outputs is None else outputs
        if not self.passthrough:
            return outputs
        X = self.layer_.prepared(X)
        return sparse.hstack([outputs, X], "csr") if sparse.issparse(X) else np.hstack([outputs, X])

    def _cross_fit(self, rows: TrainingRows, splits: Splits, prepare: Any) -> None:
        """A pipeline's earlier steps are fitted once, before the inner folds."""
        preparation, prepared = rows.prepared_by(prepare)
        super()._cross_fit(replace(rows, X=prepared), splits, None)
        self.layer_ = replace(self.layer_, preparation=preparation)

    def _output(self, model: Fitted, X: Any, predictions: Floats) -> Array:
        estimator = model.estimator
        has_only_margins = hasattr(estimator, "decision_function") and not hasattr(
            estimator, "predict_proba"
        )
        if self.output == "own-scale" or (self.output == "auto" and has_only_margins):
            return _margins(model, X)
        return super()._output(model, X, predictions)


def _margins(model: Fitted, X: Any) -> Array:
    """A class that the model's training rows lacked gets each row's least margin."""
    if len(model.classes_seen) == 1:  # a constant stands in for the model
        return model.probabilities(X)[:, int(model.class_count == 2) :] - 0.5
    margins = np.asarray(model.estimator.decision_function(X))
    if len(model.classes_seen) == model.class_count:
        return margins
    margins = margins if margins.ndim > 1 else np.outer(margins, [-1, 1])
    every = margins.min(axis=1, keepdims=True).repeat(model.class_count, axis=1)
    every[:, model.classes_seen] = margins
    return np.asarray(every)


def as_stack(given: Any) -> Any:
    """A StackingClassifier or StackingRegressor, alone or ending a Pipeline. Others stay."""
    last = given[-1] if isinstance(given, Pipeline) else given
    if not (hasattr(last, "estimators") and hasattr(last, "final_estimator")):
        return given
    method, cv = getattr(last, "stack_method", "auto"), 5 if last.cv is None else last.cv
    if cv == "prefit":
        raise ValueError("With cv='prefit' the members have seen the test rows. Give cv a number.")
    if isinstance(cv, int):
        cv = (StratifiedKFold if is_classifier(last) else KFold)(cv)
    final = last.final_estimator
    if final is None:
        final = LogisticRegression() if is_classifier(last) else RidgeCV()
    return ScikitLearnStack(
        [(name, member) for name, member in last.estimators if member != "drop"],
        final,
        output=_OUTPUTS.get(method, "auto"),
        passthrough=last.passthrough,
        prepare=given[:-1] if last is not given and len(given) > 1 else None,
        cv=cv,
    )
