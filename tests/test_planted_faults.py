"""Porting faults, each of which must be caught at the right stage."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from parity import RForestClassifier, RGlmClassifier, Stack
from parity.comparison.run import run_comparison
from parity.options import CompareOptions
from tests.support import INPUTS, MIXED

TREES = 30


@pytest.fixture
def judge(workers):
    def judgement(port, table=MIXED):
        options = CompareOptions(target="y", port=port, trees=TREES, folds=5, progress=False)
        return run_comparison(table, options, workers)[0].engines["port"].arms["stack"].parity

    return judgement


def port_of(glm=None, forest=None, stack=Stack, **settings):
    settings = {"train_on": "in-sample", "passthrough": True} | settings
    return stack([("glm", glm or RGlmClassifier())], forest or RForestClassifier(TREES), **settings)


class Flipped(RGlmClassifier):
    def fit(self, X, y):
        return super().fit(X, 1 - y)


class LastLevelFirst(RGlmClassifier):
    def design(self, X):
        return super().design(X)[:, ::-1]


class SpreadsAliasedWeight(RGlmClassifier):
    def _solve(self, problem):
        fit = super()._solve(problem)
        return replace(fit, coefficients=np.linalg.pinv(problem.design) @ fit.eta)


class ColumnFirst(Stack):
    def final_input(self, X, outputs=None):
        table = super().final_input(X, outputs)
        return table[[table.columns[-1], *table.columns[:-1]]]


class HighCutoff(RForestClassifier):
    def predict(self, X):
        return (self.predict_proba(X)[:, 1] > 0.7).astype(int)


class OwnSeed(RForestClassifier):
    def _seed(self):
        return super()._seed() + 1


class FitsOnTestRows(RGlmClassifier):
    def fit(self, X, y):
        table = pd.read_csv(MIXED)
        return super().fit(table[list(X)], (table["y"] == "yes").astype(int))


FAULTS = {
    "L2 penalty": (port_of(LogisticRegression()), "glm", "L2 penalty"),
    "loose solver": (port_of(LogisticRegression(C=np.inf)), "glm", "solver stops"),
    "flipped class": (port_of(Flipped()), "glm", "flipped"),
    "glm fitted on test rows": (port_of(FitsOnTestRows()), "glm", None),
    "design in another order": (port_of(LastLevelFirst()), "design", None),
    "stacking column first": (port_of(stack=ColumnFirst), "stacking", None),
    "out-of-fold column": (port_of(train_on="out-of-fold"), "stacking", None),
    "wrong cutoff": (port_of(forest=HighCutoff(TREES)), "labels", "cut-off"),
}


def test_the_port_without_a_fault_is_identical(judge):
    assert judge(port_of()).status == "identical"


@pytest.mark.parametrize("fault", FAULTS)
def test_a_deterministic_fault_is_different_at_its_stage(judge, fault):
    port, stage, cause = FAULTS[fault]
    judgement = judge(port)
    assert (judgement.status, judgement.first_difference) == ("different", stage)
    assert [cause in text for text in judgement.causes] == ([True] if cause else [])


@pytest.mark.parametrize(
    ("forest", "cause"),
    [
        (RForestClassifier(TREES, mtry=5), "mtry is 5 and R's is 2"),
        (RForestClassifier(TREES, nodesize=40), None),
        (OwnSeed(TREES), "Seed noise alone"),
    ],
)
def test_another_forest_is_placed_by_fold_tree_and_node(judge, forest, cause):
    judgement = judge(port_of(forest=forest))
    stage = next(stage for stage in judgement.stages if not stage.equal)
    assert judgement.status != "identical"
    assert (stage.name, stage.fold, stage.tree) == ("forest", 1, 1)
    assert f"fold 1, tree 1, node {stage.node}" in stage.detail
    assert [cause in text for text in judgement.causes] == ([True] if cause else [])


def test_aliased_columns_are_named_as_the_cause(judge):
    table = pd.read_csv(INPUTS / "aliased_duplicate.csv").drop([5, 10])
    judgement = judge(port_of(SpreadsAliasedWeight()), table)
    assert (judgement.status, judgement.first_difference) == ("different", "glm")
    assert "aliased columns" in judgement.causes[0]
    assert judgement.stages[2].worst[0].line == 1  # the one row in which b2 is not b1


def test_feeding_rs_input_shows_whether_there_is_a_second_fault(judge):
    assert judge(port_of(Flipped())).equal_when_fed is True
    assert judge(port_of(Flipped(), RForestClassifier(TREES, mtry=5))).equal_when_fed is False
