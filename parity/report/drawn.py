"""Results as users get them: able to print, draw and save themselves."""

import os
from pathlib import Path

from parity.report import storage
from parity.report.console import to_text
from parity.report.markdown import to_markdown
from parity.report.page import to_html
from parity.results.audit import AuditResult
from parity.results.check import CheckResult
from parity.results.common import Result
from parity.results.compare import CompareResult, ReplayResult


class Report(Result):
    def to_markdown(self) -> str:
        return to_markdown(self)

    def to_html(self) -> str:
        return to_html(self)

    def save(self, out: str | os.PathLike[str] = "reports") -> Path:
        """Write the result and its reports to a new folder under `out`, and return that."""
        return storage.save(self, Path(out), {})

    def __repr__(self) -> str:
        return to_text(self, with_notes=True)

    def _repr_html_(self) -> str:
        return to_html(self, whole_page=False)


class CompareReport(Report, CompareResult):
    pass


class ReplayReport(Report, ReplayResult):
    pass


class CheckReport(Report, CheckResult):
    pass


class AuditReport(Report, AuditResult):
    pass


REPORTS: dict[str, type[Report]] = {
    "compare": CompareReport,
    "replay": ReplayReport,
    "check": CheckReport,
    "audit": AuditReport,
}
