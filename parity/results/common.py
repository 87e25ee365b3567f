"""What every result has. Results are frozen and whole in JSON, and every report is drawn from one.

Users keep these files. A new key needs only a default, which says that it is not known. Any other
change needs a new `FORMAT`, and a migration in `formats.py`.
"""

import json
from dataclasses import dataclass, field

import msgspec

FORMAT = 2

Points = list[tuple[float, float]]


@dataclass(frozen=True)
class DataFacts:
    name: str
    target: str
    rows: int
    features: list[str]
    classes: list[str]
    positive: str | None
    fingerprint: str


@dataclass(frozen=True)
class FoldFacts:
    scheme: str
    count: int
    repeats: int
    seeds: list[int]
    fingerprint: str


@dataclass(frozen=True)
class SourceFile:
    role: str
    name: str
    sha256: str | None


@dataclass(frozen=True, kw_only=True)
class SignOff:
    """What ties a report to the code and the data that were tested."""

    ran_at: str = field(compare=False)
    recorded: str | None = None  # when, and with which R, if R did not run
    files: list[SourceFile]
    settings: dict[str, str]
    rule: str
    tested: list[str]
    not_tested: list[str]


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    format: int = FORMAT
    kind: str
    answer: str
    notes: list[str]
    command: str
    versions: dict[str, str]

    def to_json(self) -> str:
        return json.dumps(msgspec.to_builtins(self), indent=1, allow_nan=False) + "\n"


@dataclass(frozen=True, kw_only=True, repr=False)
class TableResult(Result):
    data: DataFacts
    seed: int
