"""A saved model as a fitted estimator. Users may pickle these, so they are a stored format."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from parity.data.new_rows import RowReader
from parity.errors import InputError
from parity.options import ReadOptions
from parity.read.columns import ColumnReader, Spellings
from parity.saved.caret import Caret
from parity.saved.forest import Forest
from parity.saved.linear import Linear
from parity.saved.rows import columns_needed, read_columns
from parity.saved.variables import Variable
from python_impl.arrays import Array, Floats


@dataclass(frozen=True, repr=False)
class Parts:
    title: str
    target: str
    classes: list[str]  # empty for numbers
    caret: Caret | None
    model: Forest | Linear

    @property
    def variables(self) -> list[Variable]:
        return self.caret.variables if self.caret and self.caret.design else self.model.variables

    def __repr__(self) -> str:
        return self.title


class SavedModel(BaseEstimator):  # type: ignore[misc]
    """Takes a frame or a file, matched by column name, or an array in `feature_names_in_`'s order.
    A row with a gap gets NaN, or the label None. `n_jobs` is for a forest."""

    def __init__(self, parts: Parts, n_jobs: int | None = None) -> None:
        self.parts = parts
        self.n_jobs = n_jobs

    @property
    def feature_names_in_(self) -> Array:
        return np.array(columns_needed(self.parts.variables), dtype=object)

    @property
    def coefficients_(self) -> dict[str, float]:
        if not isinstance(self.parts.model, Linear):
            raise AttributeError("A forest has no coefficients.")
        return self.parts.model.coefficients

    def fit(self, X: Any, y: Any = None) -> NoReturn:
        raise InputError("A saved model cannot be fitted again. Use RGlm, or one of our forests.")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def open(self, X: Any, options: ReadOptions) -> ColumnReader:
        names = list(self.feature_names_in_)
        if isinstance(X, np.ndarray) and X.shape[1:] == (len(names),):
            X = pd.DataFrame(X, columns=names)
        return RowReader(
            dict.fromkeys(names or [""], pd.Series()), names, Spellings(), options
        ).open(X)

    def output(self, X: Any) -> Floats:
        """Values, or by class a forest's votes or a glm's probabilities."""
        reader = X if isinstance(X, ColumnReader) else self.open(X, ReadOptions())
        caret, model = self.parts.caret, self.parts.model
        dated = model.design.memory.in_seconds if isinstance(model, Linear) and not caret else {}
        table = read_columns(reader, self.parts.variables, dated).reindex(
            range(len(reader.table.cells))
        )
        try:
            table = caret.prepared(table) if caret else table
            if isinstance(model, Forest):
                return model.output(table, effective_n_jobs(self.n_jobs or 1))
            means = model.output(table)
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"The model cannot take {reader.table.name}: {error}") from error
        return np.column_stack([1 - means, means]) if self.parts.classes else means


class SavedRegressor(RegressorMixin, SavedModel):  # type: ignore[misc]
    def predict(self, X: Any) -> Floats:
        """For a glm, on the response's scale."""
        return self.output(X)


class SavedClassifier(ClassifierMixin, SavedModel):  # type: ignore[misc]
    @property
    def classes_(self) -> Array:
        """In R's order."""
        return np.array(self.parts.classes, dtype=object)

    @available_if(lambda saved: isinstance(saved.parts.model, Forest))  # type: ignore[untyped-decorator]
    def votes(self, X: Any) -> Floats:
        return self.output(X)

    def predict(self, X: Any) -> Array:
        return self.predict_both(X)[0]

    def predict_proba(self, X: Any) -> Floats:
        return self.predict_both(X)[1]

    @np.errstate(invalid="ignore")
    def predict_both(self, X: Any) -> tuple[Array, Floats]:
        """A tie goes to the last tied class, as in a fresh R process."""
        output, model = self.output(X), self.parts.model
        scores = (
            output / len(model.trees) / np.asarray(model.cutoff)
            if isinstance(model, Forest)
            else output
        )
        places = scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1)
        labels = np.append(self.classes_, [None])[np.where(np.isnan(scores[:, 0]), -1, places)]
        return labels, output / output.sum(axis=1, keepdims=True)
