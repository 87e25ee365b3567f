"""A result in the terminal: the answer and the summaries."""

import io
from collections.abc import Iterator

from rich import box
from rich.columns import Columns
from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table as RichTable
from rich.text import Text as RichText

from parity.report.compose import compose
from parity.report.document import Block, Code, SideBySide, Steps, Table, Text
from parity.results.common import Result
from parity.runtime.terminal import printable


def show(result: Result, console: Console | None = None, with_notes: bool = False) -> None:
    console = console or Console()
    lines = list(_parts(result))
    lines += [_plain(f"Note: {note}") for note in result.notes if with_notes]
    for line in lines:
        console.print(line, width=min(console.width, 100), crop=False)


def to_text(result: Result, with_notes: bool = False) -> str:
    buffer = io.StringIO()
    show(result, Console(file=buffer, width=80, force_jupyter=False, color_system=None), with_notes)
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def _plain(text: str, style: str = "") -> RichText:
    """A RichText, unlike a string, is never read as markup."""
    return RichText(printable(text), style, overflow="fold")


def _parts(result: Result) -> Iterator[RenderableType]:
    document = compose(result)
    yield _plain(document.answer, "bold")
    if document.subject:
        yield _plain(document.subject, "dim")
    for section in document.sections:
        drawn = [(block, part) for block in section.summary if (part := _drawn(block))]
        if drawn:
            yield _plain(f"\n{section.title}", "bold underline")
        previous = None
        for block, part in drawn:
            if previous and not (isinstance(block, Text) and isinstance(previous, Steps | Text)):
                yield ""
            yield part
            previous = block


def _drawn(block: Block) -> RenderableType | None:
    match block:
        case Text(text):
            return _plain(text)
        case Code(text):
            return Segments(
                [Segment(f"{printable(text)}\n")]
            )  # unwrapped, so that it can be copied
        case Table():
            return _table(block, roomy=len(block.header) < 6)
        case SideBySide(parts) if parts:
            return Columns(
                [_table(part, roomy=False) for part in parts if isinstance(part, Table)], (1, 2)
            )
        case Steps(_, steps):
            marks = [
                _plain(f"{'✓' if passed else '✗'}\xa0{name}", "green" if passed else "bold red")
                for name, passed in steps
            ]
            return Columns(marks)
    return None


def _table(table: Table, roomy: bool) -> RichTable:
    drawn = RichTable(
        title=_plain(table.caption, "italic") if table.caption else None,
        title_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        padding=(0, int(roomy)),
        collapse_padding=True,
        pad_edge=False,
    )
    for at, name in enumerate(table.header):
        is_figure = at and not table.wordy
        drawn.add_column(_plain(name), justify="right" if is_figure else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(_plain, row))
    return drawn
