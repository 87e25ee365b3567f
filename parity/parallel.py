"""Run numbered tasks on this machine's cores or on a Dask cluster, through joblib."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import metadata
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from parity.errors import InputError
from parity.options import Options
from parity.terminal import tracked

Outcome = TypeVar("Outcome")

_PATIENCE = 10  # seconds, for the scheduler and again for its first worker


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
        initializer=signal.signal,  # Ctrl-C is for the parent, which then ends the workers
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )


def has_dask_client() -> bool:
    if "distributed" not in sys.modules:
        return False
    try:
        sys.modules["distributed"].default_client()
    except ValueError:
        return False
    return True


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """The cluster at `address`, or else that of the active client."""
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[dask]" in your clone.') from None
    with ExitStack() as cleanup:
        try:
            client = distributed.default_client() if address is None else None
            client = client or cleanup.enter_context(distributed.Client(address, timeout=_PATIENCE))
            client.wait_for_workers(1, timeout=_PATIENCE)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler with a worker answers at {address or 'the active client'}: "
                f"{error}. Start `dask scheduler`, then `dask worker ADDRESS`."
            ) from None
        _refuse_unfit_workers(client)
        with joblib.parallel_config("dask", n_jobs=-1, client=client):
            yield


def _refuse_unfit_workers(client: Any) -> None:
    def installed() -> str | None:  # nested, so it travels whole to a worker that lacks us
        from importlib import metadata, util

        return metadata.version("stack-parity") if util.find_spec("parity") else None

    wanted = metadata.version("stack-parity")
    for worker, version in client.run(installed, on_error="return").items():
        if version != wanted:
            raise InputError(
                f"The Dask worker at {worker} does not have stack-parity {wanted}. "
                "Install it on every worker."
            )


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
        pool = joblib.Parallel(return_as="generator_unordered", batch_size=1, pre_dispatch="all")
        outcomes = dict(tracked(pool(tasks), count, label, show))
    return [outcomes[index] for index in range(count)]
