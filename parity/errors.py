"""The errors that users are meant to read. Each says what was given, what was expected, the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class ParityError(Exception):
    exit_code = 2


class InputError(ParityError, ValueError):
    """The data, an option or the user's own code cannot be used as it is."""


class RUnusableError(ParityError):
    exit_code = 3


def quoted(names: Iterable[object], most: int = 8) -> str:
    return listed((repr(shortened(str(name))) for name in names), most)


def listed(items: Iterable[object], most: int = 8) -> str:
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(given: str, known: Iterable[str]) -> str:
    """The nearest known name, or else the list."""
    by_key = {name.casefold(): name for name in known}
    nearest = get_close_matches(given.casefold(), by_key, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean {by_key[nearest[0]]!r}?"
    return f"Choose from {quoted(by_key.values(), 20)}."
