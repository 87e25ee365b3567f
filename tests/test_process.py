"""Parity as a process: set-up, interrupts, dying workers, and what is left afterwards."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import parity
from tests.support import MIXED, PARITY, run_parity, without_r

SPINS = 'fit_predict <- function(train, test) { file.create("started"); repeat {} }'


def start(tmp_path, *arguments):
    (tmp_path / "scratch").mkdir()
    return psutil.Popen(
        [*PARITY, *map(str, arguments), "--target=y", "--jobs=2"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        env=os.environ | {"TMPDIR": str(tmp_path / "scratch")},
    )


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def assert_nothing_is_left(children):
    def is_gone(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(is_gone, children)))
    assert not list(Path("reports").iterdir())
    assert not list(Path("scratch").iterdir())


def interrupt(process):
    children = process.children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, "Traceback" in said) == (130, False)
    assert_nothing_is_left(children)
    return children


def test_ctrl_c_inside_r(r, tmp_path):
    Path("spins.R").write_text(SPINS)
    process = start(tmp_path, "compare", MIXED, "--r-script=spins.R")
    wait_for(Path("started").exists)
    assert len(interrupt(process)) >= 2  # both R workers


@pytest.mark.parametrize("recipe", ["glm-forest", "oof-boost"])
def test_ctrl_c_among_threads_or_processes(tmp_path, recipe):
    process = start(tmp_path, "check", parity.demo_table(), f"--recipe={recipe}", "--trees=20000")
    assert "Fitting" in process.stderr.readline()
    time.sleep(3)
    interrupt(process)


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_r_does_not_outlive_its_parent(r, tmp_path, ending):
    Path("spins.R").write_text(SPINS)
    process = start(tmp_path, "compare", MIXED, "--r-script=spins.R")
    wait_for(Path("started").exists)
    children = process.children(recursive=True)
    process.send_signal(ending)
    assert_nothing_is_left(children)


def test_worker_processes_do_not_outlive_a_killed_parent(tmp_path):
    Path("slow.py").write_text(
        "import pathlib, time, parity\n"
        "class Slow(parity.RGlmClassifier):\n"
        "    def fit(self, X, y): pathlib.Path('started').touch(); time.sleep(999)\n"
        "stack = parity.Stack([('slow', Slow())], Slow())"
    )
    process = start(tmp_path, "check", MIXED, "--recipe=slow:stack")
    wait_for(Path("started").exists)
    children = process.children(recursive=True)
    process.kill()
    assert_nothing_is_left(children)


def test_a_killed_r_worker_is_reported_with_its_fold(r, tmp_path):
    Path("spins.R").write_text(SPINS)
    process = start(tmp_path, "compare", MIXED, "--r-script=spins.R")
    wait_for(Path("started").exists)
    children = process.children()
    children[0].kill()
    said = process.communicate(timeout=60)[1]
    assert process.returncode == 3
    assert "Error: R died in fold " in said
    assert "SIGKILL" in said
    assert_nothing_is_left(children)


def test_without_r_compare_says_how_to_get_it_and_the_demo_runs_the_rest(r, tmp_path):
    environment = without_r(tmp_path)
    for arguments in (["compare", MIXED, "--target=y"], ["doctor"]):
        done = run_parity(*arguments, env=environment)
        assert (done.returncode, "parity setup-r" in done.stderr) == (3, True)
    done = run_parity("demo", "--trees=5", env=environment)
    assert (done.returncode, "parity setup-r" in done.stderr) == (0, True)
    assert [folder.name.split("-")[0] for folder in Path("reports").iterdir()] == ["check"]


def test_doctor_prefers_r_home_then_the_path_and_says_why_an_r_is_passed_over(r, tmp_path):
    on_path = os.environ | {"PATH": f"{r.home / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    assert (
        "(from R_HOME): R 4." in run_parity("doctor", env=on_path | {"R_HOME": str(r.home)}).stdout
    )
    printed = run_parity("setup-r", env=on_path | {"R_HOME": str(tmp_path)}).stdout
    assert "(from R_HOME) cannot be used: that folder holds no R" in printed
    assert "(from the PATH): R 4." in printed


def test_an_unwritable_folder_is_found_before_the_data_is_read(cli):
    Path("file").touch()
    code, _, said = cli("check", "absent.csv", "--target=y", "--out=file/reports")
    assert (code, "Cannot write to file/reports" in said) == (2, True)


@pytest.mark.parametrize(
    "arguments", [["check"], ["check", MIXED], ["check", "absent.csv", "--target=y"], ["chek"]]
)
def test_wrong_usage_exits_with_2(cli, arguments):
    code, printed, said = cli(*arguments)
    assert (code, printed, "Error" in said) == (2, "", True)


def test_importing_parity_and_its_command_line_loads_nothing_heavy():
    heavy = {"sklearn", "numba", "rpy2", "pandas", "numpy"}
    program = f"import sys, parity.cli; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
