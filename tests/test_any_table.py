"""Whatever the table, the outcome is a result or the project's own error."""

import csv
import html
import json
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import parity
from parity.comparison.run import run_comparison
from parity.options import CompareOptions
from parity.report.page import to_html

ODD = st.sampled_from(
    ["", "NA", " ", "inf", "1e-320", "1,5", "Total", '"', "\n", "A", "2024-01-31"]
)
CELLS = st.sampled_from(
    [
        st.sampled_from(["0", "1"]),
        st.sampled_from(["a", "b"]),
        st.sampled_from(["a", "b", "c", ""]),
        st.integers(-3, 20).map(str),
        st.floats(-1e20, 1e20).map(repr),
        st.just("7"),
        st.dates().map(str),
        st.one_of(st.sampled_from(["1", "2.5"]), ODD),
        st.text(max_size=3),
    ]
)


@st.composite
def tables(draw):
    rows = draw(st.sampled_from([0, 1, 2, 4, 5, 7, 12, 20, 30]))
    names = [
        "y",
        "x",
        *draw(st.lists(st.sampled_from(["g", "z", "stacking", "", "Y"]), max_size=2, unique=True)),
    ]
    columns = [draw(st.lists(draw(CELLS), min_size=rows, max_size=rows)) for _ in names]
    return [names, *zip(*columns, strict=True)]


def written(rows):
    with Path("t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return "t.csv"


def assert_answers_or_refuses(cli, command, examples, mores):
    """Some tables must get an answer, or refusing all would pass."""
    codes = []

    @settings(max_examples=examples)
    @given(tables(), st.sampled_from(mores))
    def run(rows, more):
        Path("out.csv").unlink(missing_ok=True)
        code, printed, said = cli(
            command, written(rows), "--target=y", "--trees=2", "--json", *more
        )
        assert (code, "Error: " in said) in [(0, False), (2, True)]
        assert code or json.loads(printed)["kind"] == command
        codes.append(code)

    run()
    assert codes.count(0) >= 3


def test_check(cli):
    quick = ["--folds=2", "--repeats=1", "--jobs=1"]
    mores = [[], [], ["--group=x"], ["--time=x"], ["--metric=auc"], ["--categorical=x"]]
    assert_answers_or_refuses(cli, "check", 150, [quick + more for more in mores])


def test_replay(cli):
    assert_answers_or_refuses(cli, "replay", 100, [["--folds=2"]])


def test_predict(cli):
    assert_answers_or_refuses(cli, "predict", 60, [["t.csv", "-o", "out.csv", "--jobs=1"]])


def test_compare(workers):
    statuses = []

    @settings(max_examples=100)
    @given(tables())
    def compare(rows):
        options = CompareOptions(target="y", trees=3, folds=2, progress=False)
        with suppress(parity.InputError):
            result, _ = run_comparison(written(rows), options, workers)
            assert result.answer in html.unescape(to_html(result))
            statuses.append(result.status)

    compare()
    assert statuses.count("identical") >= 5


@settings(max_examples=200)
@given(st.one_of(st.binary(max_size=60), st.text('y,;"\t \r\n01a\0', max_size=60).map(str.encode)))
def test_any_bytes(cli, content):
    Path("t.csv").write_bytes(content)
    code, _, said = cli("replay", "t.csv", "--target=y", "--trees=2")
    assert (code, "Error: " in said) in [(0, False), (2, True)]
