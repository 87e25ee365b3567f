"""R's `.rds` and `.RData` files as plain values, through rdata's parser. Nothing in them is run."""

import bz2
import gzip
import io
import lzma
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP, CharFlags, RObject, RObjectInfo, RObjectType
from rdata.parser._ascii import ParserASCII
from rdata.parser._parser import BYTECODE_SPECIAL_SET
from rdata.parser._xdr import ParserXDR

from parity.errors import InputError
from parity.read.limits import MAX_ROWS, check_growth, room_for
from python_impl.exact.formula.syntax import as_character

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_BLOCK = 2**22
# Items that rdata's parser lacks, by the low byte of their first word.
_UNBOUND, _BASE_NAMESPACE, _PACKAGE, _RAW = 252, 250, 248, 24
_HAS_ATTRIBUTES = 1 << 9
_TEXTS, _TEXT_HEAD = 16, struct.Struct(">ii")

Text = tuple[int, bytes | None]  # its flags, and None for NA


@dataclass(frozen=True)
class RValue:
    """Any R object. Its parts are converted only when they are asked for."""

    raw: RObject
    encoding: str  # of text that does not name its own

    @property
    def type(self) -> str:
        return self.raw.info.type.name

    @cached_property
    def attributes(self) -> "dict[str, RValue]":
        return dict(self._wrap(self.raw.attributes).pairs()) if self.raw.attributes else {}

    @property
    def classes(self) -> list[str]:
        return self.texts_of("class")

    @property
    def kind(self) -> str:
        """Its first class, which decides how R treats it. So a `gam` is no `glm`."""
        return str((self.classes or ["list" if self.type == "VEC" else self.type.lower()])[0])

    @property
    def is_null(self) -> bool:
        return self.type in ("NILVALUE", "NIL")

    @cached_property
    def fields(self) -> "dict[str, RValue]":
        """Of a named list, without those that are NULL."""
        named = zip(
            self.texts_of("names"), self.items() if self.type == "VEC" else [], strict=False
        )
        return {name: value for name, value in named if not value.is_null}

    def get(self, field: str) -> "RValue | None":
        return self.fields.get(field)

    def __getitem__(self, field: str) -> "RValue":
        if field not in self.fields:
            raise ValueError(f"it lacks {field!r}")
        return self.fields[field]

    def texts_of(self, attribute: str) -> list[Any]:
        return self.attributes[attribute].texts() if attribute in self.attributes else []

    def texts(self) -> list[Any]:
        """None for NA."""
        return [self._text(item) for item in self.raw.value]

    def numbers(self) -> Any:
        """Doubles, with NaN for NA."""
        return np.ma.filled(np.ma.asarray(self.raw.value).astype(float), np.nan)

    def items(self) -> "list[RValue]":
        return [self._wrap(item) for item in self.raw.value]

    def pairs(self) -> "Iterator[tuple[str, RValue]]":
        """Of a pairlist or a call. An item without a name has ""."""
        link = self.raw
        while link.info.type in (RObjectType.LIST, RObjectType.LANG):
            yield self._wrap(link.tag).symbol() if link.tag else "", self._wrap(link.value[0])
            link = link.value[1]

    def local_functions(self) -> set[str]:
        """Their names, in an environment and in those around it that the file holds."""
        names, scope, seen = set[str](), self, set()
        while scope.type == "ENV" and id(held := scope.raw.value) not in seen:
            seen.add(id(held))
            table = self._wrap(held.hash_table)
            for chain in [self._wrap(held.frame), *(table.items() if table.type == "VEC" else [])]:
                names |= {name for name, value in chain.pairs() if value.type == "CLO"}
            scope = self._wrap(held.enclosure)
        return names

    def symbol(self) -> str:
        return str(self._text(self.raw.value))

    def _wrap(self, raw: RObject) -> "RValue":
        return RValue(raw.referenced_object or raw, self.encoding)

    def _text(self, item: RObject | Text) -> str | None:
        flags, raw = item if isinstance(item, tuple) else (item.info.gp, item.value)
        named = "utf-8" if flags & CharFlags.UTF8 else "cp1252" if flags & CharFlags.LATIN1 else ""
        return None if raw is None else str(raw, named or self.encoding)


def read_r_objects(path: Path, encoding: str | None) -> dict[str, RValue]:
    """By name. The one object of an RDS file is named ""."""
    data = _expanded(path)
    is_workspace = data[:2] == b"RD"
    data = data[5:] if is_workspace else data
    if data[:1] not in (b"X", b"A"):
        raise ValueError("it is not a file that saveRDS or save wrote")
    parser = (_Parser if data[:1] == b"X" else ParserASCII)(
        memoryview(data)[data.index(b"\n") + 1 :],
        expand_altrep=True,
        altrep_constructor_dict=_bounded_constructors(path),
    )
    try:
        parsed = parser.parse_all()
    except (AssertionError, IndexError, RecursionError, struct.error):
        raise ValueError("it is damaged or cut short") from None
    native = parsed.extra.encoding if parsed.extra.encoding != "ANSI_X3.4-1968" else None
    whole = RValue(parsed.object, encoding or native or "utf-8")
    return dict(whole.pairs()) if is_workspace else {"": whole}


def _expanded(path: Path) -> bytes:
    with path.open("rb") as file:
        opener = _OPENERS.get(file.read(2), open)
    whole = io.BytesIO()
    with opener(path, "rb") as file:
        while block := file.read(_BLOCK):
            check_growth(path, whole.tell() + whole.write(block))
    return whole.getvalue()


def _bounded_constructors(path: Path) -> dict[bytes, Any]:
    """R stores `1:n` as three numbers, and `as.character(x)` as x."""
    room = room_for(path)

    def take(length: int, bytes_each: int) -> None:
        nonlocal room
        room -= bytes_each * length
        if length > MAX_ROWS:
            raise InputError(f"{path.name} has {length:,} rows, and the limit is {MAX_ROWS:,}.")
        check_growth(path, room_for(path) - room)

    def sequence(state: RObject, kind: RObjectType, dtype: type) -> tuple[RObjectInfo, Any]:
        length, start, step = state.value
        take(int(length), 8)
        return _item(kind).info, (start + step * np.arange(int(length))).astype(dtype)

    def deferred_text(state: RObject) -> tuple[RObjectInfo, Any]:
        numbers = RValue(state.value[0], "").numbers()
        take(len(numbers), 64)
        return _item(RObjectType.STR).info, _AsText(numbers)

    return dict(DEFAULT_ALTREP_MAP) | {
        b"compact_intseq": lambda state: sequence(state, RObjectType.INT, np.int32),
        b"compact_realseq": lambda state: sequence(state, RObjectType.REAL, float),
        b"deferred_string": deferred_text,
    }


@dataclass(frozen=True)
class _AsText:
    """Made only if it is read. Most such text is the row names of a model's residuals."""

    numbers: Any

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Text]:
        distinct, places = np.unique(self.numbers, return_inverse=True)
        texts = [(0, None if t is None else t.encode()) for t in map(as_character, distinct)]
        return (texts[place] for place in places)


def _item(kind: RObjectType, value: Any = None) -> RObject:
    return RObject(RObjectInfo(kind, False, False, False, 0, 0), value, None)


class _Parser(ParserXDR):
    """Passes over the items that a saved function or model brings, and that nobody reads."""

    def parse_int(self) -> int:
        word = self.file.read(4)
        if len(word) < 4:
            raise IndexError
        return int.from_bytes(word, signed=True)

    def _parse_texts(self, word: int, references: Any) -> RObject:
        """Many times faster than item by item, as rdata would."""
        found, read, head = [], self.file.read, _TEXT_HEAD.unpack
        for _ in range(self.parse_int()):
            flags, length = head(read(8))
            found.append((flags >> 12, read(length) if length >= 0 else None))
        item = _item(RObjectType.STR, found)
        if word & _HAS_ATTRIBUTES:
            item.attributes = self.parse_R_object(references)
        return item

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
    ) -> RObject:
        references = [] if reference_list is None else reference_list
        if info_int is not None and RObjectType(info_int) in BYTECODE_SPECIAL_SET:
            return super().parse_R_object(references, bytecode_rep_list, info_int)
        word = self.parse_int()
        kind = word & 255
        if kind == _TEXTS:
            return self._parse_texts(word, references)
        if kind not in (_UNBOUND, _BASE_NAMESPACE, _PACKAGE, _RAW):
            self.file.seek(-4, io.SEEK_CUR)
            # An ordinary item inside byte code, such as a function, starts afresh.
            return super().parse_R_object(references)
        item = _item(RObjectType.RAW if kind == _RAW else RObjectType.NILVALUE)
        if kind == _PACKAGE:
            self.parse_int()
            self._parse_vector_value(references)
            references.append(item)
        elif kind == _RAW:
            self.parse_string(max(0, self.parse_int()))
            if word & _HAS_ATTRIBUTES:
                item.attributes = self.parse_R_object(references)
        return item
