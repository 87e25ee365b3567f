"""Run numbered tasks on a Dask cluster."""

import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from importlib import metadata
from time import monotonic
from typing import Any

import joblib

from parity.errors import InputError
from parity.runtime.parallel import Task

_PATIENCE = 10  # seconds: for the scheduler, for its first worker, and for one after the last


def has_active_client() -> bool:
    with suppress(KeyError, ValueError):
        return bool(sys.modules["distributed"].default_client())
    return False


def on_cluster(address: str | None, task: Task, count: int) -> Iterator[tuple[int, Any]]:
    """On the cluster at `address`, or else on that of the active client."""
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
        waiting = set(client.map(_sealed(task), range(count), pure=False))
        cleanup.callback(client.cancel, list(waiting))
        yield from _as_they_finish(client, waiting)


def _as_they_finish(client: Any, waiting: set[Any]) -> Iterator[tuple[int, Any]]:
    from distributed import KilledWorker, wait

    staffed = monotonic()
    while waiting:
        with suppress(TimeoutError):
            for future in wait(waiting, timeout=1, return_when="FIRST_COMPLETED").done:
                try:
                    # It times out if the worker has died since; Dask then runs the task again.
                    yield future.result(timeout=_PATIENCE)
                except KilledWorker as error:
                    raise InputError(f"The Dask cluster could not run a fold: {error}") from None
                waiting.remove(future)
        if client.nthreads():
            staffed = monotonic()
        elif monotonic() - staffed > _PATIENCE:
            raise InputError(
                f"The Dask cluster lost every worker, and none came back in {_PATIENCE} seconds. "
                "Start one with `dask worker ADDRESS`, and run again."
            )


def _sealed(task: Task) -> Any:
    """The task as bytes that only the worker opens, so that the scheduler needs none of our code,
    and a worker that lacks the user's fails the task instead of stalling. The table travels in
    it too: as an argument, Dask would park it on one worker, and lose it with that worker."""
    contents = pickle.dumps(joblib.wrap_non_picklable_objects(task, keep_wrapper=False))

    def open_and_run(index: int) -> tuple[int, Any]:
        from threadpoolctl import threadpool_limits

        from parity.runtime.parallel import run_alone
        from parity.runtime.user_code import explained

        with explained("Loading the recipe on a Dask worker"):
            opened = pickle.loads(contents)
        with threadpool_limits(1):
            return run_alone(opened, index)

    return open_and_run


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
