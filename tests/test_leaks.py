"""Spies prove that no outer or inner test row, group or later time reaches a fit."""

from collections import Counter

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import KFold

import parity
from tests.support import make_table

ROWS = 180
TABLE = make_table(ROWS).assign(
    tag=np.arange(ROWS) + 0.5,
    site=np.random.default_rng(1).integers(0, 25, ROWS),
    day=np.random.default_rng(2).integers(0, 60, ROWS),
)
TABLE.loc[::7, "a"] = np.nan

fits, uses = [], []


class Spy(ClassifierMixin, BaseEstimator):
    def __init__(self, role):
        self.role = role

    def fit(self, X, y):
        self.classes_, self.rows_ = np.unique(y), frozenset(X["tag"].astype(int))
        self.median_ = TABLE["a"][list(self.rows_)].median()
        fits.append((self.role, self.rows_))
        return self

    def predict_proba(self, X):
        rows = X["tag"].astype(int).to_numpy()
        uses.append((self, rows, X["a"].to_numpy()[rows % 7 == 0]))
        return np.tile([0.4, 0.6], (len(X), 1))

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def spy_on(new_rows="refit", **options):
    fits.clear()
    uses.clear()
    # A splitter that knows nothing of groups or time must be overruled by them.
    inner = KFold(3, shuffle=True, random_state=0)
    stack = parity.Stack(
        [("member", Spy("member"))], Spy("final"), passthrough=True, new_rows=new_rows, cv=inner
    )
    parity.check(TABLE, "y", recipe=stack, folds=4, repeats=1, jobs=1, prepare=True, **options)
    assert len(uses) >= 4 * 6


@pytest.mark.parametrize("new_rows", ["refit", "fold-mean"])
def test_no_model_predicts_a_row_that_it_or_its_imputation_saw(new_rows):
    spy_on(new_rows)
    for spy, rows, filled in uses:
        assert spy.rows_.isdisjoint(rows)
        assert filled == pytest.approx(np.full(len(filled), spy.median_))


def test_no_model_predicts_a_group_that_it_saw():
    spy_on(group="site")
    for spy, rows, _ in uses:
        assert set(TABLE["site"][list(spy.rows_)]).isdisjoint(TABLE["site"][rows])


def test_no_model_predicts_a_time_that_is_not_later_than_all_it_saw():
    spy_on(time="day")
    for spy, rows, _ in uses:
        assert TABLE["day"][list(spy.rows_)].max() < TABLE["day"][rows].min()


@pytest.mark.parametrize("new_rows", ["refit", "fold-mean"])
def test_each_member_is_fitted_once_per_training_set(new_rows):
    spy_on(new_rows)
    times = Counter(rows for role, rows in fits if role == "member")
    assert (len(times), set(times.values())) == (4 * (3 + 1), {1})


def test_copied_rows_stay_in_one_fold():
    noise = make_table(150).assign(y=make_table(150, seed=1)["y"])
    result = parity.check(noise.loc[noise.index.repeat(2)], "y", trees=25, repeats=1)
    assert "Copies of other rows: 150 rows" in " ".join(result.notes)
    assert result.models["forest"].score < 0.6
