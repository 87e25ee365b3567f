"""What the two forest estimators share."""

import warnings
from collections.abc import Callable, Mapping
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import MAX_LEVELS, Encoding
from python_impl.exact.forest.growing import Grown, Settings
from python_impl.exact.forest.sampling import plan_sampling
from python_impl.exact.forest.trees import Trees, node_table
from python_impl.exact.random import RRandom
from python_impl.exact.stream import MAX_SEED, set_seed
from python_impl.inputs import checked_frame

Grower = Callable[[Array, Floats, Integers, Settings], Grown]


class RForest(BaseEstimator):  # type: ignore[misc]
    _split_status: int  # in `getTree`

    def importance_table(self, scale: bool = True) -> pd.DataFrame:
        """R's `importance(forest, scale = scale)`. Scaling divides by the standard errors."""
        check_is_fitted(self)
        values, errors = self.importance_.copy(), self.importance_sd_
        if scale:
            values[:, :-1] /= np.where(errors < np.finfo(float).eps, 1, errors)
        names = self._importance_names()[-values.shape[1] :]
        return pd.DataFrame(values, self.encoding_.names, names)

    def get_tree(self, index: int) -> pd.DataFrame:
        """R's `getTree(forest, index + 1)`: nodes, features and classes count from 1."""
        check_is_fitted(self)
        check_scalar(index, "index", Integral, min_val=0, max_val=len(self.trees_) - 1)
        left, feature, point, prediction = node_table(next(islice(self.trees_, index, None))).T
        columns = {
            "left daughter": left.astype(int),
            "right daughter": (left + (left > 0)).astype(int),
            "split var": feature.astype(int),
            "split point": point,
            "status": np.where(left > 0, self._split_status, -1),
            "prediction": prediction.astype(int) if self.trees_.classes else prediction,
        }
        return pd.DataFrame(columns, range(1, len(left) + 1))

    def _importance_names(self) -> list[Any]:
        raise NotImplementedError

    def _grow(
        self,
        grow: Grower,
        frame: pd.DataFrame,
        classes: int,
        default_mtry: int,
        sample_weight: Any,
        sizes: Integers | None,
        strata: Integers | None = None,
    ) -> Grown:
        rows, features = frame.shape
        self.encoding_ = Encoding.learn(frame, only_present=False, text_is_ordered=True)
        levels = self.encoding_.level_counts()
        if levels.max() > MAX_LEVELS:
            raise ValueError(
                f"Column {self.encoding_.names[levels.argmax()]!r} has {levels.max()} levels, and "
                f"R's forest takes at most {MAX_LEVELS}. Pool the rare ones."
            )
        weights = sample_weight
        if weights is not None:
            weights = _check_sample_weight(weights, frame, dtype=float, ensure_non_negative=True)
        self.mtry_ = default_mtry if self.mtry is None else _rounded_mtry(self.mtry, features)
        settings = Settings(
            trees=whole(self.n_estimators, "n_estimators", 1),
            mtry=self.mtry_,
            nodesize=whole(self.nodesize, "nodesize", 1),
            maxnodes=None if self.maxnodes is None else whole(self.maxnodes, "maxnodes", 2),
            importance=bool(check_scalar(self.importance, "importance", (bool, np.bool_))),
            sampling=plan_sampling(
                rows,
                sizes,
                strata,
                check_scalar(self.replace, "replace", (bool, np.bool_)),
                weights,
            ),
        )
        is_shared = isinstance(self.random_state, RRandom)
        self.stream_ = self.random_state.stream.copy() if is_shared else set_seed(self._seed())
        # Importance shuffles `x` in place.
        x = np.array(self.encoding_.matrix(frame).T, np.float64, order="C")
        grown = grow(self.stream_, x, levels, settings)
        if is_shared:
            self.random_state.move_to(self.stream_.copy())
        self.trees_ = Trees(grown.batches, levels, classes)
        self.importance_, self.importance_sd_ = grown.importance, grown.importance_sd
        self.feature_importances_ = grown.importance[:, -1] / (grown.importance[:, -1].sum() or 1)
        self.n_values_, self.oob_times_ = grown.value_counts, grown.oob_times
        return grown

    def _totals(self, X: Any, rows_apart: bool = False) -> Array:
        check_is_fitted(self)
        if isinstance(X, np.ndarray) and not self.encoding_.levels:  # a frame would cost more
            x = validate_data(self, X, reset=False, dtype=float)
        else:
            x = self.encoding_.matrix(checked_frame(self, X, fitting=False))
        return self.trees_.totals(x, effective_n_jobs(self.n_jobs or 1), rows_apart)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(MAX_SEED))


def whole(value: Any, name: str, least: int) -> int:
    """Rounded down, as R does."""
    return int(check_scalar(value, name, Real, min_val=least))


def _rounded_mtry(mtry: float, features: int) -> int:
    if check_scalar(mtry, "mtry", Real, min_val=0.5) > features:
        warnings.warn(f"mtry is {mtry}; as in R, it is lowered to {features}.", stacklevel=5)
    return max(1, min(features, round(mtry)))


def by_level(given: Any, levels: list[Any], name: str) -> Floats:
    """One positive number for each level, from a mapping or from a sequence in their order."""
    if isinstance(given, Mapping | pd.Series):
        if {*given.keys()} != {*levels}:
            raise ValueError(f"{name} names {[*given.keys()]}; expected each of {levels}.")
        given = [given[level] for level in levels]
    values = np.asarray([] if isinstance(given, str) else given, float)
    if values.shape != (len(levels),) or not (np.isfinite(values) & (values > 0)).all():
        raise ValueError(f"{name} must hold a number above 0 for each of {levels}.")
    return values
