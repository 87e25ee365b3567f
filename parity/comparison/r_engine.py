"""The engine `r`, which runs a whole fold in R so that no fault of Python's can cancel out."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from parity.comparison.outputs import PreparedFold, ROutput, Trees
from parity.data.dataset import Dataset
from parity.errors import InputError, RUnusableError
from parity.options import Location
from parity.wording import listed, quoted
from r_reference.session import RDied, RError
from r_reference.values import to_frame
from r_reference.workers import RWorkers

DEFAULT_TREES = 500

# R reserves 2n + 1 nodes for every tree. Fitting took up to 65 bytes for each when measured,
# and reading the trees out takes some more.
_BYTES_PER_NODE = 80
_MOST_NODES = 2**30 - 1  # R cannot hand a longer array to C


class REngine:
    def __init__(
        self, workers: RWorkers, dataset: Dataset, trees: int, script: Location | None
    ) -> None:
        if script and not Path(script).is_file():
            raise InputError(f"--r-script {script} is not a file.")
        if not workers.ready():
            raise RUnusableError(workers.advice())
        self.workers, self.dataset, self.trees, self.script = workers, dataset, trees, script
        self.replaced: list[str] = []
        for session in workers.sessions if script else []:
            with self._reported("at the start"):
                self.replaced = [name for (name,) in session.call(".source_script", str(script))]
        if script and not self.replaced:
            raise InputError(
                f"{script} defines neither fit_predict nor any of the experiment's functions (cv, "
                "cv.training, cv.test, stacking, score, fit_glm, fit_forest), so it would not run."
            )
        if "fit_predict" not in self.replaced:
            workers.keep_at_most(forests_that_fit(len(dataset.y), trees))

    def call(self, where: str, function: str, *arguments: Any) -> Any:
        with self.workers.borrow() as session, self._reported(where):
            return session.call(function, *arguments)

    def run(self, fold: PreparedFold, arms: tuple[str, ...], seed: int) -> dict[str, ROutput]:
        target, classes = self.dataset.target, self.dataset.classes
        frames = []
        for features, y in [(fold.train, fold.y_train), (fold.test, fold.y_test)]:
            labelled = features.copy(deep=False)
            labelled[target] = pd.Categorical.from_codes(y, classes)
            frames.append(to_frame(labelled))
        reply = self.call(
            f"in fold {fold.number}", "run_fold", *frames, target, seed, self.trees, arms
        )
        return {arm: _output(reply[arm], len(fold.train)) for arm in arms}

    def notes(self) -> list[str]:
        if not self.script:
            return []
        name = Path(self.script).name
        warnings = sorted(set().union(*(session.warnings for session in self.workers.sessions)))
        notes = [f"{name} defines {listed(self.replaced)}."]
        return notes + ([f"R warned: {quoted(warnings)}."] if warnings else [])

    @contextmanager
    def _reported(self, where: str) -> Iterator[None]:
        place = f"{where} with {self.script}" if self.script else where
        try:
            yield
        except RError as error:
            raise InputError(f"R stopped {place}: {error}") from None
        except RDied as error:
            raise RUnusableError(
                f"R died {place}: {error}. If it ran out of memory, lower --trees or --jobs."
            ) from None


def forests_that_fit(rows: int, trees: int) -> int:
    """How many Rs can each hold a forest at once."""
    nodes_that_fit = psutil.virtual_memory().available // _BYTES_PER_NODE
    most_trees = min(nodes_that_fit, _MOST_NODES) // (2 * rows + 1)
    if trees > most_trees:
        fitting = float(f"{0.9 * most_trees:.2g}")  # free memory changes from moment to moment
        raise InputError(
            f"R's forest of {trees:,} trees on {rows:,} rows needs about "
            f"{trees * 2 * rows * _BYTES_PER_NODE / 1e9:,.1f} GB, more than R can have here. "
            + (f"--trees {fitting:.0f} would fit." if fitting >= 1 else "Use fewer rows.")
        )
    return int(nodes_that_fit // (trees * (2 * rows + 1)))


def _output(arm: dict[str, Any], train_rows: int) -> ROutput:
    glm = arm.get("glm")
    return ROutput(
        rows=arm["rows"],
        labels=arm["labels"].astype(np.int64),
        probabilities=arm["probabilities"],
        stages=arm["stages"] or {},
        trees=Trees(**arm["trees"]) if "trees" in arm else None,
        mtry=int(arm["mtry"][0]) if "mtry" in arm else None,
        counts=arm["counts"],
        rates=(arm["precision"][0], arm["recall"][0]),
        random=bool(arm["random"][0]),
        tolerance=_tolerance(glm, train_rows),
        aliased=glm["aliased"].astype(bool) if glm else None,
        separated=bool(glm and glm["separated"][0]),
        wobble=float(glm["wobble"][0]) if glm else 0,
    )


def _tolerance(glm: dict[str, Any] | None, train_rows: int) -> float:
    """Set by how far R moves from itself when its rows are reversed."""
    if glm and len(glm["aliased"]) > train_rows:
        return 1e-4
    return 1e-9 if glm and not glm["separated"][0] and glm["condition"][0] < 1e4 else 1e-5
