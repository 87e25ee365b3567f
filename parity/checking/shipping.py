"""A model that `check` judged, as a scikit-learn estimator with its preparation inside.

Users pickle these, so their modules and attributes are a stored format.
"""

from dataclasses import fields
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from parity.checking.models import fit_models
from parity.checking.plan import BLEND, STACK, Plan, make_plan
from parity.data.dataset import Dataset
from parity.data.new_rows import RowReader
from parity.data.target import natural_labels
from parity.errors import InputError
from parity.evaluation.predictions import Predicted
from parity.options import FitOptions
from parity.read.source import Source
from parity.read.table import tidy
from parity.runtime import user_code
from parity.runtime.parallel import Cores, job_count
from parity.runtime.terminal import say
from parity.wording import counted, suggestion
from python_impl.arrays import Array, Floats
from python_impl.inputs import all_or_nothing


class Shipped(BaseEstimator):  # type: ignore[misc]
    """`options` are those of `parity.fit`. New rows are matched by column name, and may have gaps
    and new levels. Fitted: `feature_names_in_`, `notes_` and, for classes, `classes_`."""

    def __init__(self, model: str = STACK, options: dict[str, Any] | None = None) -> None:
        self.model = model
        self.options = options

    @all_or_nothing
    def fit(self, X: pd.DataFrame, y: Any, sample_weight: Any = None) -> Self:
        """Fit again, on other rows."""
        task = "classification" if isinstance(self, ClassifierMixin) else "regression"
        given: dict[str, Any] = (
            {"target": "target"} | (self.options or {}) | {"progress": False, "task": task}
        )
        table = pd.DataFrame(X).assign(**{str(given["target"]): pd.Series(y).array})
        if sample_weight is not None:
            table[given.setdefault("weights", "(weights)")] = np.asarray(sample_weight)
        options = FitOptions.given(**given, model=self.model)
        return self._fit_planned(table, *make_plan(table, options), options)

    def _fit_planned(self, source: Source, data: Dataset, plan: Plan, options: FitOptions) -> Self:
        if self.model not in (known := [STACK, BLEND, *plan.singles]):
            raise InputError(
                f"{plan.recipe.name} has no model {self.model!r}. {suggestion(self.model, known)}"
            )
        self.reader_ = RowReader.learn(data, options)
        self.feature_names_in_ = data.features.columns.to_numpy(object)
        self.n_features_in_ = data.features.shape[1]
        data = data.plain() if plan.prepares else data
        if options.progress:
            say(f"Fitting {self.model} on {counted(len(data.y), 'row')} ...")
        plan.stack.set_params(n_jobs=job_count(options))  # the inner folds, not the members
        with (
            Cores(1, plan.recipe.releases_gil).as_joblibs(),
            threadpool_limits(1),
            user_code.explained(f"The recipe {plan.recipe.name}", plan.hint),
        ):
            self.model_ = dict(fit_models(plan, data, options.seed, only=self.model))[self.model]
        self.notes_, self.labels_ = data.notes, _labels(source, data)
        if data.classes:
            self.classes_ = np.sort(np.asarray(self.labels_))
        return self

    def _predicted(self, X: Source) -> Predicted:
        check_is_fitted(self)
        return self.model_.predict(self.reader_.features(self.reader_.open(X)))


class ShippedClassifier(ClassifierMixin, Shipped):  # type: ignore[misc]
    def predict(self, X: Source) -> Array:
        places = self._predicted(X).values.astype(int)
        return np.asarray(self.labels_.take(places))

    def predict_proba(self, X: Source) -> Floats:
        shares = np.asarray(self._predicted(X).probabilities)
        return shares[:, np.argsort(np.asarray(self.labels_))]


class ShippedRegressor(RegressorMixin, Shipped):  # type: ignore[misc]
    def predict(self, X: Source) -> Floats:
        return self._predicted(X).values


def _labels(source: Source, data: Dataset) -> Any:
    """The classes as the user holds them, so that a predicted 1 or True equals theirs."""
    if isinstance(source, pd.DataFrame):
        column = next(column for name, column in source.items() if tidy(str(name)) == data.target)
        first_of_each = np.unique(data.y, return_index=True)[1][: len(data.classes)]
        return column.array[data.features.index[first_of_each] - 1]
    return natural_labels(data.classes)


def ship(source: Source, data: Dataset, plan: Plan, options: FitOptions) -> Shipped:
    given = {name: value for name, value in options.chosen().items() if name != "model"}
    own = {f.name: given[f.name] for f in fields(FitOptions) if f.name in given}
    if len(data.classes) == 2:  # so that a clone keeps it, on rows with other shares
        own["positive"] = data.classes[1]
    kind = ShippedClassifier if data.classes else ShippedRegressor
    return kind(options.model, own)._fit_planned(source, data, plan, options)
