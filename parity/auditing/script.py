"""Run the script in R. This imports little, so that the script starts at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parity.errors import InputError, RUnusableError
from r_reference.session import RDied, RError
from r_reference.workers import RWorkers

MOST_FITS_CHECKED = 20


def run_script(script: Path, arguments: Sequence[str], workers: RWorkers) -> Any:
    if not script.is_file():
        raise InputError(f"{script} is not a file.")
    if not workers.ready():
        raise RUnusableError(workers.advice())
    try:
        return workers.sessions[0].call(
            "run_audit", str(script), tuple(arguments), MOST_FITS_CHECKED
        )
    except RError as error:
        raise InputError(f"R stopped with {script}: {error}") from None
    except RDied as error:
        raise RUnusableError(f"R died with {script}: {error}.") from None
