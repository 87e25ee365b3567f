"""How reading and preparing grow with the rows."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import cost_of, header, row
from benchmarks.tables import synthetic

PROGRAM = """
import sys, time, psutil
from parity.data.loading import load_dataset
from parity.data.prepare import Preparation
from parity.options import PreparedOptions
idle, started = psutil.Process().memory_info().rss / 2**20, time.perf_counter()
features = load_dataset(sys.argv[1], PreparedOptions(target="y"), None).features
Preparation().fit(features).transform(features)
print(time.perf_counter() - started, idle)
"""


def main() -> None:
    header("Rows × (15 numbers + 5 factors)", "Seconds", "MB above an idle process")
    with tempfile.TemporaryDirectory() as folder:
        for rows in (10_000, 100_000, 1_000_000):
            synthetic(rows, numbers=15, factors=5).to_csv(
                path := Path(folder) / "t.csv", index=False
            )
            cost = cost_of(sys.executable, "-c", PROGRAM, path)
            seconds, idle = map(float, cost.printed.split())
            row(f"{rows:,}", seconds, round(cost.megabytes - idle))
