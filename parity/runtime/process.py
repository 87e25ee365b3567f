"""Parity as a process: what it prints where, and how it ends."""

import atexit
import gc
import io
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from r_reference.orphans import end_with

INTERRUPTED = 130
_GRACE = 1.2  # seconds


@contextmanager
def stdout_reserved() -> Iterator[None]:
    """Send whatever users' code and its child processes print to standard error."""
    sys.stdout.flush()
    reserved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(reserved, 1)
        os.close(reserved)


def _collect_rarely() -> None:
    """Importing the libraries makes a million lasting objects, which are no use to examine."""
    gc.set_threshold(100_000)


def set_up_worker(parent: int, _generation: int) -> None:
    end_with(parent, lambda: os._exit(1))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us
    _collect_rarely()


def run_and_exit(command: Callable[[], int]) -> NoReturn:
    code = 1
    # Registered first, so it runs last. Tearing the libraries down would take longer than a small
    # run, and would free machine code that an interrupted thread may still be in.
    atexit.register(lambda: _exit(INTERRUPTED if interrupted.is_set() else code))
    interrupted = _watch_for_interrupts()
    _collect_rarely()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with suppress(KeyboardInterrupt):
        code = command()
    if interrupted.is_set():
        print("Interrupted.", file=sys.stderr)
    sys.exit(code)


def _watch_for_interrupts() -> threading.Event:
    """KeyboardInterrupt ends a run tidily, but compiled code can delay or swallow it."""
    interrupted = threading.Event()
    endings = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as nohup sets it
        endings.append(signal.SIGHUP)
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())

    def interrupt(*_: object) -> None:
        if not interrupted.is_set():  # a second one would cut the tidying short
            interrupted.set()
            raise KeyboardInterrupt

    def end_by_force() -> None:
        while heard.recv(1)[0] not in endings:
            pass
        time.sleep(_GRACE)
        import psutil

        for child in psutil.Process().children(recursive=True):
            # R has a session of its own, and removes its folder and ends once we have.
            with suppress(psutil.Error, ProcessLookupError):
                if os.getsid(child.pid) == os.getsid(0):
                    child.kill()
        _exit(INTERRUPTED)

    for number in endings:
        signal.signal(number, interrupt)
    threading.Thread(target=end_by_force, daemon=True).start()
    return interrupted


def _exit(code: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)
