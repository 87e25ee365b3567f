"""Names, counts and numbers as messages and reports write them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from math import floor, log10

UNDEFINED = "n/a"
_FORMULA = re.compile(r"(?![-+]?[\d.]*$)[-+=@\t\r]")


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


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{share:z.1%}"


def significant(value: float | None, digits: int = 4, sign: bool = False) -> str:
    if value is None:
        return UNDEFINED
    signed = "+" if sign else ""
    if value and not 1e-5 <= abs(value) < 1e12:
        return f"{value:{signed}.{digits - 1}e}"
    decimals = digits - 1 - floor(log10(abs(value))) if value else 0
    return f"{value:{signed},.{max(0, decimals)}f}"


def spreadsheet_text(text: str) -> str:
    """With the apostrophe that stops a spreadsheet from running it, if it needs one."""
    return f"'{text}" if _FORMULA.match(text) else text
