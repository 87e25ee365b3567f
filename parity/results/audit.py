"""The result of `audit`."""

from dataclasses import dataclass
from typing import Literal

from parity.results.common import Result, SignOff


@dataclass(frozen=True)
class Fit:
    number: int  # among all that the script made, from 1
    line: int
    function: str
    call: str
    status: Literal["identical", "different", "unsupported"]
    detail: str = ""
    python: str = ""


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditResult(Result):
    kind: str = "audit"
    script: str
    passed: bool
    fits: list[Fit]  # those that were checked
    fits_made: int
    error: str | None  # in the script
    sign_off: SignOff
