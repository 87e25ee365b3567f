"""`audit` runs a script as Rscript does, and finds its fits again in Python."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import parity
from tests.support import MIXED, ROOT, real_table, run_parity, script, without_r

VARIED = """library(randomForest); library(splines)
d <- cbind(iris, kind = factor(sample(c("b", "a"), 150, TRUE), letters[3:1]), text = c("x", "Y"))
forest <- randomForest(Species ~ ., d[sample(150, 99), ], ntree = sample(9:19, 1), importance = T)
randomForest(d[2:4], d[[1]], ntree = 5, weights = runif(150), replace = FALSE, maxnodes = 7)
randomForest(d[1:4], d$Species, ntree = 5, strata = d$text, sampsize = c(9, 19), classwt = 1:3)
degree <- 2
lm(d$Sepal.Length ~ poly(d[, 2], degree) + kind, d, subset = Petal.Width > 0.3)
fit <- function(rows) glm(kind == "a" ~ . - kind, binomial, d[rows, ], weights = rep(1:2, 40))
fit(sample(150, 80, TRUE))
lm(Sepal.Width ~ text, d[sample(150, 50), ], offset = residuals(lm(Sepal.Length ~ 1, d[1:50, ])))
if (sys.nframe() == 0) writeLines(c(commandArgs(TRUE), runif(1), predict(forest)), "ended.txt")
"""


def test_capturing_changes_nothing_and_reproduce_py_needs_no_r(r, cli, tmp_path):
    path = script(f"set.seed(1); {VARIED}")
    subprocess.run([r.home / "bin" / "Rscript", path, "-x", "a b"], check=True, capture_output=True)
    expected = Path("ended.txt").rename("expected.txt").read_text()
    code, printed, _ = cli("audit", path, "--json", "--", "-x", "a b")
    fits = json.loads(printed)["fits"]
    assert [(fit["line"], fit["status"]) for fit in fits] == [
        (n, "identical") for n in (3, 4, 5, 7, 8, 10, 10)
    ]
    assert (code, Path("ended.txt").read_text()) == (0, expected)

    (folder,) = Path("reports").iterdir()
    assert parity.load(folder).passed
    command = [sys.executable, folder / "reproduce.py"]
    settings = {"capture_output": True, "text": True}
    assert (
        subprocess.run(command, env=without_r(tmp_path), **settings).stdout.count("equals R's") == 7
    )
    with np.load(folder / "fit-1.npz") as stored:
        altered = dict(stored)
    altered["marks"][4, 0] += 1
    np.savez(folder / "fit-1.npz", **altered)
    assert "first in the trees: tree 5" in subprocess.run(command, **settings).stderr


def test_an_error_has_its_line_and_the_fits_before_it_are_reported(r, cli):
    path = script(
        "lm(dist ~ cut(speed, 3), cars)\nf <- function() {\n  stop('no luck')\n}\nlm(dist ~ "
        "speed, cars)\nf()"
    )
    code, printed, _ = cli("audit", path, "--json")
    result = json.loads(printed)
    assert (code, result["error"]) == (2, "own.R stopped on line 3: no luck")
    assert [fit["status"] for fit in result["fits"]] == ["unsupported", "identical"]
    assert "cut()" in result["fits"][0]["detail"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("x <- 1; quit()", "made no randomForest, glm or lm fit"),
        ("sqrt <- function(x) x^0.4\nlm(dist ~ sqrt(speed), cars)", "function of the script's own"),
        (
            "f <- poisson(); f$variance <- sqrt\nglm(dist ~ speed, f, cars)",
            "First in the coefficients",
        ),
    ],
)
def test_no_fit_and_a_different_fit_do_not_pass(r, cli, code, said):
    status, printed, _ = cli("audit", script(code))
    assert (status, said in " ".join(printed.split())) == (1, True)


def test_a_script_gets_our_standard_input_and_its_own_rule_for_warnings(r):
    code = """options(warn = 2); stopifnot(inherits(try(as.integer("a")), "try-error"))
    lm(y ~ x, read.csv(file("stdin")))"""
    assert run_parity("audit", script(code), input="x,y\n1,2\n2,5\n3,4\n").returncode == 0


def test_of_many_fits_the_first_ones_and_the_last_are_checked(r):
    result = parity.audit(script("for (n in 6:50) lm(dist ~ speed, cars[1:n, ])"))
    assert ([fit.number for fit in result.fits], result.fits_made) == ([*range(1, 20), 45], 45)
    assert result.passed
    assert "between the fits was not tested" in result.answer


def test_the_original_protocol(r):
    result = parity.audit(ROOT / "r_reference" / "replay.R", [MIXED])
    assert (result.passed, result.fits_made) == (True, 20)


@pytest.mark.parametrize("name", ["concrete", "credit", "house_votes", "penguins", "sonar"])
def test_the_example_scripts_without_their_seed(r, name):
    code = (ROOT / "examples" / "scripts" / f"{name}.R").read_text()
    assert parity.audit(
        script(re.sub(r"set\.seed\(.*\)", "", code)), [real_table(f"{name}.csv")]
    ).passed


@pytest.mark.parametrize("page", ["glm", "lm", "randomForest"])
def test_the_examples_on_rs_help_pages(r, page):
    code = f"""library(randomForest)
    lines <- example({page}, give.lines = TRUE)
    for (step in parse(text = lines)) try(eval(step), silent = TRUE) # some need other packages"""
    statuses = [fit.status for fit in parity.audit(script(code)).fits]
    assert "different" not in statuses
    assert statuses.count("identical") >= 0.8 * len(statuses) > 0
