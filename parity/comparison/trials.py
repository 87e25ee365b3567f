"""Run one fold through R and through every port, under its own seed and under others."""

from dataclasses import dataclass, field, replace

import numpy as np

from parity.comparison import inspection
from parity.comparison.noise import other_seed
from parity.comparison.outputs import ForestFit, Output, ROutput
from parity.comparison.ports import FittedPort, Port
from parity.comparison.r_side import RSide
from parity.comparison.setting import Setting, with_rows_reversed
from parity.comparison.stages import (
    StageCheck,
    check_predictions,
    check_rows,
    check_scoring,
    check_settings,
    check_stages,
)
from parity.data.findings import glm_findings
from parity.evaluation.loop import Fold, Outcome
from python_impl.encoding import Encoding


@dataclass(frozen=True)
class Trial:
    """One arm of one port in one fold, without the trees and matrices that it was checked on."""

    r: ROutput
    checks: list[StageCheck]
    unmatched_stages: list[str] = field(default_factory=list)
    # The rest is looked into only where the two differ.
    equal_when_fed: bool | None = None
    r_reversed: dict[str, float] = field(default_factory=dict)  # how far each stage then moves
    forests: list[ForestFit] = field(default_factory=list)
    linear_models: list[inspection.LinearModel] = field(default_factory=list)
    deviance: float = np.nan

    @property
    def is_identical(self) -> bool:
        return not any(check.differs for check in self.checks)


Trials = dict[tuple[str, str], Trial]  # by port and arm


@dataclass(frozen=True)
class Reseeded:
    """What other seeds did to one arm of R's in one fold."""

    moved: set[str]  # stages
    sets_own_seed: bool


def model_name(engine: str, arm: str, extra: int | None = None) -> str:
    """Its name among the predictions. `extra` counts the runs under other seeds."""
    return f"{engine}_{arm}" + ("" if extra is None else f"_{extra}")


@dataclass(frozen=True)
class Contest:
    r: RSide
    ports: list[Port]
    setting: Setting

    @property
    def arms(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(arm for port in self.ports for arm in port.arms)) or self.r.arms

    def run(self, given: Fold) -> Outcome[Trials]:
        fold, findings = self.setting.as_both_get_it(given)
        r = self.r.run(fold, self.arms, self.setting.hint)
        models = {model_name("r", arm): output.predicted for arm, output in r.items()}
        trials = {}
        for port in self.ports:
            for arm in port.arms:
                fitted = port.fit(fold, arm)
                output = fitted.output(r[arm])
                models[model_name(port.name, arm)] = output.predicted
                trials[port.name, arm] = self._trial(arm, r[arm], fitted, output)
        if "stack" in r:
            names = Encoding.learn(fold.train.features, only_present=True).design_names()
            for glm in r["stack"].linear_fits:
                own = names if len(names) == len(glm.columns) else glm.columns
                dropped = [name for name, aliased in zip(own, glm.aliased, strict=True) if aliased]
                findings |= glm_findings(dropped, glm.separated, len(own) > len(fold.train.y))
        return Outcome(models, trials, findings)

    def run_reseeded(
        self, first: list[Trials], arms: list[str], seeds: int, stand_in: Port | None, given: Fold
    ) -> Outcome[dict[str, Reseeded]]:
        """R under other seeds. A port that has proved identical may draw them in its place."""
        fold, _ = self.setting.as_both_get_it(given)
        folds = [replace(fold, seed=other_seed(fold.seed, extra)) for extra in range(seeds)]
        models, details = {}, {}
        for arm in arms:
            trials = {port: trial for (port, of), trial in first[fold.index].items() if of == arm}
            r, moved, sets_own_seed = next(iter(trials.values())).r, set(), False
            for extra, again in enumerate(folds):
                if stand_in:
                    output = Output(predicted=stand_in.fit(again, arm).predicted())
                else:
                    output = self.r.run(again, (arm,), self.setting.hint)[arm]
                    sets_own_seed = r.draws and output.stream == r.stream
                models[model_name("r", arm, extra)] = output.predicted
                checks = _compared(r, output, fold) + check_settings(r.forests, output.forests)
                moved |= {check.name for check in checks if check.fault}
            details[arm] = Reseeded(moved, sets_own_seed)
            for port in self.ports:
                if port.name == "port" and arm in port.arms:
                    # Other rows are drawn even by a port whose seed we cannot set.
                    again = replace(with_rows_reversed(fold), seed=other_seed(fold.seed, seeds))
                    models[model_name(port.name, arm, 0)] = port.fit(again, arm).predicted()
        return Outcome(models, details)

    def _trial(self, arm: str, r: ROutput, fitted: FittedPort, output: Output) -> Trial:
        fold = fitted.fold
        checks = [*_compared(r, output, fold), *check_scoring(r, fold)]
        # Trees and matrices would add up over the folds, and only a script's can be random.
        stages = {n: values for n, values in r.stages.items() if not r.is_bundled}
        kept = replace(r, trees=None, stages=stages)
        trial = Trial(kept, checks, [name for name in stages if name not in output.stages])
        if trial.is_identical:
            return trial
        glm_differs = any(c.fault for c in checks if not r.is_bundled or c.name in r.stages)
        return replace(
            trial,
            checks=[*checks, *check_settings(r.forests, output.forests)],
            equal_when_fed=_equal_when_fed(r, fitted, output),
            r_reversed=self._reversed_gaps(arm, r, fold) if glm_differs and r.is_shaky else {},
            forests=output.forests,
            linear_models=inspection.linear_models_in(fitted.model),
            deviance=fitted.deviance() if glm_differs and len(r.linear_fits) == 1 else np.nan,
        )

    def _reversed_gaps(self, arm: str, r: ROutput, fold: Fold) -> dict[str, float]:
        """How far rounding alone moves R: the same fit, with the rows reversed."""
        again = self.r.run(with_rows_reversed(fold), (arm,), self.setting.hint)[arm]
        rows = len(fold.train.y)
        stages = {
            name: values[::-1] if len(values) == rows != len(fold.test.y) else values
            for name, values in again.stages.items()
        }
        checks = _compared(r, replace(again, stages=stages, trees=None), fold)
        return {check.name: check.gap for check in checks if check.gap > check.tolerance}


def _compared(r: ROutput, other: Output, fold: Fold) -> list[StageCheck]:
    rows = check_rows(r.predicted, other.predicted, fold)
    return [rows, *check_stages(r, other, fold), *check_predictions(r, other, fold)]


def _equal_when_fed(r: ROutput, fitted: FittedPort, output: Output) -> bool | None:
    """It counts only if the port, fed its own stages, is still the model that was tested."""

    def equals(fed: Output | None, wanted: ROutput) -> bool:
        if fed is None or (fed.predicted.probabilities is None) != lacks_probabilities:
            return False
        return not any(check.differs for check in _compared(wanted, fed, fitted.fold))

    lacks_probabilities = output.predicted.probabilities is None
    shared = {name: values for name, values in r.stages.items() if name in output.stages}
    if not shared or (fed := fitted.fed(r.stages)) is None:
        return None
    own = replace(r, predicted=output.predicted, trees=None)
    return equals(fed, r) and equals(fitted.fed(r.stages | output.stages), own)
