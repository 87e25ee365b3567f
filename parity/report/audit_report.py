"""The sections of an `audit` report."""

from parity.report.document import Block, Code, Section, Steps, Table, Text
from parity.results.audit import AuditResult
from parity.wording import shortened


def audit_sections(result: AuditResult) -> list[Section]:
    rows = [[str(f.number), str(f.line), shortened(f.call, 70), f.status] for f in result.fits]
    summary: list[Block] = [Table("", ["fit", "line", "R's call", "status"], rows, wordy=True)]
    summary += [Text(f"Fit {f.number}: {f.detail}") for f in result.fits if f.status != "identical"]
    sections = [Section("The fits", summary)] if rows else []
    for fit in result.fits:
        evidence: list[Block] = [
            Steps("", [(fit.status, fit.status == "identical")]),
            Text(fit.detail),
            Code(fit.call),
        ]
        evidence += [Code(fit.python)] * bool(fit.python)
        sections.append(
            Section(f"Fit {fit.number}: {fit.function} on line {fit.line}", [], evidence)
        )
    return sections
