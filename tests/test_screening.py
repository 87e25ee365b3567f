"""Copies, identifiers and repeated subjects must not lift a score, nor honest tables be touched."""

import numpy as np
import pandas as pd
import pytest

import parity
from python_impl.splits import shuffled_folds
from tests.support import TABLES, load, real_table

FEATURES = {
    "continuous": lambda random, rows: random.normal(size=(rows, 4)),
    "coarse": lambda random, rows: random.integers(0, 5, (rows, 7)),
    "sparse": lambda random, rows: (random.random((rows, 25)) < 0.12) * 1,
    "binary": lambda random, rows: random.integers(0, 2, (rows, 13)),
}


def noise(kind, rows=200, share=0.5):
    random = np.random.default_rng(0)
    table = pd.DataFrame(FEATURES[kind](random, rows)).add_prefix("x")
    return table.assign(y=np.where(random.random(rows) < share, "yes", "no"))


def oversampled(kind):
    table = noise(kind, 400, share=0.15)
    return pd.concat([table, table[table["y"] == "yes"].sample(280, replace=True, random_state=0)])


def subjects(kind, name, spell):
    table = noise(kind, 125).assign(**{name: [spell(n * 37 % 1009) for n in range(125)]})
    visits = table.loc[table.index.repeat(4)]
    return visits.assign(
        x0=np.random.default_rng(1).permutation(visits["x0"]), z=np.arange(500) % 4
    )


def sorted_with(kind, **ids):
    return noise(kind, 300).sort_values("y").assign(**ids)


LEAKS = {
    "three copies": lambda kind: pd.concat([noise(kind)] * 3),
    "a bootstrap sample": lambda kind: noise(kind).sample(500, replace=True, random_state=0),
    "an oversampled class": oversampled,
    "a counter with gaps": lambda kind: sorted_with(kind, n=np.arange(300) * 5 // 4 + 1),
    "a counter with a blank": lambda kind: sorted_with(kind, n=[np.nan, *range(501, 800)]),
    "a sparse id": lambda kind: sorted_with(kind, CustomerID=np.arange(300) ** 2),
    "subjects by id": lambda kind: subjects(kind, "patient_id", int),
    "subjects who cross doctors": lambda kind: (
        subjects(kind, "patient_id", int).assign(doctor_id=np.arange(500) % 12)[::-1].iloc[:, ::-1]
    ),
    "subjects by name": lambda kind: subjects(kind, "who", "P{}".format),
    "subjects by an unnamed number": lambda kind: subjects(kind, "q", int),
}


def forests_auc(table):
    return parity.check(table, "y", trees=20, folds=5, repeats=1).models["forest"].scores["auc"]


@pytest.mark.parametrize("kind", FEATURES)
@pytest.mark.parametrize("leak", LEAKS)
def test_noise_stays_noise(leak, kind):
    assert forests_auc(LEAKS[leak](kind)) < 0.62


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("copies_coarse", "Copies of other rows: 400 rows"),
        ("id_with_gap", "(--keep uses it): 'id'"),
        ("repeated_subjects", "same 'subject_id' seem to be one subject's"),
    ],
)
def test_the_note_says_what_was_done(name, note):
    assert forests_auc(TABLES / f"{name}.csv") < 0.62
    assert note in " ".join(load(TABLES / f"{name}.csv").notes)


def test_subjects_whose_target_varies_a_little_are_found_too():
    table, random = subjects("continuous", "who", "P{}".format), np.random.default_rng(2)
    numbers = (table["y"] == "yes") + random.normal(0, 0.1, 500)
    for y in (numbers, table["y"].mask(random.random(500) < 0.08, "yes")):
        assert load(table.assign(y=y)).groups.max() == 124


def test_dates_left_as_text_in_a_frame_are_named_as_such():
    days = pd.date_range("2020-01-01", periods=200)
    table = noise("binary").assign(when=days.astype(str), code=[f"A{n}" for n in range(200)])
    assert [note for note in load(table).notes if "pd.to_datetime" in note] == [
        "'when' seems to hold dates as text. To use them, convert it first, as with pd.to_datetime."
    ]
    assert "when" in load(table.assign(when=pd.to_datetime(table["when"]))).features


def test_keep_makes_an_identifier_an_ordinary_feature():
    data = load(TABLES / "repeated_subjects.csv", keep="subject_id")
    assert (data.groups, "subject_id" in data.features) == (None, True)


def honest_tables():
    random = np.random.default_rng(0)
    few = pd.DataFrame(random.integers(0, 2, (600, 6))).add_prefix("x")
    coded = pd.get_dummies(pd.DataFrame(random.choice([*"abcd"], (600, 3))), dtype=int)
    ages = pd.DataFrame(
        {"age": random.integers(18, 80, 600), "platelet_number": random.permutation(600) * 7}
    )
    yield few.assign(y=few["x0"] ^ few["x1"])
    yield coded.assign(y=coded["0_a"] | coded["1_b"])
    yield ages.assign(y=ages["age"] // 20)
    yield from map(noise, FEATURES, [2000] * 4)
    yield from (
        pd.read_csv(parity.demo_table(), sep="\t"),
        pd.read_csv(TABLES / "year_feature.csv"),
    )


@pytest.mark.parametrize("table", list(honest_tables()))
def test_an_honest_table_keeps_its_columns_and_folds(table):
    data = load(table)
    assert (data.groups, data.left_out) == (None, {})


@pytest.mark.parametrize(
    "name",
    [
        "dna_2000x15",
        "house_votes",
        "sonar",
        "soybean",
        "credit",
        "lending_club",
        "penguins",
        "concrete",
    ],
)
def test_so_does_a_real_one(name):
    data = load(real_table(f"{name}.csv"))
    assert (data.groups, data.left_out) == (None, {})


def test_families_and_houses_are_not_taken_for_subjects():
    titanic = load(real_table("titanic/train.csv"), target="Survived")
    ames = load(real_table("ames/train.csv"), target="SalePrice")
    assert (titanic.groups, ames.groups, list(ames.left_out)) == (None, None, ["Id"])


def test_that_a_number_is_missing_stays_usable():
    table = pd.read_csv(TABLES / "one_or_blank.csv")
    for flag in (table["flag"], table["flag"] * table["b"]):
        result = parity.check(table.assign(flag=flag), "y", metric="accuracy", trees=20, repeats=1)
        assert result.models["glm"].score > 0.85


def test_grouped_folds_balance_rows_and_classes():
    random = np.random.RandomState(0)
    groups = np.repeat(np.arange(120), np.minimum(random.zipf(1.5, 120), 80))
    classes = (random.random(120) < 0.4)[groups].astype(int)
    counts = pd.crosstab(shuffled_folds(len(groups), 10, random, classes, groups), classes)
    assert counts.sum(axis=1).max() < 1.2 * counts.sum(axis=1).min()
    assert counts.min(axis=None) > 0
