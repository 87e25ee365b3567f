"""A Dask cluster as joblib's back end."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from importlib import metadata
from typing import Any

import joblib
from joblib._dask import DaskDistributedBackend

from parity.errors import InputError

_PATIENCE = 10  # seconds, for the scheduler and again for its first worker


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Told of one thread in the cluster, joblib would do the work itself."""
        return max(2, int(super().effective_n_jobs(n_jobs)))

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Any:
        """joblib would wait for ever for a task that Dask has given up on."""

        def report_failure(done: Future[Any]) -> None:
            if error := done.exception():
                callback(InputError(f"The Dask cluster could not run a fold: {error!r}"))

        future = super().submit(func, callback)
        future.add_done_callback(report_failure)
        return future


def sealed(task: Callable[[int], Any]) -> Callable[[int], Any]:
    """The task as bytes that only the worker opens, so that the scheduler needs none of our code,
    and a worker that lacks the user's fails the task instead of stalling."""
    contents = pickle.dumps(joblib.wrap_non_picklable_objects(task, keep_wrapper=False))

    def open_and_run(index: int) -> Any:
        from threadpoolctl import threadpool_limits

        from parity.runtime.user_code import explained

        with explained("Loading the recipe on a Dask worker"):
            opened = pickle.loads(contents)
        with threadpool_limits(1):
            return opened(index)

    return open_and_run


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
        with joblib.parallel_config(_Backend(client=client), n_jobs=-1):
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
