"""A recording on disk: MessagePack in xz, with arrays as their bytes. It holds nothing that runs.

Users keep these. A new key needs only a default; any other change needs a new `FORMAT`.
"""

import lzma
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from parity.errors import InputError

FORMAT = 1

_KIND = "stack-parity recording"
_ARRAY = 1
_MOST_BYTES = 2**32


@dataclass(frozen=True)
class Table:
    """The table in one of the two ways in which it can be handed over, and its folds."""

    digest: str
    folds: dict[str, Any]
    columns: dict[str, tuple[str, str]] = field(default_factory=dict)  # R's class, and a digest


@dataclass(frozen=True)
class Script:
    path: str  # from the recording's folder
    sha256: str
    defined: list[str]


@dataclass(frozen=True, kw_only=True)
class Recording:
    kind: str = _KIND
    format: int = FORMAT
    date: str
    versions: dict[str, str]
    options: dict[str, Any]  # all that shape R's side
    script: Script | None
    folds_file: str | None = None  # from the recording's folder
    notes: list[str]
    prepared: Table | None
    as_it_is: Table | None
    replies: dict[str, dict[str, Any]]  # by a digest of all that R was given


def read_recording(path: Path) -> Recording:
    try:
        unpacking = lzma.LZMADecompressor()
        packed = unpacking.decompress(path.read_bytes(), _MOST_BYTES)
        if not unpacking.eof:
            raise ValueError("it is cut short")
        stored = msgspec.msgpack.decode(packed, ext_hook=_unpacked)
        if stored["kind"] != _KIND:
            raise ValueError("it is another kind of file")
        if stored["format"] > FORMAT:
            raise ValueError(f"it has format {stored['format']}; upgrade stack-parity to read it")
        return msgspec.convert(stored, Recording)
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        lzma.LZMAError,
        msgspec.MsgspecError,
    ) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} is not a recording that can be read: {reason}.") from None


def check_replaceable(path: Path) -> None:
    if path.exists():
        try:
            read_recording(path)
        except InputError as error:
            raise InputError(
                f"{error} Only a recording is overwritten; remove it or name another."
            ) from None


def write_recording(recording: Recording, path: Path) -> Recording:
    """An earlier recording that differs only in its date stays, so that git sees no change."""
    packed = _packed(recording)
    if (
        path.exists()
        and _packed(replace(earlier := read_recording(path), date=recording.date)) == packed
    ):
        return earlier
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as staging:
            (whole := Path(staging) / path.name).write_bytes(lzma.compress(packed))
            whole.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return recording


def _packed(recording: Recording) -> bytes:
    def as_bytes(array: Any) -> msgspec.msgpack.Ext:
        values = np.ascontiguousarray(array, "<i8" if array.dtype.kind in "biu" else "<f8")
        parts = [values.dtype.kind == "i", values.shape, values.tobytes()]
        return msgspec.msgpack.Ext(_ARRAY, msgspec.msgpack.encode(parts))

    return msgspec.msgpack.encode(recording, enc_hook=as_bytes, order="deterministic")


def _unpacked(_code: int, packed: memoryview) -> Any:
    is_whole, shape, values = msgspec.msgpack.decode(packed)
    return np.frombuffer(values, "<i8" if is_whole else "<f8").reshape(shape).copy()
