"""Each command as a whole process, and each function in a warm one, beside its baseline."""

import json
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

import parity
import r_reference
from benchmarks.measure import BASELINES, best_of, cost_of, header, row, rscript
from benchmarks.tables import synthetic

PARITY = Path(sys.executable).with_name("parity")
REFERENCE = Path(r_reference.__file__).parent


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    trees: int
    folds: int

    def ours(self, verb: str, **options: Any) -> tuple[float, float, Any]:
        """Seconds for the command and for the function, and the command's result."""
        options = {"trees": self.trees, "folds": self.folds} | options
        words = [f"--{name}={value}" for name, value in options.items()]
        out = self.path.parent / "reports"
        command = [PARITY, verb, self.path, "--target=y", "--json", f"--out={out}", *words]
        cost = cost_of(*command)
        if cost.seconds < 10:
            cost = min(cost, best_of(2, *command))
        started = time.perf_counter()
        getattr(parity, verb)(self.path, "y", progress=False, **options)
        return cost.seconds, time.perf_counter() - started, json.loads(cost.printed)

    def report(
        self, job: str, baseline: str, theirs: float, ours: tuple[float, float, Any]
    ) -> None:
        size = f"{self.name}; {self.trees} trees, {self.folds} folds"
        row(job, size, baseline, theirs, ours[0], theirs / ours[0], ours[1], theirs / ours[1])


def time_replay(case: Case) -> None:
    theirs = best_of(2, rscript(), REFERENCE / "replay.R", case.path).seconds
    case.report("`replay`", "`Rscript`", theirs, case.ours("replay"))


def time_compare(case: Case) -> None:
    script = [BASELINES / "fitting_time.R", case.path, case.trees, case.folds, REFERENCE]
    theirs = float(cost_of(rscript(), *script, OPENBLAS_NUM_THREADS="1").printed)
    case.report(
        "`compare` exact", "R's fitting alone", theirs, case.ours("compare", engine="exact")
    )


def time_the_rest(case: Case) -> None:
    folder = case.path.parent
    saved = max(folder.glob("reports/compare-*/result.json"))
    header("Command", "Seconds")
    row("`parity --help`", best_of(5, PARITY, "--help").seconds)
    row("A usage error", best_of(5, PARITY, "check", codes=[2]).seconds)
    row("`parity report`", best_of(3, PARITY, "report", saved, f"--out={folder}").seconds)
    predict = [PARITY, "predict", case.path, case.path, "--target=y", "-o", folder / "new.csv"]
    row(f"`parity predict`, {case.name}", cost_of(*predict).seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:

        def case(name: str, table: pd.DataFrame, *sizes: int) -> Case:
            with tempfile.NamedTemporaryFile(suffix=".csv", dir=folder, delete=False) as file:
                table.to_csv(file, index=False)
            return Case(name, Path(file.name), *sizes)

        table = pd.read_csv(parity.demo_table(), sep="\t")
        demo = case("demo table", table, 500, 10)
        small = case("200 × 5", synthetic(200, 5), 500, 10)
        others = [
            case("20,000 × 20, half factors", synthetic(20_000, 10, factors=10), 50, 4),
            case("200,000 × 20", synthetic(200_000, 20), 10, 2),
        ]
        parity.check(small.path, "y", trees=5, progress=False)  # imports, and compiles if need be

        header(
            "Job", "Table", "Baseline", "Its seconds", "Command", "× faster", "Function", "× faster"
        )
        for each in (demo, small):
            time_replay(each)
        # On 2000 × 500 R's glm diverges, and R does not even match itself.
        wide = case("8000 × 500", synthetic(8000, 500), 50, 2)
        for each in (demo, small, wide, *others):
            time_compare(each)
        print()
        time_the_rest(demo)
