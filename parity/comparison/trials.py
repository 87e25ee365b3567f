"""Run one fold through R and through every port."""

from dataclasses import dataclass, replace
from typing import TypeVar

from parity.comparison.judge import Trial
from parity.comparison.noise import EXTRA_SEEDS, other_seed
from parity.comparison.outputs import Output, PreparedFold, ROutput
from parity.comparison.ports import Port
from parity.comparison.r_engine import REngine
from parity.comparison.stages import check_inputs, check_predictions, check_scoring, check_values
from parity.data.dataset import Dataset
from parity.data.findings import Findings, glm_findings
from parity.data.folds import Folds
from parity.data.prepare import Preparation
from parity.errors import InputError
from parity.evaluation.loop import Fold, Outcome
from python_impl.encoding import Encoding
from python_impl.logit import triangle_without_aliased

AnyOutput = TypeVar("AnyOutput", bound=Output)


@dataclass(frozen=True)
class FoldOutcome:
    r: dict[str, ROutput]
    trials: dict[tuple[str, str], Trial]  # by port and arm
    findings: Findings
    unmatched_stages: set[str]


def prepare_fold(given: Fold) -> tuple[PreparedFold, Findings]:
    train, test = given.train.features, given.test.features
    preparation = Preparation().fit(train)
    fold = PreparedFold(
        number=given.index + 1,
        seed=given.seed,
        train=preparation.transform(train),
        test=preparation.transform(test),
        y_train=given.train.y,
        y_test=given.test.y,
        train_lines=given.train.lines,
        test_lines=given.test.lines,
    )
    if not any(column.nunique() > 1 for _, column in fold.train.items()):
        raise InputError(f"In {given.name}, no feature varies in the training rows.")
    return fold, preparation.findings(test)


@dataclass(frozen=True)
class Bench:
    dataset: Dataset
    folds: Folds
    r: REngine
    ports: list[Port]

    @property
    def arms(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(arm for port in self.ports for arm in port.arms))

    def run(self, given: Fold) -> Outcome[FoldOutcome]:
        fold, findings = prepare_fold(given)
        r = self.r.run(fold, self.arms, fold.seed)
        trials = {
            (port.name, arm): self._try(port, arm, fold, r[arm])
            for port in self.ports
            for arm in port.arms
        }
        if "stack" in r and (aliased := r["stack"].aliased) is not None:
            names = Encoding.learn(fold.train, only_present=True).design_names()
            dropped = [name for name, is_aliased in zip(names, aliased, strict=False) if is_aliased]
            findings += glm_findings(dropped, r["stack"].separated, len(names) > len(fold.train))
        compared = {check.name for trial in trials.values() for check in trial.checks}
        unmatched = set(r["model"].stages) - compared if "model" in r else set()
        return Outcome(
            {},
            FoldOutcome({arm: _slim(r[arm]) for arm in r}, trials, findings, unmatched),
            findings,
        )

    def run_other_seeds(
        self, arms: tuple[str, ...], stand_in: Port | None, given: Fold
    ) -> Outcome[dict[str, list[Output]]]:
        """R under the extra seeds; a port that has proved identical may draw them for it."""
        fold, _ = prepare_fold(given)
        runs: dict[str, list[Output]] = {arm: [] for arm in arms}
        for seed in (other_seed(fold.seed, extra) for extra in range(EXTRA_SEEDS)):
            for arm in arms:
                run = (
                    stand_in.run(fold, arm, seed)
                    if stand_in
                    else self.r.run(fold, (arm,), seed)[arm]
                )
                runs[arm].append(Output(run.rows, run.labels, run.probabilities))
        return Outcome({}, runs)

    def has_aliased_columns(self) -> bool:
        fold, _ = prepare_fold(
            Fold(
                0,
                "fold 1",
                0,
                self.dataset.take(self.folds[0].train),
                self.dataset.take(self.folds[0].test),
            )
        )
        design = Encoding.learn(fold.train, only_present=True).design(fold.train)
        _, kept = triangle_without_aliased(design, fold.y_train)
        return len(kept) < len(design.T)

    def _try(self, port: Port, arm: str, fold: PreparedFold, r: ROutput) -> Trial:
        output, classes = port.run(fold, arm, fold.seed), self.dataset.classes
        inputs = check_inputs(r, output, fold)
        if arm == "model" and r.random and any(check.fault for check in inputs[1:]):
            # Only R can say which of a script's own stages depend on the seed.
            again = self.r.run(fold, (arm,), other_seed(fold.seed, 0))[arm].stages
            moved = {n for n, v in r.stages.items() if check_values(n, v, again[n], 0, fold).fault}
            inputs = [replace(check, deterministic=check.name not in moved) for check in inputs]
        if any(check.name == "rows" and check.fault for check in inputs):
            output = replace(output, labels=r.labels, probabilities=None)
            return Trial(_slim(r), _slim(output), fold.y_test, inputs[:1])
        predictions = check_predictions(r, output, fold, classes)
        scoring = check_scoring(r, port.score(r.labels, fold.y_test))
        kept = _slim(replace(output, feed=None))
        trial = Trial(_slim(r), kept, fold.y_test, [*inputs, *predictions, scoring])
        if trial.is_identical or not output.feed or not r.stages:
            return trial
        fed = check_predictions(r, output.feed(r.stages), fold, classes)
        return replace(trial, equal_when_fed=replace(trial, checks=fed).is_identical)


def _slim(output: AnyOutput) -> AnyOutput:
    """Without the trees and matrices, which would add up over the folds."""
    vectors = {name: values for name, values in output.stages.items() if values.ndim == 1}
    return replace(output, trees=None, stages=vectors)
