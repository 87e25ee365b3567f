"""The published figures, and the scripts in both languages."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from examples import titanic
from tests.support import ROOT, real_table, run_r

SCRIPTS = ["penguins", "concrete", "credit", "sonar", "house_votes"]


@pytest.mark.published
def test_ames():
    script = ROOT / "examples" / "ames.py"
    printed = subprocess.check_output(
        [sys.executable, script, real_table("ames/train.csv")], text=True
    )
    rmsle = {
        name: float(value)
        for name, value in re.findall(r"(?m)^([\w-]+) +(0\.\d{4}) ", printed.split("\nScores")[1])
    }
    assert rmsle.pop("stack") == pytest.approx(0.1290, abs=0.0005)
    del rmsle["blend"]
    assert min(rmsle.values()) == pytest.approx(0.1298, abs=0.0005)
    assert not printed.startswith("Stacking helps")


@pytest.mark.published
def test_titanics_out_of_fold_accuracies():
    passengers = pd.read_csv(real_table("titanic/train.csv"))
    stack = titanic.published_stack().fit(titanic.features(passengers), passengers["Survived"])
    accuracies = (stack.training_outputs_ == passengers[["Survived"]].to_numpy()).mean(axis=0)
    assert accuracies == pytest.approx([0.820, 0.826, 0.819, 0.798, 0.816], abs=0.015)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_seeded_script_gives_the_same_in_python(r, name, monkeypatch):
    script, table = ROOT / "examples" / "scripts" / name, real_table(f"{name}.csv")
    run_r(
        r,
        f"""commandArgs <- function(...) "{table}"; source("{script}.R")
        exactly <- function(x) if (is.factor(x)) as.character(x) else sprintf("%a", x)
        writeLines(exactly(predicted), "predicted")
        writeLines(exactly(importances), "importances")""",
    )
    monkeypatch.setattr(sys, "argv", [name, str(table)])
    ours = runpy.run_path(f"{script}.py")
    for what in ("predicted", "importances"):
        own, theirs = np.ravel(ours[what], "F"), Path(what).read_text().splitlines()
        assert own.tolist() == (theirs if own.dtype == object else [*map(float.fromhex, theirs)])


def test_the_manual_shows_one_of_those_scripts():
    page = (ROOT / "docs" / "matching-r.md").read_text(encoding="utf-8")
    for suffix in ("R", "py"):
        assert (ROOT / "examples" / "scripts" / f"penguins.{suffix}").read_text() in page
