"""A recording stands for R, and a report says what was tested."""

import hashlib
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import parity
from parity.comparison.noise import other_seed
from parity.comparison.r_engine import REngine
from parity.comparison.recording import RecordedR
from parity.comparison.recording_file import read_recording
from parity.comparison.setting import Setting
from parity.comparison.trees import first_difference
from parity.evaluation.loop import Fold
from parity.options import CompareOptions
from tests.support import MIXED, QUICK, ROOT, make_table, saved_csv, script, without_r

LOGISTIC = ROOT / "examples" / "logistic"
FOREST = """fit_predict <- function(train, test) {
  forest <- randomForest(y ~ ., train, ntree = 15)
  list(labels = predict(forest, test), probabilities = predict(forest, test, "prob"))
}"""


def test_with_neither_r_nor_rpy2_a_right_port_passes_and_a_wrong_one_fails(r, cli, tmp_path):
    assert (
        cli(
            "compare",
            MIXED,
            "--target=y",
            "--r-script",
            LOGISTIC / "model.R",
            "--folds=3",
            "--record=r.parity",
        )[0]
        == 0
    )
    code = f"""import sys
sys.modules["rpy2"] = None
import parity
for name in ("fixed", "first_try"):
    port = {str(LOGISTIC / "port.py")!r} + ":" + name
    print(parity.testing.assert_parity({str(MIXED)!r}, "y", reference="r.parity", port=port).answer)
"""
    done = subprocess.run(
        [sys.executable, "-c", code], env=without_r(tmp_path), capture_output=True, text=True
    )
    assert done.stdout.startswith("Your port is identical to R")
    assert "a recording of 20" in done.stdout
    assert "but found different" in done.stderr
    assert "penal" in done.stderr


def other_stack(**settings):
    members, forest = [("glm", parity.RGlmClassifier())], parity.RForestClassifier(15, **settings)
    return parity.Stack(members, forest, train_on="in-sample", passthrough=True)


@pytest.mark.parametrize(
    ("classes", "own_script", "ports"),
    [
        ("ab", None, [None, other_stack(), other_stack(nodesize=4)]),
        ("abc", FOREST, [parity.RForestClassifier(15), RandomForestClassifier(15)]),
        ("", None, [None]),
    ],
)
def test_a_recording_gives_what_live_r_gives(r, classes, own_script, ports):
    table = make_table(classes=[*classes]).astype({"kind": "category"})
    options = QUICK | {"folds": 5, "r_script": own_script and script(own_script)}
    parity.compare(table, "y", record="r.parity", **options)
    for port in ports:
        live = parity.compare(table, "y", port=port, **options)
        recorded = parity.compare(table, "y", port=port, reference="r.parity", progress=False)
        assert (recorded.status, recorded.engines) == (live.status, live.engines)


@pytest.fixture
def recorded(r):
    table = make_table().astype({"kind": "category"})
    options = {"r_script": script(FOREST), "folds": 5, "seed": 7, "progress": False}
    parity.compare(table, "y", record="r.parity", **options)
    return table, options


def test_the_same_run_gives_the_same_bytes_and_only_a_recording_is_replaced(recorded):
    table, options = recorded
    parity.compare(table, "y", record="again.parity", jobs=1, **options)
    assert Path("again.parity").read_bytes() == Path("r.parity").read_bytes()
    with pytest.raises(parity.InputError, match="Only a recording is overwritten"):
        parity.compare(table, "y", record="own.R", **options)
    Path("cut.parity").write_bytes(Path("r.parity").read_bytes()[:-20])
    with pytest.raises(parity.InputError, match="cut short"):
        parity.compare(table, "y", reference="cut.parity")


def test_other_data_options_or_scripts_are_refused_with_the_command(recorded):
    table, _ = recorded
    kind, port = table["kind"].cat, parity.RForestClassifier(15)
    pd.DataFrame({"fold": table.index % 5 + 1}).to_csv("folds.csv", index=False)

    def refused(reason, data=table, **options):
        with pytest.raises(parity.InputError, match=f"(?s){reason}.*record='r.parity'"):
            parity.compare(data, "y", reference="r.parity", port=port, **options)

    refused("data has changed", table.assign(a=table["a"] + 1e-12))
    refused("'kind' as factor, and would now get ordered", table.assign(kind=kind.as_ordered()))
    refused("data has changed", table.assign(kind=kind.reorder_categories(kind.categories[::-1])))
    refused("--seed 7, and this run --seed 1", seed=1)
    refused("folds are not those", folds_file="folds.csv")
    script(FOREST.replace("15", "16"))
    refused("own.R has changed")
    Path("own.R").unlink()
    result = parity.compare(table, "y", reference="r.parity", port=port)
    assert (result.status, "own.R is not there" in " ".join(result.sign_off.not_tested)) == (
        "identical",
        True,
    )


def test_a_fold_file_is_remembered_and_modules_imported_late_are_read_anew(r):
    table = saved_csv(make_table())
    pd.DataFrame({"fold": np.arange(120) % 5}).to_csv("f.csv", index=False)
    parity.compare(table, "y", r_script=script(FOREST), folds_file="f.csv", record="r.parity")
    Path("late.py").write_text("def port():\n    import late_part\n    return late_part.model\n")
    for trees, status in [(15, "identical"), (9, "different")]:
        Path("late_part.py").write_text(f"import parity\nmodel = parity.RForestClassifier({trees})")
        result = parity.compare(table, "y", reference="r.parity", port="late:port")
        assert result.status == status
    assert {"late.py", "late_part.py", "f.csv"} <= {file.name for file in result.sign_off.files}
    with pytest.raises(parity.InputError, match=r"(?s)--folds 5.*--folds-file f\.csv"):
        parity.compare(table, "y", reference="r.parity", folds=3)


def test_the_bundled_recording_is_live_rs(workers):
    table, path = parity.demo_table(), parity.demo_table().with_suffix(".parity")
    assert path.stat().st_size < 10**6
    recorded = RecordedR(read_recording(path), path, table, CompareOptions.given(target="y"))
    setting = Setting.read(table, recorded.options, prepares=True)
    split, data = recorded.folds(setting)[3], setting.data
    fold, _ = setting.as_both_get_it(
        Fold(3, "", split.seed, data.take(split.train), data.take(split.test))
    )
    for own, arm in [(fold, "stack"), (replace(fold, seed=other_seed(fold.seed, 1)), "forest")]:
        stored, live = (
            side.run(own, (arm,))[arm] for side in (recorded, REngine(workers, 500, None))
        )
        assert np.array_equal(stored.predicted.probabilities, live.predicted.probabilities)
        assert not (stored.trees and first_difference(stored.trees, live.trees, 1e-9))
    assert parity.compare(table, "y", reference=path, engine="exact").status == "identical"


def test_a_recording_of_format_1_still_judges():
    path = ROOT / "tests" / "data" / "format-2" / "mixed.parity"
    result = parity.compare(MIXED, "y", reference=path, engine="exact", progress=False)
    assert (result.status, result.sign_off.recorded[:22]) == ("identical", "a recording of 2027-01")


def test_the_sign_off_ties_the_report_to_the_files_and_names_what_was_not_tested(r, cli):
    Path("port.py").write_text(
        "import parity\nmodel = parity.RForestClassifier(15, random_state=3)\n"
    )
    names = [saved_csv(make_table()), script(FOREST), "port.py"]
    printed = cli(
        "compare",
        names[0],
        "--target=y",
        "--r-script=own.R",
        "--port=port:model",
        "--folds=3",
        "--json",
    )[1]
    signed = json.loads(printed)["sign_off"]
    digests = {name: hashlib.sha256(Path(name).read_bytes()).hexdigest() for name in names}
    assert {file["name"]: file["sha256"] for file in signed["files"]} == digests
    assert "n_estimators=15" in signed["settings"]["port, model"]
    assert signed["settings"]["port, model: set by us"] == "random_state is each fold's seed"
    page = next(Path("reports").glob("*/report.md")).read_text()
    for fact in [
        *digests.values(),
        "identical if",
        "Gaps: the table has none",
        "R got our reading",
    ]:
        assert fact in page
