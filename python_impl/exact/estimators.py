"""R's forest and glm as scikit-learn estimators."""

from itertools import islice
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import Encoding
from python_impl.exact.forest import grow_forest, node_table
from python_impl.exact.glm import fit_glm
from python_impl.exact.stream import MAX_SEED, set_seed
from python_impl.inputs import all_or_nothing, checked_classes, checked_frame
from python_impl.logistic import BinomialGlm
from python_impl.logit import Glm


class RGlmClassifier(BinomialGlm):
    """R's `glm(y ~ ., family = binomial)`, for numbers, categoricals and text.

    Fitted: `coefficients_` (by name, NaN if aliased), `aliased_`, `deviance_`, `n_iter_`,
    `converged_` and `separated_`. The coefficients model `levels_[1]`, R's second class.
    """

    def _solve(self, design: Floats, y: Integers) -> Glm:
        return fit_glm(design, y)


class RForestClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`set.seed(random_state); randomForest(X, y, ntree = n_estimators, mtry, nodesize)`.

    `X` may hold numbers, categoricals (ordered or not) and text. `mtry` defaults to ⌊√p⌋.

    Fitted: `gini_importance_` (R's MeanDecreaseGini), `feature_importances_` (the same, summing
    to 1), `oob_votes_`, `oob_prediction_` (None for a row never out of bag), `oob_score_`, `mtry_`.
    Columns of votes and probabilities follow `classes_`; `levels_` is R's order of the classes.
    """

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        mtry: int | None = None,
        nodesize: int = 1,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.mtry = mtry
        self.nodesize = nodesize
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        frame = checked_frame(self, X, fitting=True)
        self.levels_, codes = checked_classes(frame, y)
        self.classes_ = np.sort(self.levels_)
        trees = check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        nodesize = check_scalar(self.nodesize, "nodesize", Integral, min_val=1)
        if self.mtry is not None:
            check_scalar(self.mtry, "mtry", Integral, min_val=1, max_val=frame.shape[1])
        self.encoding_ = Encoding.learn(frame, only_present=False)
        self.forest_ = forest = grow_forest(
            set_seed(self._seed()), frame, self.encoding_, codes, trees, self.mtry, nodesize
        )
        was_out = forest.oob_classes >= 0
        self.mtry_, self.n_values_ = forest.mtry, forest.value_counts
        self.gini_importance_ = forest.gini_importance
        self.feature_importances_ = forest.gini_importance / (forest.gini_importance.sum() or 1)
        self.oob_votes_ = forest.oob_votes[:, np.argsort(self.levels_)]
        self.oob_prediction_ = np.append(self.levels_.astype(object), [None])[forest.oob_classes]
        self.oob_score_ = (forest.oob_classes == codes).sum() / max(was_out.sum(), 1)
        return self

    def votes(self, X: Any) -> Integers:
        """How many trees vote for each class."""
        return self._predict(X)[0][:, np.argsort(self.levels_)]

    def predict_proba(self, X: Any) -> Floats:
        votes = self.votes(X)
        shares: Floats = votes / votes.sum(axis=1, keepdims=True).clip(1)
        return shares

    def predict(self, X: Any) -> Array:
        """As in R, tied votes are settled by draws, which depend on the rows before."""
        picked = self._predict(X)[1]
        return self.levels_[picked]

    def get_tree(self, index: int) -> pd.DataFrame:
        """R's `getTree(forest, index + 1)`: nodes, features and classes count from 1."""
        check_is_fitted(self)
        check_scalar(index, "index", Integral, min_val=0, max_val=self.n_estimators - 1)
        left, feature, point, class_ = node_table(next(islice(self.forest_.trees(), index, None))).T
        table = pd.DataFrame(
            {
                "left daughter": left,
                "right daughter": left + (left > 0),
                "split var": feature,
                "split point": point,
                "status": np.where(left > 0, 1, -1),
                "prediction": class_,
            },
            index=range(1, len(left) + 1),
        )
        return table.astype({name: int for name in table if name != "split point"})

    def _predict(self, X: Any) -> tuple[Integers, Integers]:
        frame = checked_frame(self, X, fitting=False)
        return self.forest_.predict(frame)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(MAX_SEED))
