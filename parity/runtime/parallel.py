"""Run numbered tasks on this machine's cores or on a Dask cluster, through joblib."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from parity.options import Options
from parity.runtime.process import set_up_worker
from parity.runtime.terminal import tracked

Outcome = TypeVar("Outcome")


def job_count(options: Options) -> int:
    return options.jobs or int(joblib.cpu_count())


def on_threads(jobs: int) -> Any:
    """For work that releases the GIL or waits for R: nothing to start, and nothing to copy."""
    return joblib.parallel_config("threading", n_jobs=jobs)


def on_processes(jobs: int) -> Any:
    return joblib.parallel_config(
        "loky",
        n_jobs=jobs,
        inner_max_num_threads=1,
        max_nbytes=None,  # a memory-mapped copy would outlive an interrupted run
        initializer=set_up_worker,
    )


def has_dask_client() -> bool:
    if "distributed" not in sys.modules:
        return False
    try:
        sys.modules["distributed"].default_client()
    except ValueError:
        return False
    return True


def run_all(task: Callable[[int], Outcome], count: int, label: str, show: bool) -> list[Outcome]:
    """`task(0)` to `task(count - 1)`, wherever the enclosing `on_…` says."""

    def numbered(index: int) -> tuple[int, Outcome]:
        # A model's own pools would fight ours for the cores.
        with joblib.parallel_config("sequential"):
            return index, task(index)

    # The data travels inside `task`. As an argument, Dask would park it on one worker, and lose
    # it with that worker.
    tasks = (joblib.delayed(numbered)(index) for index in range(count))
    with threadpool_limits(1):  # threads in BLAS would also make sums depend on the machine
        pool = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        outcomes = dict(tracked(pool(tasks), count, label, show))
    return [outcomes[index] for index in range(count)]
