"""Progress and notes, on standard error."""

import re
import sys
from collections.abc import Iterable, Iterator
from datetime import timedelta
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SECONDS_BETWEEN_LINES = 15


def printable(text: str) -> str:
    """With control characters spelt out, so that users' text cannot command the terminal."""
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def tracked(items: Iterable[Item], total: int, label: str, show: bool) -> Iterator[Item]:
    """Pass finished items on, showing how long the rest will take."""
    if not show:
        yield from items
    elif sys.stderr.isatty():
        from rich import progress
        from rich.console import Console

        columns = [*progress.Progress.get_default_columns(), progress.TextColumn("left")]
        console = Console(stderr=True)
        # A slow fold may take longer than the half minute that Rich looks back by default.
        with progress.Progress(
            *columns, console=console, transient=True, speed_estimate_period=float("inf")
        ) as bar:
            yield from bar.track(items, total, description=label)
    else:
        say(f"{label} ...")
        started = said = monotonic()
        for done, item in enumerate(items, 1):
            if done < total and monotonic() - said > _SECONDS_BETWEEN_LINES:
                said = monotonic()
                left = timedelta(seconds=round((said - started) / done * (total - done)))
                say(f"{done} of {total} done, about {left} left")
            yield item
