"""Stacking: the members' outputs train a final model."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import check_random_state, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    _check_sample_weight,
    check_array,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from python_impl.arrays import Array, Floats
from python_impl.encoding import levels_of
from python_impl.fitting import Fitted, seeded
from python_impl.inputs import all_or_nothing
from python_impl.layers import Layer, Splits, TrainingRows, cross_fit
from python_impl.splits import inner_splits

_CHOICES = {
    "train_on": ("out-of-fold", "in-sample"),
    "new_rows": ("refit", "fold-mean"),
    "output": ("auto", "label", "own-scale"),
}


class Stack(BaseEstimator):  # type: ignore[misc]
    """A classifier or a regressor, as `final` is.

    members      (name, estimator) pairs.
    final        learns from the members' outputs.
    train_on     whether those outputs are "out-of-fold" or "in-sample".
    new_rows     "refit" the members on all rows, or take the "fold-mean" of their fold models.
    output       "auto" is probabilities for classes and the target's scale for numbers. Others:
                 the "label", or a `TransformedTargetRegressor`'s "own-scale".
    passthrough  keep the original columns, with the outputs after them.
    prepare      a transformer, fitted on each training set and shared by the members.
    cv           the inner folds: a number (None is 5), a splitter or a list of splits. Where these
                 would part one of the `groups` or train on later `times`, they give only the count.
    random_state shuffles the inner folds, and seeds every model that has no seed of its own.

    Fitted: `held_out_` has each member's out-of-fold predictions, unless it is in-sample.
    """

    puts_outputs_first = False
    layer_: Layer
    held_out_: dict[str, Floats]

    def __init__(
        self,
        members: list[tuple[str, Any]],
        final: Any,
        *,
        train_on: Literal["out-of-fold", "in-sample"] = "out-of-fold",
        new_rows: Literal["refit", "fold-mean"] = "refit",
        output: Literal["auto", "label", "own-scale"] = "auto",
        passthrough: bool = False,
        prepare: Any = None,
        cv: Any = 5,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.members = members
        self.final = final
        self.train_on = train_on
        self.new_rows = new_rows
        self.output = output
        self.passthrough = passthrough
        self.prepare = prepare
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(
        self, X: Any, y: Any, groups: Any = None, times: Any = None, sample_weight: Any = None
    ) -> Self:
        """The inner folds keep each of the `groups` whole, or train only on earlier `times`."""
        self.check_settings()
        X, y = indexable(self._checked(X, fitting=True), self._target(y))
        weights = (
            None if sample_weight is None else _check_sample_weight(sample_weight, y, dtype=float)
        )
        rows = TrainingRows(X, y, self.labels_, weights)
        self.seed_ = self.random_state
        if not (self.seed_ is None or isinstance(self.seed_, Integral)):
            self.seed_ = check_random_state(self.seed_).randint(2**31 - 1)
        prepare = self._seeded(self.prepare)
        if self.train_on == "in-sample":
            self.layer_, self.held_out_ = self._fit_layer(prepare, rows), {}
            self.training_outputs_ = self._read(self.layer_, X)[0]
        else:
            random, classes = check_random_state(self.seed_), y if self.class_count_ else None
            splits = inner_splits(self.cv, X, y, classes, groups, times, random)
            self._cross_fit(rows, splits, prepare)
        tested = np.flatnonzero(~np.isnan(self.training_outputs_).all(axis=1))
        stacked = replace(rows, X=self.final_input(X, self.training_outputs_)).take(tested)
        self.final_ = stacked.fit(self._seeded(self.final), stacked.X)
        return self

    def member_outputs(self, X: Any) -> Floats:
        """For new rows: a column per member, or with three or more classes per member and class."""
        X = self._checked(X, fitting=False)
        layers = [self.layer_] if self.new_rows == "refit" else self.fold_layers_
        return np.asarray(np.mean([self._read(layer, X)[0] for layer in layers], axis=0))

    def final_input(self, X: Any, outputs: Floats | None = None) -> Any:
        """The table that the final model sees, given the members' `outputs` for these rows."""
        outputs = self.member_outputs(X) if outputs is None else outputs
        if not self.passthrough:
            return outputs
        X = self.layer_.prepared(X)
        if not isinstance(X, pd.DataFrame):
            return np.column_stack([np.asarray(X), outputs])
        stem = "stacking"
        while any(str(name).startswith(stem) for name in X.columns):
            stem = f"_{stem}"
        names = [stem, *(f"{stem}{i + 1}" for i in range(1, outputs.shape[1]))]
        return pd.concat([X.rename(columns=str), pd.DataFrame(outputs, X.index, names)], axis=1)

    def predict(self, X: Any) -> Array:
        table = self.final_input(X)
        predicted = self.final_.predict(table)
        return self.classes_[predicted] if self.class_count_ else predicted

    @available_if(lambda stack: is_classifier(stack.final))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        table = self.final_input(X)
        return self.final_.probabilities(table)

    def score(self, X: Any, y: Any) -> float:
        """Accuracy or R², as for any scikit-learn estimator."""
        return float((accuracy_score if is_classifier(self) else r2_score)(y, self.predict(X)))

    def check_settings(self) -> None:
        for setting, choices in _CHOICES.items():
            if getattr(self, setting) not in choices:
                raise ValueError(f"{setting} is {getattr(self, setting)!r}; choose from {choices}.")
        if self.train_on == "in-sample" and self.new_rows == "fold-mean":
            raise ValueError("new_rows='fold-mean' needs train_on='out-of-fold'.")
        if not self.members or len(dict(self.members)) < len(self.members):
            raise ValueError("members must be (name, estimator) pairs with different names.")
        for name, member in self.members:
            if not hasattr(member, "fit"):
                raise ValueError(f"The member {name!r} is {member!r}; expected an estimator.")
            if is_classifier(member) != is_classifier(self.final):
                raise ValueError(f"{name!r} and the final model must both be classifiers or not.")

    def _cross_fit(self, rows: TrainingRows, splits: Splits, prepare: Any) -> None:
        refit = self.new_rows == "refit"
        whole = [(np.arange(len(rows.y)), np.empty(0, int))] if refit else []
        tables, layers = cross_fit(
            rows,
            [*splits, *whole],
            partial(self._fit_layer, prepare),
            self._read,
            self.n_jobs,
            keep_layers=not refit,
        )
        self.layer_ = layers.pop() if refit else rows.fit_layer([], prepare)
        self.fold_layers_, self.training_outputs_ = layers, tables[0]
        self.held_out_ = dict(zip(dict(self.members), tables[1:], strict=True))

    def _fit_layer(self, prepare: Any, rows: TrainingRows) -> Layer:
        members = [(name, self._seeded(member)) for name, member in self.members]
        return rows.fit_layer(members, prepare)

    def _read(self, layer: Layer, X: Any) -> list[Floats]:
        """The outputs for the final model, and then each member's predictions."""
        X = layer.prepared(X)
        made = [model.stacking_output(X) for model in layer.models.values()]
        outputs = map(self._output, layer.models.values(), [X] * len(made), made)
        return [np.column_stack([*outputs]), *made]

    def _output(self, model: Fitted, X: Any, predictions: Floats) -> Array:
        if self.output == "own-scale":
            return np.asarray(getattr(model.estimator, "regressor_", model.estimator).predict(X))
        if not self.class_count_:
            return predictions
        if self.output == "label":
            return model.predict(X).astype(float)
        return predictions[:, self.level_order_[self.class_count_ == 2 :]]

    def _seeded(self, estimator: Any) -> Any:
        return (
            estimator if self.seed_ is None or estimator is None else seeded(estimator, self.seed_)
        )

    def _checked(self, X: Any, fitting: bool) -> Any:
        if not fitting:
            check_is_fitted(self, "layer_")
        as_given = isinstance(X, pd.DataFrame)
        return validate_data(
            self, X, reset=fitting, skip_check_array=as_given, dtype=None, ensure_all_finite=False
        )

    def _target(self, given: Any) -> Array:
        y = check_array(column_or_1d(given, warn=True), ensure_2d=False, dtype=None, input_name="y")
        self.class_count_, self.labels_ = 0, np.empty(0)
        if is_classifier(self.final):
            check_classification_targets(y)
            self.classes_, y = np.unique(y, return_inverse=True)
            self.class_count_, self.labels_ = len(self.classes_), self.classes_
            if getattr(given, "dtype", None) == "category":
                self.labels_ = pd.Categorical(self.classes_, dtype=given.dtype)
            levels = levels_of(pd.Series(self.labels_), only_present=True)
            self.level_order_ = np.searchsorted(self.classes_, levels)
        return np.asarray(y)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "classes_" in state:  # format 1 kept the outputs in the order of `classes_`
            state = {"level_order_": np.arange(len(state["classes_"]))} | state
        super().__setstate__(state)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, also each member by its name, and its settings as `name__setting`."""
        settings: dict[str, Any] = super().get_params(deep=deep)
        if deep:
            with suppress(TypeError, ValueError):  # malformed members are for `fit` to refuse
                for name, member in self.members:
                    settings.setdefault(name, member)
                    settings |= {f"{name}__{k}": v for k, v in member.get_params().items()}
        return settings

    def set_params(self, **settings: Any) -> Self:
        self.members = settings.pop("members", self.members)
        if replaced := settings.keys() - super().get_params(deep=False).keys():
            self.members = [(n, settings.pop(n) if n in replaced else m) for n, m in self.members]
        super().set_params(**settings)
        return self

    def __sklearn_tags__(self) -> Any:
        tags, final = super().__sklearn_tags__(), get_tags(self.final)
        tags.estimator_type, tags.target_tags.required = final.estimator_type, True
        tags.classifier_tags, tags.regressor_tags = final.classifier_tags, final.regressor_tags
        return tags
