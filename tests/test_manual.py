"""Every code block of the README and the docs runs, in order, in a folder with a reader's files."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.support import MIXED, ROOT, run_r

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Installing and testing are what CI itself does, from the wheel.
RUN_BY_CI = {
    "pip install .": 'pip install --quiet "$wheel"',
    "parity demo": "parity demo >",
    'RPY2_CFFI_MODE=ABI pip install ".[r]"': '"$wheel[r]"',
    "make test": "make test",
}


def blocks_of(page):
    return re.findall(r"(?s)```(\w*)\n(.*?)```", page.read_text(encoding="utf-8"))


@pytest.fixture
def _readers_files(r, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "examples" / "logistic", ".", dirs_exist_ok=True)
    shutil.copy(MIXED, "data.csv")
    pd.read_csv(MIXED).drop(columns="y").to_csv("new.csv", index=False)
    run_r(
        r,
        'saveRDS(glm(y ~ ., binomial, read.csv("data.csv", stringsAsFactors = TRUE)), "model.rds")',
    )
    monkeypatch.setattr(sys, "argv", ["example.py", "data.csv"])


@pytest.mark.usefixtures("_readers_files")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks_of(p) and p.stem != "clusters"], ids=lambda page: page.stem
)
def test_the_page(r, cli, page):
    ci = (ROOT / ".ci" / "run").read_text() + (ROOT / "tests" / "check_wheel.sh").read_text()
    for language, code in blocks_of(page):
        if language == "python":
            Path("example.py").write_text(code, encoding="utf-8")
            for name, defined in runpy.run_path("example.py").items():
                if name.startswith("test_"):
                    defined()
                elif name == "recipe":
                    assert (
                        cli(
                            "check",
                            "data.csv",
                            "--target=y",
                            "--recipe=example:recipe",
                            "--trees=5",
                            "--jobs=1",
                        )[0]
                        == 0
                    )
        elif language == "r":
            run_r(r, f'commandArgs <- function(...) "data.csv"\n{code}')
            if code.startswith("fit_predict"):
                Path("model.R").write_text(code, encoding="utf-8")
                assert (
                    cli(
                        "compare",
                        "data.csv",
                        "--target=y",
                        "--r-script=model.R",
                        "--port=port:fixed",
                    )[0]
                    == 0
                )
        else:
            assert language == "sh"
            for line in code.splitlines():
                if line in RUN_BY_CI:
                    assert RUN_BY_CI[line] in ci
                    continue
                program, *words = shlex.split(line, comments=True)
                assert (program, cli(*words)[0]) == ("parity", int("first_try" in line))
