"""The order of text in R under an English locale, on every machine.

That is the Unicode collation, for which no well-kept library installs without a compiler. This
follows it for ASCII and the Latin alphabets; other scripts go by their code points.
"""

import unicodedata
from collections.abc import Iterable
from typing import Any

_SIGNS = "\t\n\v\f\r _-‐–—,;:!¡?¿.·'‘’‹›\"“”„«»()[]{}§¶@*/\\&#%‰†•`´^°©®+±÷×<=>¬|~−√∞≤≥¤¢$£¥€"
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
# Letters that Unicode does not take apart, but sorts as these.
_SPELT_OUT = str.maketrans(
    {"ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335", "ð": "d\u0336", "ħ": "h\u0335"}
    | {"æ": "a\u0336e", "œ": "o\u0336e", "ß": "s\u0336s", "ς": "σ"}
)
_PLACES = {
    character: place for order in (_SIGNS, _ACCENTS) for place, character in enumerate(order)
}


def in_level_order(values: Iterable[Any]) -> list[Any]:
    return sorted(values, key=lambda value: _key(value) if isinstance(value, str) else value)


def _key(text: str) -> tuple[Any, ...]:
    """Letters decide first, then accents, then case, with lower case first."""
    if text.isascii() and text.isalnum():
        return [(2, ord(c)) for c in text.lower()], [0] * len(text), [*map(str.isupper, text)], text
    letters, accents, cases = [], [], []
    for character in unicodedata.normalize("NFKD", text):
        for part in character.lower().translate(_SPELT_OUT):
            if unicodedata.combining(part):
                accents.append(1 + _PLACES.get(part, ord(part)))
            else:
                place = (0, _PLACES[part]) if part in _PLACES else (1 + part.isalnum(), ord(part))
                letters.append(place)
                accents.append(0)
                cases.append(character.isupper())
    return letters, accents, cases, text
