"""Give one arm of a port its status. docs/judgements.md has the rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parity.comparison.causes import likely_causes
from parity.comparison.differences import merged
from parity.comparison.margins import gaps_to_r
from parity.comparison.noise import NOISE_LEVEL, Runs, follows_rs_stream, noise_test
from parity.comparison.stages import LABELS, ROWS, SCORING, SETTINGS, StageCheck
from parity.comparison.trials import Reseeded, Trial
from parity.data.dataset import Dataset
from parity.results.common import Points
from parity.results.compare import Gap, Judgement, Noise, Stage, Status

_POINTS_DRAWN = 600
_TIMES_RS_OWN_MOVEMENT = 10
_LABELS_BY_CHANCE = 3  # that may differ in a random model, although three runs of R agree
_DRAWS_ALIKE = "it draws the random numbers that R draws, and still differs"
_FINAL = ("forest", "probabilities", "values", LABELS)


def judge(
    trials: list[Trial], reseeded: list[Reseeded], runs: Runs, data: Dataset, margin: float
) -> Judgement:
    """`reseeded` is empty if R draws nothing, or the port is identical."""
    case = _Case(trials, reseeded, runs, margin)
    status, reason = case.ruling()
    stages = [
        merged(checks, case.is_deterministic(name), case.is_systematic(name), data)
        for name, checks in case.checks.items()
    ]
    first = next((s for s in stages if not s.equal), None) if case.differing else None
    positive = {g.quantity: g.interval for g in case.gaps if [g.label] == data.classes[1:]}
    return Judgement(
        status=status,
        reason=reason,
        first_difference=first.name if first else None,
        stages=stages,
        equal_when_fed=case.equal_when_fed,
        precision_gap=positive.get("precision"),
        recall_gap=positive.get("recall"),
        noise=case.noise,
        causes=case.causes(first) if first else [],
        probabilities=_points(runs) if runs.measure == "probabilities" else [],
        values=_points(runs) if runs.measure == "values" else [],
        gaps=case.gaps,
        not_compared=case.not_compared(),
    )


@dataclass(frozen=True)
class _Case:
    trials: list[Trial]
    reseeded: list[Reseeded]
    runs: Runs
    margin: float

    def ruling(self) -> tuple[Status, str]:
        if fault := next(filter(self.is_fault, self.checks), None):
            said = {ROWS: "the two do not predict the same rows", SETTINGS: "its settings differ"}
            return "different", said.get(fault, f"the {fault} stage is out of tolerance")
        if not len(self.runs.real):
            return "inconclusive", "neither side predicts any row, so nothing was compared"
        if (movement := max(map(self.excusing_movement, self.checks))) > self.margin:
            reason = f"R's own glm moves by {movement:.1g} when its rows are reversed"
            return "inconclusive", reason
        if not self.lacks_probabilities and (passed := self._pass()):
            return passed
        has_glm = any(trial.r.linear_fits for trial in self.trials)
        if self.draws_as_r_does and not has_glm:
            return "different", _DRAWS_ALIKE
        if self.is_beyond_noise:
            first = next(name for name in self.checks if self.failed(name))
            return "different", f"the {first} stage is beyond R's own seed noise"
        if self.lacks_probabilities:
            return "inconclusive", "it has no predict_proba, so R's probabilities were not compared"
        if self.draws_as_r_does:
            return "inconclusive", f"{_DRAWS_ALIKE}; a stage for the glm would show if by rounding"
        outside = next(gap for gap in self.gaps if not gap.is_within)
        if outside.is_beyond:
            return "inconclusive", f"its gap in {outside.name} is not within the margin"
        return "inconclusive", f"there are too few rows to put its {outside.name} within the margin"

    def _pass(self) -> tuple[Status, str] | None:
        if not self.differing:
            what = {"probabilities": "probability and label", "labels": "label", "values": "value"}
            has_votes = self.trials[0].r.is_bundled and self.runs.classes
            compared = "vote and label" if has_votes else what[self.runs.measure]
            is_constant = self.runs.measure != "probabilities" and not np.ptp(self.runs.r.values)
            but = ", but R gives all rows the same one, as a constant guess would" * is_constant
            return "identical", f"every {compared} is equal{but}"
        earlier = [name for name in self.checks if name not in _FINAL and self.failed(name)]
        # Feeding proves nothing where it replaces a stage that is truly different, or untested.
        is_rounding = all(map(self.excusing_movement, earlier))
        if self.equal_when_fed and is_rounding and not self.trials[0].unmatched_stages:
            return "equivalent", "only rounding before the last model parts it from R"
        if self.draws_as_r_does or not all(gap.is_within for gap in self.gaps):
            return None
        but = ", although it is a measurably different model" if self.is_beyond_noise else ""
        return "equivalent", f"its predictions are within the margin of R's{but}"

    @cached_property
    def checks(self) -> dict[str, list[tuple[int, StageCheck]]]:
        """By stage, with the fold's number."""
        by_name: dict[str, list[tuple[int, StageCheck]]] = {}
        for number, trial in enumerate(self.trials, 1):
            for check in trial.checks:
                by_name.setdefault(check.name, []).append((number, check))
        return by_name

    @cached_property
    def differing(self) -> list[Trial]:
        return [trial for trial in self.trials if not trial.is_identical]

    @cached_property
    def moved(self) -> set[str]:
        """The stages that R's seed changes."""
        moved = set().union(*(fold.moved for fold in self.reseeded))
        if self.trials[0].r.is_bundled or moved & {"probabilities"}:
            moved |= {"forest", LABELS}
        return moved

    def failed(self, name: str) -> list[StageCheck]:
        return [check for _, check in self.checks.get(name, []) if check.differs]

    def is_deterministic(self, name: str) -> bool:
        if name != LABELS:
            return name in (ROWS, SCORING) or name not in self.moved
        failed = self.failed(LABELS)
        if self.moved & {"forest", "probabilities"}:
            return any(check.is_certain for check in failed)
        if self.excusing_movement("probabilities") or all(c.is_rounding for c in failed):
            return not failed or any(check.is_certain for check in failed)
        differing = sum(len(check.rows) for check in failed if check.rows is not None)
        may_be_chance = self.reseeded and self.runs.measure == "labels"
        return LABELS not in self.moved and not (may_be_chance and differing <= _LABELS_BY_CHANCE)

    def is_fault(self, name: str) -> bool:
        is_excused = self.excusing_movement(name)
        return bool(self.failed(name)) and self.is_deterministic(name) and not is_excused

    def is_systematic(self, name: str) -> bool:
        return self.is_fault(name) or self.is_beyond_noise or self.draws_as_r_does

    def excusing_movement(self, name: str) -> float:
        """How far R's shaky glm moves this stage, if that can account for the port; or else 0."""
        movement = max(trial.r_reversed.get(name, 0) for trial in self.trials)
        accounts = all(
            trial.r.is_shaky and check.gap <= _TIMES_RS_OWN_MOVEMENT * movement < np.inf
            for trial in self.trials
            for check in trial.checks
            if check.name == name and check.differs
        )
        return movement if accounts and self.failed(name) and name not in self.moved else 0

    @property
    def lacks_probabilities(self) -> bool:
        return self.runs.r.probabilities is not None and self.runs.port.probabilities is None

    def not_compared(self) -> list[str]:
        lacking = ["R's probabilities"] * self.lacks_probabilities
        if self.runs.r.probabilities is None and self.runs.port.probabilities is not None:
            lacking.append("the port's probabilities, since R gives none")
        return [*lacking, *(f"R's stage {name!r}" for name in self.trials[0].unmatched_stages)]

    @cached_property
    def equal_when_fed(self) -> bool | None:
        fed = [trial.equal_when_fed for trial in self.differing]
        return all(fed) if fed and None not in fed else None

    @cached_property
    def gaps(self) -> list[Gap]:
        return gaps_to_r(self.runs, self.margin) if self.differing and len(self.runs.real) else []

    @cached_property
    def noise(self) -> Noise | None:
        is_random = self.runs.r_reseeded and self.moved & {*_FINAL}
        return (
            noise_test(self.runs) if self.differing and is_random and len(self.runs.real) else None
        )

    @property
    def is_beyond_noise(self) -> bool:
        return bool(self.noise and self.noise.p_value < NOISE_LEVEL)

    @cached_property
    def draws_as_r_does(self) -> bool:
        return bool(self.noise) and follows_rs_stream(self.runs)

    def causes(self, first: Stage) -> list[str]:
        if any(fold.sets_own_seed for fold in self.reseeded):
            return [
                "The R script sets its own seed. Remove its set.seed: each fold's seed is set for "
                "R and for the port alike."
            ]
        if movement := self.excusing_movement(first.name):
            return [
                f"R's glm is unstable: R itself moves by {movement:.1g} when its rows are "
                "reversed, so rounding can explain this. Use more folds, or fewer features."
            ]
        has_fault = any(map(self.is_fault, self.checks)) or self.draws_as_r_does
        noise = None if has_fault or self.equal_when_fed else self.noise
        return likely_causes(first, self.differing, self.runs, noise)


def _points(runs: Runs) -> Points:
    """An even sample of the rows, from the furthest apart to the closest."""
    sides = [
        side.values if side.probabilities is None else side.probabilities[:, 1:].round(3)
        for side in (runs.r, runs.port)
    ]
    both = np.column_stack([side.ravel() for side in sides])
    both = both[np.argsort(-abs(both[:, 0] - both[:, 1]), kind="stable")]
    return list(dict.fromkeys((x, y) for x, y in both[:: 1 + len(both) // _POINTS_DRAWN].tolist()))
