import json
import subprocess
from pathlib import Path

import pytest

import parity
from tests.support import INPUTS, MIXED, ROOT, real_table, run_parity, without_r

ORIGINAL = json.loads((ROOT / "tests" / "data" / "original-results.json").read_text())
RUNS = pytest.mark.parametrize(
    "run", ORIGINAL, ids=lambda r: f"{r['file']}-{r['seed']}-{r['stacking']}"
)


def table_of(run):
    return (
        parity.demo_table() if run["file"] == parity.demo_table().name else real_table(run["file"])
    )


@RUNS
def test_the_exact_engine_gives_the_originals_counts(run):
    result = parity.replay(table_of(run), "y", seed=run["seed"], stacking=run["stacking"])
    assert result.rounds == run["rounds"]


@pytest.mark.parametrize("run", [ORIGINAL[0], ORIGINAL[-1]], ids=lambda run: run["file"])
def test_r_gives_the_originals_counts(r, run):
    result = parity.replay(
        table_of(run), "y", seed=run["seed"], stacking=run["stacking"], engine="r"
    )
    assert result.rounds == run["rounds"]


def test_the_command_needs_no_r(tmp_path):
    done = run_parity(
        "replay",
        parity.demo_table(),
        "--target=y",
        "--no-stacking",
        "--json",
        env=without_r(tmp_path),
    )
    assert json.loads(done.stdout)["rounds"] == ORIGINAL[1]["rounds"]


def test_the_r_files_run_with_rscript_alone(r):
    script = ROOT / "r_reference" / "replay.R"
    printed = subprocess.check_output([r.home / "bin" / "Rscript", script, MIXED, "5"], text=True)
    rounds = [[int(n) for n in line.split()[1:]] for line in printed.splitlines()[1:11]]
    assert rounds == parity.replay(MIXED, "y", seed=5).rounds


def test_it_counts_the_rows_that_it_drops_and_says_how_it_differs_from_k_fold():
    result = parity.replay(INPUTS / "missing_values.csv", "y", trees=5)
    assert "4 incomplete rows" in " ".join(result.notes)
    assert "not k-fold" in result.answer


def test_a_scripts_own_functions_run_and_can_read_the_global_data(r):
    Path("own.R").write_text("""
        cv <- function(d, k) split(data[1:100, ], rep_len(1:k, 100))
        score <- function(p, r) c(length(p), nrow(data), 7, 8)
    """)
    result = parity.replay(MIXED, "y", r_script="own.R", trees=5, folds=4)
    assert result.rounds == [[25, 150, 7, 8]] * 4
    assert "Called from own.R: cv, score." in result.notes


@pytest.mark.parametrize("engine", ["exact", "r"])
def test_what_would_stop_the_original_is_a_clear_error(r, engine):
    with pytest.raises(parity.InputError, match=r"(?i)round 1.*53"):
        parity.replay(INPUTS / "levels_54.csv", "y", engine=engine, stacking=False)
