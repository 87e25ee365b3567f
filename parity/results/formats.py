"""Read a stored result of any format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec

from parity.errors import InputError
from parity.results.common import FORMAT, Result

Kind = TypeVar("Kind", bound=Result)


def load(path: Path, kinds: Mapping[str, type[Kind]]) -> Kind:
    path = path / "result.json" if path.is_dir() else path
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"it has format {stored['format']}; upgrade stack-parity to read it")
        return msgspec.convert(stored, kinds[stored["kind"]])
    except (OSError, ValueError, LookupError, TypeError, msgspec.ValidationError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a result that can be read: {reason}.") from None
