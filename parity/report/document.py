"""What a report says, apart from how it is drawn. All text in here is plain, never markup."""

from dataclasses import dataclass, field
from math import ceil, floor, log10
from typing import Literal

from parity.results.common import Points

MOST_CLASSES_IN_TERMINAL = 6
MOST_CLASSES_DRAWN = 60


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[str]]  # the first cell names the row
    shades: list[list[float]] = field(default_factory=list)  # 0 to 1, for the other cells
    wordy: bool = False  # the cells are phrases, not figures
    folded: bool = False  # detail that a reader opens at will


@dataclass(frozen=True)
class Steps:
    """A row of passes and failures."""

    caption: str
    steps: list[tuple[str, bool]]


@dataclass(frozen=True)
class Axis:
    label: str
    ticks: list[float]
    in_percent: bool = False

    @classmethod
    def around(cls, label: str, values: list[float], in_percent: bool = False) -> "Axis":
        """Round ticks that span the values."""
        low, high = min(values, default=0), max(values, default=1)
        rough = max(high - low, 1e-3 * abs(high), 0.01 * in_percent) / 4 or 1
        power = 10 ** floor(log10(rough))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough)
        first, last = floor(low / step + 1e-9), ceil(high / step - 1e-9)
        return cls(label, [i * step for i in range(min(first, last - 1), last + 1)], in_percent)

    def place(self, value: float) -> float:
        """From 0 to 100 along the axis."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    def name(self, tick: float) -> str:
        if self.in_percent:
            return f"{100 * tick:g}%"
        return (
            f"{tick / 1000:g}k" if 1e4 <= max(map(abs, self.ticks)) < 1e6 and tick else f"{tick:g}"
        )


@dataclass(frozen=True)
class Series:
    name: str
    points: Points
    style: Literal["line", "dots", "joined", "band", "guide"]


@dataclass(frozen=True)
class Plot:
    caption: str
    x: Axis
    y: Axis
    series: list[Series]


@dataclass(frozen=True)
class Intervals:
    caption: str
    axis: Axis
    margin: float
    rows: list[tuple[str, float, float, float]]  # name, low, mean, high


@dataclass(frozen=True)
class SideBySide:
    parts: list[Table] | list[Plot]


Block = Text | Code | Table | Steps | Intervals | SideBySide


@dataclass(frozen=True)
class Section:
    title: str
    summary: list[Block]  # what the terminal shows too
    evidence: list[Block] = field(default_factory=list)


@dataclass(frozen=True)
class Document:
    title: str
    subject: str
    outcome: str
    answer: str
    sections: list[Section]


def unit_axis(label: str) -> Axis:
    return Axis(label, [0, 0.25, 0.5, 0.75, 1])


def fold_axis(folds: int) -> Axis:
    step = ceil(folds / 10)
    return Axis("fold", list(range(1, max(folds, 2) + step, step)))


def confusion_table(caption: str, classes: list[str], counts: list[list[int]]) -> Table:
    """Real classes down, predicted ones across. Many classes are numbered, to fit a page."""
    across = down = classes
    if len(classes) > 4:
        across = [str(number) for number in range(1, len(classes) + 1)]
        down = [f"{number} {name}" for number, name in zip(across, classes, strict=True)]
    return Table(
        caption,
        ["real \\ predicted", *across],
        [[name, *(f"{n:,}" for n in row)] for name, row in zip(down, counts, strict=True)],
        [[count / max(sum(row), 1) for count in row] for row in counts],
    )
