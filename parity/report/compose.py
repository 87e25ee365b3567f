"""Any result as a document: the answer, its evidence, and how to get it again."""

from parity.report.check_report import check_sections
from parity.report.compare_report import compare_sections, replay_sections
from parity.report.document import Block, Code, Document, Section, Table, Text
from parity.results.check import CheckResult
from parity.results.common import Result
from parity.results.compare import CompareResult, ReplayResult
from parity.wording import counted, listed


def compose(result: Result) -> Document:
    title, outcome, sections = "Predictions", "", []
    if isinstance(result, CompareResult):
        title, sections = "Does Python match R?", compare_sections(result)
        outcome = " · ".join(f"{n}: {e.status}" for n, e in result.engines.items() if e.status)
    elif isinstance(result, CheckResult):
        title, sections = "Does stacking help?", check_sections(result)
        outcome = " · ".join(f"{name}: {verdict}" for name, verdict in result.verdicts.items())
    elif isinstance(result, ReplayResult):
        title, sections = "The original protocol, replayed", replay_sections(result)
    data = result.data
    subject = (
        f"{data.name}: {counted(data.rows, 'row')}, {counted(len(data.features), 'feature')}, "
        f"target {data.target!r}" + (f", positive class {data.positive!r}" if data.positive else "")
    )
    done = [note for note in result.notes if note not in result.answer]
    notes: list[Block] = [Text(note) for note in done or ["Nothing: it was used as it came."]]
    closing = [Section("What was done to the data", [], notes), _provenance(result)]
    return Document(title, subject, outcome, result.answer, [*sections, *closing])


def _provenance(result: Result) -> Section:
    facts = {"data fingerprint": result.data.fingerprint, "seed": str(result.seed)}
    if isinstance(result, CompareResult | CheckResult):
        folds = result.folds
        facts["folds"] = f"{folds.count} × {counted(folds.repeats, 'repeat')}, {folds.scheme}"
        facts["folds fingerprint"] = folds.fingerprint
        facts["seeds of the folds"] = listed(folds.seeds, 30)
    if isinstance(result, CheckResult):
        facts["recipe"] = result.recipe
    facts["versions"] = ", ".join(f"{name} {version}" for name, version in result.versions.items())
    table = Table("", ["fact", "value"], [list(fact) for fact in facts.items()], wordy=True)
    used = [["features", listed(result.data.features, 500)]]
    features = Table("The features used", ["fact", "value"], used, wordy=True, folded=True)
    return Section("To reproduce this", [], [Code(result.command), table, features])
