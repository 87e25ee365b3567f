"""Any result as a document: the answer, its evidence, and how to get it again."""

from parity.report.audit_report import audit_sections
from parity.report.check_report import check_sections
from parity.report.compare_report import compare_sections, replay_sections
from parity.report.document import Block, Code, Document, Section, Table, Text
from parity.results.audit import AuditResult
from parity.results.check import CheckResult
from parity.results.common import Result, SignOff, TableResult
from parity.results.compare import CompareResult, ReplayResult
from parity.wording import counted, listed


def compose(result: Result) -> Document:
    title, subject, outcome, sections = "Predictions", "", "", []
    if isinstance(result, CompareResult):
        title, sections = "Does Python match R?", compare_sections(result)
        outcome = " · ".join(f"{n}: {e.status}" for n, e in result.engines.items() if e.status)
    elif isinstance(result, CheckResult):
        title, sections = "Does stacking help?", check_sections(result)
        outcome = " · ".join(f"{name}: {verdict}" for name, verdict in result.verdicts.items())
    elif isinstance(result, ReplayResult):
        title, sections = "The original protocol, replayed", replay_sections(result)
    elif isinstance(result, AuditResult):
        title, sections = "Does Python give this script's models?", audit_sections(result)
        subject, outcome = result.script, "passed" if result.passed else "not passed"
    notes: list[Block] = [Text(note) for note in result.notes if note not in result.answer]
    if isinstance(result, TableResult):
        data = result.data
        subject = (
            f"{data.name}: {counted(data.rows, 'row')}, {counted(len(data.features), 'feature')}, "
            f"target {data.target!r}"
            + (f", positive class {data.positive!r}" if data.positive else "")
        )
        sections.append(
            Section(
                "What was done to the data", [], notes or [Text("Nothing: it was used as it came.")]
            )
        )
    elif notes:
        sections.append(Section("Notes", [], notes))
    if isinstance(result, CompareResult | AuditResult) and result.sign_off:
        sections.append(_sign_off(result.sign_off))
    return Document(title, subject, outcome, result.answer, [*sections, _provenance(result)])


def _facts(caption: str, facts: dict[str, str], folded: bool = False) -> Table:
    return Table(caption, ["fact", "value"], [*map(list, facts.items())], wordy=True, folded=folded)


def _sign_off(given: SignOff) -> Section:
    facts = {"ran at": given.ran_at} | ({"R's side": given.recorded} if given.recorded else {})
    files = [[file.role, file.name, file.sha256 or "none"] for file in given.files]
    scope = [
        [verdict, text]
        for verdict, texts in [("tested", given.tested), ("not tested", given.not_tested)]
        for text in texts
    ]
    blocks: list[Block] = [
        Text(given.rule),
        _facts("", facts),
        Table("What was run", ["what", "name", "SHA-256"], files, wordy=True),
        Table("What that shows", ["scope", "what"], scope, wordy=True),
    ]
    settings = [_facts("The settings in Python", given.settings)] if given.settings else []
    return Section("Sign-off", [], [*blocks, *settings])


def _provenance(result: Result) -> Section:
    facts, features = {}, []
    if isinstance(result, TableResult):
        facts = {"data fingerprint": result.data.fingerprint, "seed": str(result.seed)}
        features = [
            _facts("The features used", {"features": listed(result.data.features, 500)}, True)
        ]
    if isinstance(result, CompareResult | CheckResult):
        folds = result.folds
        facts["folds"] = f"{folds.count} × {counted(folds.repeats, 'repeat')}, {folds.scheme}"
        facts["folds fingerprint"] = folds.fingerprint
        facts["seeds of the folds"] = listed(folds.seeds, 30)
    if isinstance(result, CheckResult):
        facts["recipe"] = result.recipe
    facts["versions"] = ", ".join(f"{name} {version}" for name, version in result.versions.items())
    return Section("To reproduce this", [], [Code(result.command), _facts("", facts), *features])
