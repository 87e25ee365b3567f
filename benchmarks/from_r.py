"""What replaces a piece of R, beside that piece."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

import parity
import r_reference
from benchmarks.measure import BASELINES, cost_of, header, row, rscript, seconds
from benchmarks.tables import synthetic

PARITY = Path(sys.executable).with_name("parity")
FORMULA = "y ~ n0 * f0 + n1 + n2 + n3 + n4 + n5 + f1 + f2"


def report(job: str, baseline: str, theirs: float, ours: float) -> None:
    row(job, baseline, theirs, ours, theirs / ours)


def models(folder: Path, rows: int) -> None:
    table = synthetic(rows, 6, factors=3).assign(y=lambda table: (table["y"] == "c1") * 1)
    table.to_csv(folder / "table.csv", index=False)
    printed = cost_of(rscript(), BASELINES / "models.R", folder, FORMULA).printed
    fitting, *predicting = map(float, printed.split())
    ours = seconds(lambda: parity.RGlm(FORMULA, "binomial").fit(table), 3)
    report(f"`RGlm`, {rows:,} rows", "`glm`", fitting, ours)
    theirs = seconds(lambda: smf.glm(FORMULA, table, family=sm.families.Binomial()).fit(), 3)
    report(f"`RGlm`, {rows:,} rows", "statsmodels", theirs, ours)
    for name, theirs in zip(["glm", "forest"], predicting, strict=True):
        ours = seconds(partial(read_and_predict, folder / f"{name}.rds", table), 3)
        report(
            f"`read_r_model` and `predict`, {name}, {rows:,} rows",
            "`readRDS` and `predict`",
            theirs,
            ours,
        )


def read_and_predict(path: Path, table: pd.DataFrame) -> None:
    parity.read_r_model(path).predict(table)


def main() -> None:
    header("Job", "Baseline", "Its seconds", "Ours", "× faster")
    with tempfile.TemporaryDirectory() as folder:
        for rows in (1000, 100_000):
            models(Path(folder), rows)
        demo, out = parity.demo_table(), f"--out={folder}"
        script = Path(r_reference.__file__).with_name("replay.R")
        theirs = cost_of(rscript(), script, demo)
        ours = cost_of(PARITY, "audit", script, out, "--", demo)
        report("`parity audit replay.R`", "`Rscript`", theirs.seconds, ours.seconds)
        compare = [PARITY, "compare", demo, "--target=y", "--engine=exact", out]
        theirs = cost_of(*compare)
        ours = cost_of(*compare, "--reference", demo.with_suffix(".parity"))
        report("`parity compare --reference`", "live R", theirs.seconds, ours.seconds)
