"""R's forest for classes, as a scikit-learn estimator."""

from math import isqrt
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from python_impl.arrays import Array, Floats, Integers
from python_impl.encoding import levels_of
from python_impl.exact.forest.base import RForest, by_level, whole
from python_impl.exact.forest.classes.bagging import grow_for_classes
from python_impl.exact.forest.growing import Grown
from python_impl.exact.forest.votes import make_ballot, tally_and_pick
from python_impl.exact.random import RRandom
from python_impl.exact.stream import WORDS
from python_impl.inputs import all_or_nothing, checked_classes, checked_frame


class RForestClassifier(ClassifierMixin, RForest):  # type: ignore[misc]
    """`set.seed(random_state); randomForest(X, y, ntree = n_estimators, ...)` for a factor `y`.

    The settings are R's. `classwt`, `cutoff` and a `sampsize` for each stratum are mappings by
    label, or sequences in R's order. `random_state` may be an `RRandom`, which is then drawn on.
    `n_jobs` is for predicting. In R, what a row gets can depend on the rows beside it; with
    `rows_apart` it cannot, and a tied vote goes to the first class.

    Fitted: `oob_prediction_` (None for a row never out of bag), `oob_votes_`, `oob_times_`,
    `oob_score_`, `error_rate_`, `confusion_`, `importance_`, `importance_sd_`, `gini_importance_`,
    `feature_importances_` (the same, summing to 1) and `mtry_`. Columns of votes and
    probabilities follow `classes_`; `levels_` is R's order of the classes.
    """

    _split_status = 1
    rows_apart = False  # for a stored forest that lacks the setting

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        mtry: int | None = None,
        nodesize: int = 1,
        maxnodes: int | None = None,
        replace: bool = True,
        sampsize: Any = None,
        classwt: Any = None,
        cutoff: Any = None,
        importance: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
        rows_apart: bool = False,
    ) -> None:
        self.n_estimators = n_estimators
        self.mtry = mtry
        self.nodesize = nodesize
        self.maxnodes = maxnodes
        self.replace = replace
        self.sampsize = sampsize
        self.classwt = classwt
        self.cutoff = cutoff
        self.importance = importance
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.rows_apart = rows_apart

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None, strata: Any = None) -> Self:
        """`sample_weight` is R's `weights`. `strata` are by default the classes."""
        frame = checked_frame(self, X, fitting=True)
        self.levels_, codes = checked_classes(frame, y)
        self.classes_, levels = np.sort(self.levels_), self.levels_.tolist()
        classwt = None if self.classwt is None else by_level(self.classwt, levels, "classwt")

        def grow(stream: Array, x: Floats, counts: Integers, settings: Any) -> Grown:
            return grow_for_classes(stream, x, counts, codes, settings, classwt, self._cutoff())

        sizes, of_row = self._strata(self.levels_[codes], strata)
        grown = self._grow(
            grow, frame, len(levels), isqrt(frame.shape[1]), sample_weight, sizes, of_row
        )
        self._keep_out_of_bag(grown, codes)
        return self

    @property
    def error_rate_(self) -> pd.DataFrame:
        return pd.DataFrame(self.oob_curve_, columns=["OOB", *self.levels_.tolist()])

    @property
    def confusion_(self) -> pd.DataFrame:
        counts, levels = self.oob_counts_, self.levels_.tolist()
        with np.errstate(invalid="ignore"):
            errors = 1 - counts.diagonal() / counts.sum(axis=1)
        table = pd.DataFrame(counts, levels, levels)
        table.insert(len(levels), "class.error", errors, allow_duplicates=True)
        return table

    def votes(self, X: Any) -> Integers:
        """How many trees vote for each class."""
        votes = self._votes(X)
        if isinstance(self.random_state, RRandom):  # R draws for labels whatever it is asked for
            self._picked(votes)
        return votes[:, np.argsort(self.levels_)]

    def predict_proba(self, X: Any) -> Floats:
        return _shares(self.votes(X))

    def predict(self, X: Any) -> Array:
        """As in R, tied votes are settled by draws, which depend on the rows before."""
        picked = self._picked(self._votes(X))
        return np.take(self.levels_, picked)

    def predict_both(self, X: Any) -> tuple[Array, Floats]:
        """`predict` and `predict_proba`, from one walk of the trees."""
        votes = self._votes(X)
        return self.levels_[self._picked(votes)], _shares(votes[:, np.argsort(self.levels_)])

    def _votes(self, X: Any) -> Integers:
        return self._totals(X, self.rows_apart)

    def _picked(self, votes: Integers) -> Integers:
        if self.rows_apart:
            return np.asarray(
                (votes / (1 if self.cutoff is None else self._cutoff())).argmax(axis=1)
            )
        is_shared = isinstance(self.random_state, RRandom)
        stream = self.random_state.unsaved_stream if is_shared else self.stream_.copy()
        if stream.shape != (WORDS + 1,) or len(self.levels_) != votes.shape[1]:
            raise ValueError("The stored forest is damaged.")
        ballot = make_ballot(votes, len(self.trees_), self._cutoff())
        tally_and_pick(stream, ballot)
        return ballot.picked

    def _cutoff(self) -> Floats:
        """Read at each use, so that a new one is R's `predict(forest, cutoff = ...)`."""
        if self.cutoff is None:
            return np.empty(0)
        cutoff = by_level(self.cutoff, self.levels_.tolist(), "cutoff")
        if float(cutoff.astype(np.longdouble).sum()) > 1:
            raise ValueError("cutoff must sum to at most 1.")
        return cutoff

    def _strata(self, labels: Array, strata: Any) -> tuple[Integers | None, Integers | None]:
        given = self.sampsize
        if given is None or (not hasattr(given, "keys") and np.size(given) == 1):
            size = None if given is None else whole(np.ravel(given)[0], "sampsize", 2)
            return None if size is None else np.array([size]), None  # R then ignores `strata`
        column = pd.Series(labels if strata is None else strata)
        if len(column) != len(labels) or column.hasnans:
            raise ValueError("strata must have a value for each row.")
        names = self.levels_.tolist() if strata is None else levels_of(column, only_present=True)
        sizes = [whole(size, "sampsize", 1) for size in by_level(given, names, "sampsize")]
        return np.array(sizes), pd.Index(names).get_indexer(column)

    def _keep_out_of_bag(self, grown: Grown, codes: Integers) -> None:
        assert grown.oob_votes is not None
        picked, classes = grown.oob_predictions, len(self.levels_)
        was_out = picked >= 0
        self.gini_importance_ = grown.importance[:, -1]
        self.oob_votes_ = grown.oob_votes[:, np.argsort(self.levels_)]
        self.oob_prediction_ = np.append(self.levels_.astype(object), [None])[picked]
        self.oob_score_ = (picked == codes).sum() / max(was_out.sum(), 1)
        cells = np.bincount((codes * classes + picked)[was_out], minlength=classes**2)
        self.oob_counts_, self.oob_curve_ = cells.reshape(classes, classes), grown.curve

    def _importance_names(self) -> list[Any]:
        return [*self.levels_.tolist(), "MeanDecreaseAccuracy", "MeanDecreaseGini"]

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "forest_" in state:
            state |= state.pop("forest_").migrated()
        elif "replace" not in state:  # of format 1, and not fitted
            state = type(self)().get_params() | state
        super().__setstate__(state)


def _shares(votes: Integers) -> Floats:
    return np.asarray(votes / votes.sum(axis=1, keepdims=True).clip(1))
