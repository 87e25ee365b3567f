"""Timing, memory and printing, for all benchmarks."""

import os
import subprocess
import sys
import timeit
from collections.abc import Callable, Sequence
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


# A child's peak memory counts that of the process it was forked from, so a small one starts it.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.call(sys.argv[1:], stderr=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
print(code, time.perf_counter() - started, peak, file=sys.stderr)
"""


def cost_of(*command: object, codes: Sequence[int] = (0,), **environment: str) -> Cost:
    """Wall time and peak resident memory of a whole process."""
    words = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    code, seconds, megabytes = done.stderr.split()
    if int(code) not in codes:
        raise subprocess.CalledProcessError(int(code), words[3:])
    return Cost(float(seconds), float(megabytes), done.stdout)


def seconds(work: Callable[[], object], times: int = 1) -> float:
    return min(timeit.repeat(work, "gc.enable()", number=1, repeat=times))


def best_of(times: int, *command: object, codes: Sequence[int] = (0,)) -> Cost:
    return min(cost_of(*command, codes=codes) for _ in range(times))


@cache
def rscript() -> Path:
    """An R of the benchmarks' own, since users of parity need no peers."""
    prefix = private_prefix().with_name("r-benchmarks")
    if not (prefix / COMPLETE).exists():
        install_r(prefix, ["r-ranger", "r-mlbench", "r-kernlab"])
    return prefix / "bin" / "Rscript"


def header(*names: str) -> None:
    row(*names)
    row("---", *["--:"] * (len(names) - 1))


def row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
