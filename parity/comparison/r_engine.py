"""Live R, which runs a whole fold at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from parity.comparison.r_side import Reply, RSide, table_for_r
from parity.errors import InputError, RUnusableError
from parity.evaluation.loop import Fold
from parity.options import Location
from parity.wording import listed, quoted
from r_reference.session import RDied, RError
from r_reference.workers import RWorkers

# R reserves 2n + 1 nodes for every tree. Fitting took up to 65 bytes for each when measured,
# and reading the trees out takes some more.
_BYTES_PER_NODE = 80
_MOST_NODES = 2**30 - 1  # R cannot hand a longer array to C


class REngine(RSide):
    def __init__(self, workers: RWorkers, trees: int, script: Location | None) -> None:
        if script and not Path(script).is_file():
            raise InputError(f"--r-script {script} is not a file.")
        if not workers.ready():
            raise RUnusableError(workers.advice())
        self.workers, self.trees, self.script = workers, trees, script
        self.versions, self.defined = workers.versions, []
        for session in workers.sessions if script else []:
            with self._reported("at the start"):
                self.defined = [name for (name,) in session.call(".source_script", str(script))]
        if script and not self.defined:
            raise InputError(
                f"{script} defines neither fit_predict nor any of the experiment's functions (cv, "
                "cv.training, cv.test, stacking, score, fit_glm, fit_forest), so it would not run."
            )

    def make_room_for_forests(self, rows: int) -> None:
        self.workers.keep_at_most(_forests_that_fit(rows, self.trees))

    def call(self, where: str, function: str, *arguments: Any, hint: str = "") -> Any:
        with self.workers.borrow() as session, self._reported(where, hint):
            return session.call(function, *arguments)

    def replies(self, fold: Fold, arms: tuple[str, ...], hint: str) -> dict[str, Reply]:
        arguments = (
            table_for_r(fold),
            len(fold.train.y),
            fold.train.target,
            fold.seed,
            self.trees,
            arms,
        )
        return dict(self.call(f"in {fold.name}", "run_fold", *arguments, hint=hint))

    def notes(self) -> list[str]:
        if not self.script:
            return []
        sessions, script = self.workers.sessions, Path(self.script).name
        called = {name for session in sessions for (name,) in session.call(".functions_called")}
        if not called:
            raise InputError(
                f"{script} played no part: this run calls none of its functions "
                f"({listed(self.defined)}). compare calls fit_predict, or else fit_glm, stacking, "
                "fit_forest and score; replay calls all but fit_predict."
            )
        warnings = sorted(set().union(*(session.warnings for session in sessions)))
        notes = [f"Called from {script}: {listed(n for n in self.defined if n in called)}."]
        return notes + ([f"R warned: {quoted(warnings)}."] if warnings else [])

    @contextmanager
    def _reported(self, where: str, hint: str = "") -> Iterator[None]:
        place = f"{where} with {self.script}" if self.script else where
        try:
            yield
        except RError as error:
            raise InputError(f"R stopped {place}: {error}{hint}") from None
        except RDied as error:
            raise RUnusableError(
                f"R died {place}: {error}. If it ran out of memory, lower --trees or --jobs."
            ) from None


def _forests_that_fit(rows: int, trees: int) -> int:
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
