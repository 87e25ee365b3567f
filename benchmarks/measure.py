"""Timing, memory and printing, for all benchmarks."""

import os
import subprocess
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from r_reference.install import install_r
from r_reference.locate import COMPLETE, private_prefix

BASELINES = Path(__file__).parent / "baselines"


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


def cost_of(*command: object, codes: Sequence[int] = (0,), **environment: str) -> Cost:
    """Wall time and peak resident memory of a whole process."""
    started = time.perf_counter()
    process = subprocess.Popen(
        [str(word) for word in command],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | environment,
    )
    assert process.stdout
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in codes:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(seconds, usage.ru_maxrss / 1024, printed)


def best_of(times: int, *command: object, codes: Sequence[int] = (0,)) -> Cost:
    return min(cost_of(*command, codes=codes) for _ in range(times))


@cache
def rscript() -> Path:
    """An R of the benchmarks' own, since users of parity need no peers."""
    prefix = private_prefix().with_name("r-benchmarks")
    if not (prefix / COMPLETE).exists():
        install_r(prefix, ["r-ranger", "r-superlearner"])
    return prefix / "bin" / "Rscript"


def header(*names: str) -> None:
    row(*names)
    row("---", *["--:"] * (len(names) - 1))


def row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
