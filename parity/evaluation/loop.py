"""The one fold loop."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from parity.data.dataset import Dataset
from parity.data.findings import Findings
from parity.data.folds import Folds
from parity.evaluation.predictions import Predicted, Predictions
from parity.runtime.parallel import Runner
from parity.runtime.terminal import tracked

Detail = TypeVar("Detail")


@dataclass(frozen=True)
class Fold:
    index: int
    name: str
    seed: int
    train: Dataset
    test: Dataset


@dataclass(frozen=True)
class Outcome(Generic[Detail]):
    """What came of one fold: each model's output for the test rows, and whatever else was seen."""

    models: dict[str, Predicted]
    detail: Detail
    findings: Findings = field(default_factory=Findings)


@dataclass(frozen=True)
class Run(Generic[Detail]):
    predictions: Predictions
    details: list[Detail]  # by fold
    findings: Findings  # of the first repeat, so that each row counts once


@dataclass(frozen=True)
class FoldLoop:
    dataset: Dataset
    folds: Folds
    runner: Runner
    show_progress: bool

    def run(self, fit: Callable[[Fold], Outcome[Detail]], label: str) -> Run[Detail]:
        splits = list(self.folds)
        finished = self.runner(partial(_run_one, self.dataset, self.folds, fit), len(splits))
        by_index = dict(tracked(finished, len(splits), label, self.show_progress))
        outcomes = [by_index[index] for index in range(len(splits))]

        rows = np.concatenate([split.test for split in splits])
        folds = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        models = {
            name: Predicted.joined([outcome.models[name] for outcome in outcomes])
            for name in outcomes[0].models
        }
        weights = np.ones(len(rows)) if self.dataset.weights is None else self.dataset.weights[rows]
        per_repeat = self.folds.per_repeat
        return Run(
            Predictions(rows, folds // per_repeat, folds, self.dataset.y[rows], weights, models),
            [outcome.detail for outcome in outcomes],
            sum((outcome.findings for outcome in outcomes[:per_repeat]), Findings()),
        )


def _run_one(
    dataset: Dataset, folds: Folds, fit: Callable[[Fold], Outcome[Detail]], index: int
) -> Outcome[Detail]:
    split = folds[index]
    train, test = dataset.take(split.train), dataset.take(split.test)
    return fit(Fold(index, split.name, split.seed, train, test))
