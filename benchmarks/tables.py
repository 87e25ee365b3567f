"""The tables that the benchmarks run on."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import parity
from benchmarks.measure import BASELINES, cost_of, rscript


def synthetic(
    rows: int, numbers: int = 0, binary: int = 0, factors: int = 0, classes: int = 2
) -> pd.DataFrame:
    """Up to ten columns carry a linear signal. With `classes` 0, the target is a number."""
    random = np.random.default_rng([rows, numbers, binary, factors])
    columns: dict[str, np.ndarray] = {f"b{i}": random.integers(0, 2, rows) for i in range(binary)}
    columns |= {f"f{i}": random.integers(0, 3 + 4 * (i % 5), rows) for i in range(factors)}
    columns |= {f"n{i}": random.normal(size=rows).round(6) for i in range(numbers)}
    table = pd.DataFrame(columns)
    telling = table.iloc[:, :10]
    signal = ((telling - telling.mean()) / telling.std()) @ random.normal(0, 0.6, telling.shape[1])
    for name in table.filter(like="f"):
        table[name] = "level" + table[name].astype(str)
    if binary and not numbers and not factors:
        table["glm"] = expit(signal)  # as the stack's forest sees it
    noisy = signal + random.logistic(size=rows)
    cuts = np.linspace(-1, 1, classes + 1)[1:-1]
    return table.assign(
        y=np.char.add("c", np.digitize(noisy, cuts).astype(str)) if classes else noisy + 20
    )


def real_tables() -> list[Path]:
    """From the folder that PARITY_DATA names."""
    names = [
        "dna_2000x15.csv",
        "house_votes.csv",
        "sonar.csv",
        "soybean.csv",
        "credit.csv",
        "lending_club.csv",
        "penguins.csv",
        "concrete.csv",
    ]
    folder = os.environ.get("PARITY_DATA")
    return [parity.demo_table(), *(Path(folder) / name for name in names if folder)]


@cache
def more_tables() -> list[Path]:
    """From R's mlbench and kernlab. The forests were not tuned on these."""
    folder = rscript().parent.parent / "tables"
    folder.mkdir(exist_ok=True)
    cost_of(rscript(), BASELINES / "more_tables.R", folder)
    return sorted(folder.iterdir())
