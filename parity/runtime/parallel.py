"""Run numbered tasks on this machine's cores."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from parity.options import Options
from parity.runtime import user_code
from parity.runtime.process import set_up_worker

Task = Callable[[int], Any]
Runner = Callable[[Task, int], Iterator[tuple[int, Any]]]  # gives tasks' outcomes as they finish


def job_count(options: Options) -> int:
    return options.jobs or int(joblib.cpu_count())


def run_alone(task: Task, index: int) -> tuple[int, Any]:
    # A model's own pools would fight ours for the cores.
    with joblib.parallel_config("sequential"):
        return index, task(index)


@dataclass(frozen=True)
class Cores:
    """Threads suit work that releases the GIL or waits for R: nothing to start or to copy."""

    jobs: int
    use_threads: bool

    def as_joblibs(self) -> Any:
        if self.use_threads:
            return joblib.parallel_config("threading", n_jobs=self.jobs)
        return joblib.parallel_config(
            "loky",
            n_jobs=self.jobs,
            inner_max_num_threads=1,
            max_nbytes=None,  # a memory-mapped copy would outlive an interrupted run
            initializer=set_up_worker,
            initargs=(os.getpid(), user_code.generation()),  # workers last while these are equal
        )

    def __call__(self, task: Task, count: int) -> Iterator[tuple[int, Any]]:
        # Threads in BLAS would also make sums depend on the machine.
        with self.as_joblibs(), threadpool_limits(1):
            pool = joblib.Parallel(return_as="generator_unordered", batch_size=1)
            yield from pool(joblib.delayed(run_alone)(task, index) for index in range(count))
