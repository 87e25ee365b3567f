"""Parity as an assertion in your own test suite."""

from typing import Any

from parity.api import compare
from parity.errors import InputError
from parity.options import Location
from parity.report.drawn import CompareReport
from parity.results.compare import STATUSES, Status
from parity.wording import suggestion


def assert_parity(
    data: Any, target: str, *, status: Status = "equivalent", **options: Any
) -> CompareReport:
    """Run `parity.compare`, and fail with the diagnosis unless it gives `status` or better."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    if status not in STATUSES:
        raise InputError(f"There is no status {status!r}. {suggestion(status, STATUSES)}")
    result = compare(data, target, **{"progress": False, **options})
    if result.status is None or STATUSES.index(result.status) > STATUSES.index(status):
        raise AssertionError(f"Required {status}, but found {result.status}.\n\n{result}")
    return result


def assert_same_fit(model: Any, results: Location) -> None:
    """Fail unless a fitted model gives the results of R's that `audit` stored in this file."""
    import numpy as np

    from parity.auditing.checks import check_fit

    __tracebackhide__ = True
    with np.load(results, allow_pickle=False) as stored:
        faults = [check for check in check_fit(model, dict(stored)) if check.fault]
    if faults:
        raise AssertionError(
            f"The fit differs from R's, first in the {faults[0].name}: {faults[0].fault}."
        )
