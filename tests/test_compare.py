import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import parity
from tests.support import INPUTS, MIXED, QUICK, make_table, real_table

pytestmark = pytest.mark.usefixtures("r")


def test_on_the_demo_table_exact_is_identical_and_sklearn_is_beyond_seed_noise():
    result = parity.compare(parity.demo_table(), "y", trees=100)
    assert (result.status, result.engines["exact"].first_difference) == ("identical", None)
    arm = result.engines["sklearn"].arms["forest"]
    assert (arm.parity.status, arm.parity.first_difference) == ("different", "forest")
    assert arm.parity.noise.p_value < 0.001
    assert "constant in a node" in arm.parity.causes[0]
    assert 0.015 < result.engines["r"].arms["forest"].precision - arm.precision < 0.035


@pytest.mark.parametrize("name", ["house_votes", "sonar", "credit", "dna_2000x15", "lending_club"])
def test_real_tables(name):
    folds = 3 if name == "lending_club" else 10  # R's glm takes seconds for each of its folds
    result = parity.compare(real_table(f"{name}.csv"), "y", trees=5, folds=folds)
    assert result.engines["exact"].status == "identical"
    assert result.engines["sklearn"].first_difference == "forest"
    for engine in result.engines.values():
        assert sum(vars(engine.arms["stack"].confusion).values()) == result.data.rows


@pytest.mark.parametrize("name", ["concrete", "penguins"])
def test_the_experiment_on_numbers_and_on_three_classes(name):
    result = parity.compare(real_table(f"{name}.csv"), "y", trees=10, folds=5)
    exact = result.engines["exact"].arms
    assert exact["forest"].parity.status == "identical"
    assert exact["stack"].parity.status == "identical" or exact["stack"].parity.equal_when_fed
    assert result.status in ("identical", "equivalent")
    assert result.engines["sklearn"].first_difference == "forest"


def test_a_glm_on_which_r_differs_from_itself_is_not_held_against_the_port():
    result = parity.compare(real_table("house_votes.csv"), "y", engine="exact", trees=5, folds=3)
    judgement = result.engines["exact"].arms["stack"].parity
    assert (judgement.status, judgement.first_difference) == ("equivalent", "glm")
    assert "R itself moves by" in judgement.causes[0]


def test_the_number_of_jobs_changes_nothing():
    one, two = (parity.compare(MIXED, "y", jobs=jobs, **QUICK) for jobs in (1, 2))
    assert one == two


def test_the_command_writes_a_folder_whose_folds_give_the_same_result_again(cli):
    code, printed, _ = cli(
        "compare", MIXED, "--target=y", "--trees=15", "--folds=4", "--seed=9", "--json"
    )
    (folder,) = Path("reports").iterdir()
    assert code == 0
    assert printed == (folder / "result.json").read_text()
    first = json.loads(printed)
    assert (first["format"], first["data"]["positive"]) == (2, "yes")

    rows = pd.read_csv(folder / "predictions.csv")
    assert rows["line"].tolist() == list(range(2, 152))
    hits = (rows["real"] == "yes") & (rows["r_stack_label"] == "yes")
    assert hits.sum() == first["engines"]["r"]["arms"]["stack"]["confusion"]["tp"]

    again = parity.compare(MIXED, "y", trees=15, folds_file=folder / "folds.csv")
    assert json.loads(again.to_json())["engines"] == first["engines"]


def test_a_named_engine_decides_the_exit_code(cli):
    code, printed, _ = cli(
        "compare", MIXED, "--target=y", "--trees=15", "--folds=3", "--engine=sklearn"
    )
    assert code == 1
    assert "exact" not in printed.split("Likely cause")[0]


def test_r_draws_the_same_seed_noise_as_the_exact_port_does_for_it():
    alone, beside = (
        parity.compare(MIXED, "y", engine=engines, **QUICK) for engines in ("sklearn", None)
    )
    assert alone.engines["r"] == beside.engines["r"]
    assert alone.engines["sklearn"] == beside.engines["sklearn"]


def test_a_tie_in_the_glm_that_only_rounding_breaks_is_equivalent():
    result = parity.compare(INPUTS / "separation_label_copy.csv", "y", engine="exact", **QUICK)
    judgement = result.engines["exact"].arms["stack"].parity
    assert judgement.status == "identical" or judgement.equal_when_fed


def test_ordered_factors_groups_and_times_reach_both_sides_alike():
    table = make_table().assign(when=np.arange(120) // 2, site=np.arange(120) % 15)
    table["kind"] = pd.Categorical(table["kind"], ["red", "green", "blue"], ordered=True)
    for folds in ({"group": "site"}, {"time": "when"}):
        assert parity.compare(table, "y", engine="exact", **folds, **QUICK).status == "identical"


def test_a_forest_too_large_for_r_is_refused_with_the_trees_that_fit():
    with pytest.raises(parity.InputError, match=r"--trees \d+ would fit"):
        parity.compare(parity.demo_table(), "y", trees=1_000_000)
