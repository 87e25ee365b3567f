"""What many tests share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from parity.data.loading import load_dataset
from parity.options import PreparedOptions

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests" / "data" / "inputs"
PORTS = ROOT / "tests" / "data" / "ports"
TABLES = ROOT / "tests" / "data" / "tables"
MIXED = INPUTS / "ordinary_mixed.csv"
PARITY = [sys.executable, "-m", "parity"]
QUICK = {"trees": 15, "folds": 3, "progress": False}


def real_table(name):
    """A table that the project may not redistribute."""
    folder = os.environ.get("PARITY_DATA")
    if not folder:
        pytest.skip(f"set PARITY_DATA to a folder that holds {name}")
    return Path(folder) / name


def make_table(rows=120, seed=0, classes=("no", "yes")):
    """Two numbers and a factor that matter. With no classes, the target is a number."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 2)).round(4), columns=["a", "b"])
    table["kind"] = random.choice(["blue", "green", "red"], rows)
    signal = table["a"] - table["b"] + (table["kind"] == "red") + random.normal(size=rows)
    table["y"] = pd.qcut(signal, len(classes), classes).astype(str) if classes else 10 + signal
    return table


def load(source, task=None, **options):
    chosen = PreparedOptions.given(**{"target": "y", **options})
    return load_dataset(source, chosen, task)


def run_parity(*arguments, **settings):
    return subprocess.run(
        [*PARITY, *map(str, arguments)], capture_output=True, text=True, **settings
    )


def without_r(tmp_path):
    """An environment in which no R can be found."""
    environment = {name: value for name, value in os.environ.items() if name != "R_HOME"}
    return environment | {
        "PATH": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
        "HOME": str(tmp_path),
    }


def run_r(r, code):
    subprocess.run([r.home / "bin" / "Rscript", "-"], input=code, text=True, check=True)


def script(text):
    Path("own.R").write_text(text, encoding="utf-8")
    return "own.R"


def saved_csv(table, name="t.csv"):
    table.to_csv(name, index=False)
    return name
