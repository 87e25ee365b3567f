"""R's forest for numbers, as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from python_impl.arrays import Array, Floats, Integers
from python_impl.exact.forest.base import RForest, whole
from python_impl.exact.forest.growing import Grown, Settings
from python_impl.exact.forest.numbers.bagging import grow_for_numbers
from python_impl.exact.moments import r_mean, r_variance
from python_impl.inputs import all_or_nothing, checked_frame, checked_numbers


class RForestRegressor(RegressorMixin, RForest):  # type: ignore[misc]
    """`set.seed(random_state); randomForest(X, y, ntree = n_estimators, ...)` for a numeric `y`.

    The settings are R's. `random_state` may be an `RRandom`, which is then drawn on. `n_jobs` is
    for predicting.

    Fitted: `oob_prediction_` (NaN for a row never out of bag), `oob_times_`, `mse_` and `rsq_`
    (after each tree), `oob_score_`, `importance_`, `importance_sd_`, `node_purity_`,
    `feature_importances_` (the same, summing to 1) and `mtry_`.
    """

    _split_status = -3

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        mtry: int | None = None,
        nodesize: int = 5,
        maxnodes: int | None = None,
        replace: bool = True,
        sampsize: float | None = None,
        importance: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.mtry = mtry
        self.nodesize = nodesize
        self.maxnodes = maxnodes
        self.replace = replace
        self.sampsize = sampsize
        self.importance = importance
        self.random_state = random_state
        self.n_jobs = n_jobs

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`sample_weight` is R's `weights`."""
        frame = checked_frame(self, X, fitting=True)
        target = checked_numbers(frame, y)
        if self.sampsize is not None and np.ndim(self.sampsize):
            raise ValueError("For numbers, sampsize is one number: R has strata only for classes.")
        sizes = None if self.sampsize is None else np.array([whole(self.sampsize, "sampsize", 1)])

        def grow(stream: Array, x: Floats, levels: Integers, settings: Settings) -> Grown:
            return grow_for_numbers(stream, x, levels, target, settings)

        grown = self._grow(grow, frame, 0, max(frame.shape[1] // 3, 1), sample_weight, sizes)
        self.oob_prediction_, self.node_purity_ = grown.oob_predictions, grown.importance[:, -1]
        spread = r_variance(target - r_mean(target)) * (len(target) - 1) / len(target)
        with np.errstate(invalid="ignore", divide="ignore"):
            self.mse_, self.rsq_ = grown.curve, 1 - grown.curve / spread
        self.oob_score_ = self.rsq_[-1]
        return self

    def predict(self, X: Any) -> Floats:
        return np.asarray(self._totals(X) / len(self.trees_))

    def _importance_names(self) -> list[Any]:
        return ["%IncMSE", "IncNodePurity"]
