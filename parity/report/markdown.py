"""A result as Markdown, for a pull request. Charts are left to the HTML report."""

import re
from collections.abc import Iterator

from parity.report.compose import compose
from parity.report.document import Block, Code, SideBySide, Steps, Table, Text
from parity.results.common import Result
from parity.runtime.terminal import printable

# Inline markup, the start of a list or heading, and what would turn into a link.
_MARKUP = re.compile(r"[\\`*_\[\]|~$#]|^[-+=]|(?<=^\d)[.)]|:(?=//)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u2060", "\n": " "})


def to_markdown(result: Result) -> str:
    document = compose(result)
    parts = [f"# {document.title}", f"**{_plain(document.answer)}**", _plain(document.subject)]
    for section in document.sections:
        drawn = [part for block in section.summary + section.evidence for part in _drawn(block)]
        parts += [f"## {section.title}", *drawn] if drawn else []
    return "\n\n".join(parts) + "\n"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def _drawn(block: Block) -> Iterator[str]:
    match block:
        case Text(text):
            yield _plain(text)
        case Code(text):
            yield "    " + printable(text).replace("\n", "\n    ")
        case Steps(_, steps):
            yield " · ".join(f"{'✓' if passed else '✗'} {_plain(name)}" for name, passed in steps)
        case SideBySide(parts):
            for part in parts:
                yield from _drawn(part) if isinstance(part, Table) else []
        case Table(folded=True):
            caption = printable(block.caption).translate(_ENTITIES)
            yield f"<details><summary>{caption}</summary>\n\n{_grid(block)}\n\n</details>"
        case Table():
            yield f"*{_plain(block.caption)}*\n\n{_grid(block)}" if block.caption else _grid(block)


def _grid(table: Table) -> str:
    header, *rows = ([_plain(cell) for cell in row] for row in [table.header, *table.rows])
    rule = ["---", *["---" if table.wordy else "--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])
