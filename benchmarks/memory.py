"""Peak memory of a whole process that fits a forest, the first compile, and a large `check`."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import cost_of, header, row, rscript
from benchmarks.tables import synthetic

IN_PYTHON = """
import sys, pandas, parity
table = pandas.read_csv(sys.argv[1])
y = table.pop("y")
forest = parity.RForestClassifier(int(sys.argv[2]), random_state=1).fit(table, y)
forest.predict(table[:1000])
print(sum(nodes.nbytes for nodes, *_ in forest.trees_.batches) / 2**20)
"""
IN_R = (
    "a <- commandArgs(TRUE); d <- read.csv(a[1], stringsAsFactors = TRUE); x <- d[names(d) != 'y'];"
    "p <- predict(randomForest::randomForest(x, d$y, ntree = as.integer(a[2])), x[1:1000, ])"
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        synthetic(1000, numbers=20).to_csv(path, index=False)
        python = [sys.executable, "-c", IN_PYTHON, path]
        cold, warm = (cost_of(*python, 1, NUMBA_CACHE_DIR=folder).seconds for _ in range(2))
        print(f"The first compile takes {cold - warm:.1f} s.\n")

        header("Rows × 20", "Trees", "Trees stored, MB", "exact, MB", "R, MB", "Share of R's")
        for rows, trees in [(20_000, 100), (20_000, 500), (200_000, 100)]:
            synthetic(rows, numbers=20).to_csv(path, index=False)
            ours, theirs = cost_of(*python, trees), cost_of(rscript(), "-e", IN_R, path, trees)
            sizes = map(round, [float(ours.printed), ours.megabytes, theirs.megabytes])
            row(rows, trees, *sizes, ours.megabytes / theirs.megabytes)

        options = ["--target=y", "--jobs=2", "--trees=100", "--folds=2", f"--out={folder}"]
        check = cost_of(sys.executable, "-m", "parity", "check", path, *options)
        (report,) = Path(folder).glob("*/report.html")
        print(
            f"\ncheck on 200,000 × 20 with 100 trees and two folds at once: "
            f"{check.megabytes:.0f} MB for both, report {report.stat().st_size / 1000:.0f} kB."
        )
