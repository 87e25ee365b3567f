"""A real Dask scheduler and two worker processes, on loopback."""

import os
import runpy
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import venv
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import parity
from tests.support import MIXED, ROOT
from tests.test_manual import blocks_of

OPTIONS = {"trees": 300, "progress": False}
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None}


@pytest.fixture
def cluster():
    with LocalCluster(n_workers=0, **LOOPBACK) as scheduler:
        workers = []

        def start_worker(python=sys.executable):
            command = [
                python,
                "-I",
                "-m",
                "distributed.cli.dask_worker",
                scheduler.scheduler_address,
            ]
            options = ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
            workers.append(subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL))
            return workers[-1]

        yield scheduler, start_worker
        for worker in workers:
            worker.kill()
            worker.wait()


def test_the_result_equals_the_local_one_even_if_a_worker_is_killed(cluster):
    scheduler, start_worker = cluster
    local = parity.check(MIXED, "y", **OPTIONS)
    doomed, _ = start_worker(), start_worker()
    scheduler.wait_for_workers(2, timeout=60)
    tasks = scheduler.scheduler.task_prefixes

    def kill_once_work_is_under_way():
        while not any(prefix.state_counts["memory"] for prefix in list(tasks.values())):
            time.sleep(0.005)
        doomed.kill()

    threading.Thread(target=kill_once_work_is_under_way, daemon=True).start()
    assert parity.check(MIXED, "y", scheduler=scheduler.scheduler_address, **OPTIONS) == local
    assert doomed.poll() is not None

    with Client(scheduler):
        before = scheduler.scheduler.n_tasks
        assert parity.check(MIXED, "y", **OPTIONS) == local
        assert scheduler.scheduler.n_tasks == before + 30


def test_a_cluster_that_loses_every_worker(cluster, monkeypatch):
    scheduler, start_worker = cluster
    doomed = start_worker()
    scheduler.wait_for_workers(1, timeout=60)
    monkeypatch.setattr("parity.runtime.cluster._PATIENCE", 2)

    def kill_once_there_is_work():
        while not scheduler.scheduler.tasks:
            time.sleep(0.005)
        doomed.kill()

    threading.Thread(target=kill_once_there_is_work, daemon=True).start()
    with pytest.raises(parity.InputError, match="lost every worker"):
        parity.check(MIXED, "y", scheduler=scheduler.scheduler_address, **OPTIONS)


def test_a_worker_without_the_package(cluster):
    scheduler, start_worker = cluster
    # A path file lends the libraries, but not the editable install that another path file adds.
    venv.create("bare")
    (packages,) = Path("bare").glob("lib/*/site-packages")
    (packages / "lent.pth").write_text(str(Path(pytest.__file__).parent.parent))
    start_worker("bare/bin/python")
    scheduler.wait_for_workers(1, timeout=60)
    with pytest.raises(parity.InputError, match="does not have stack-parity"):
        parity.check(MIXED, "y", scheduler=scheduler.scheduler_address)


def test_a_recipe_that_the_worker_cannot_import(cluster):
    scheduler, start_worker = cluster
    start_worker()
    scheduler.wait_for_workers(1, timeout=60)
    Path("only_here.py").write_text(
        "import parity\n"
        "class Glm(parity.RGlmClassifier): pass\n"
        "stack = parity.Stack([('glm', Glm())], Glm())"
    )
    with pytest.raises(parity.InputError, match="No module named 'only_here'"):
        parity.check(MIXED, "y", recipe="only_here:stack", scheduler=scheduler.scheduler_address)


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr("parity.runtime.cluster._PATIENCE", 1)
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(parity.InputError, match="No Dask scheduler"):
            parity.check(MIXED, "y", scheduler=f"tcp://127.0.0.1:{unlistening.getsockname()[1]}")


def test_the_manuals_commands_on_loopback(cli):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = str(free.getsockname()[1])
    shutil.copy(MIXED, "data.csv")
    blocks = blocks_of(ROOT / "docs" / "clusters.md")
    shell, program = (
        code.replace("10.0.0.1", "127.0.0.1").replace("8786", port) for _, code in blocks
    )
    *servers, check = (shlex.split(line, comments=True)[1:] for line in shell.splitlines())
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    dask = Path(sys.executable).with_name("dask")
    started = [
        subprocess.Popen([dask, *words, *local], start_new_session=True) for words in servers
    ]
    try:
        with Client(f"tcp://127.0.0.1:{port}", timeout=60) as client:
            client.wait_for_workers(1, timeout=60)
        assert cli(*check)[0] == 0
        Path("example.py").write_text(program)
        assert runpy.run_path("example.py")["result"].data.rows == 150
    finally:
        for process in started:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
