"""Kinds of table that can be drawn again and again, so that the true gains are known."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks.tables import real_tables

Random = np.random.Generator
Case = tuple[pd.DataFrame, dict[str, Any]]  # a table, and the options that it calls for
Maker = Callable[[Random, int], Case]


def labelled(random: Random, x: Any, log_odds: Any, **more: Any) -> pd.DataFrame:
    y = (log_odds + random.logistic(size=len(x)) > 0).astype(int)
    return pd.DataFrame(x).add_prefix("x").assign(y=y, **more)


def pure_noise(random: Random, rows: int) -> Case:
    return labelled(random, random.normal(size=(rows, 6)), 0), {}


def linear(random: Random, rows: int) -> Case:
    """The glm is the true model, so nothing beats it."""
    x = random.normal(size=(rows, 6))
    return labelled(random, x, 0.7 * x.sum(axis=1)), {}


def rare_positives(random: Random, rows: int) -> Case:
    x = random.normal(size=(rows, 6))
    return labelled(random, x, x[:, 0] + 0.5 * x[:, 1] - 3.2), {}


def groups(random: Random, rows: int) -> Case:
    """A forest can learn each group by heart, which is worth nothing on a new group."""
    group = np.arange(rows) // 6
    x = random.normal(size=(rows, 6))[group] + 0.2 * random.normal(size=(rows, 6))
    return labelled(random, x, x[:, 0] + 2 * random.normal(size=rows)[group], group=group), {
        "group": "group"
    }


def time_order(random: Random, rows: int) -> Case:
    """Features and odds drift apart from each other, so neighbours in time look alike."""

    def drift(*shape: int) -> Any:
        walk = random.normal(size=(rows, *shape))
        for i in range(1, rows):
            walk[i] = 0.9 * walk[i - 1] + 0.436 * walk[i]
        return walk

    x = drift(6)
    return labelled(random, x, x[:, 0] + drift(), time=np.arange(rows)), {"time": "time"}


def bend(random: Random, rows: int, size: float = 1.7) -> Case:
    """Many small linear effects, which suit the glm, and one bend, which only the forest sees."""
    x = random.normal(size=(rows, 11))
    return labelled(
        random, x, 0.9 * x[:, 1:].sum(axis=1) + size * np.sign(abs(x[:, 0]) - 0.674)
    ), {}


def interaction(random: Random, rows: int) -> Case:
    """The glm sees nothing, so the stack is the forest with a useless column."""
    x = random.normal(size=(rows, 6))
    return labelled(random, x, 2 * np.sign(x[:, 0] * x[:, 1]) + 1.5 * (abs(x[:, 2]) - 0.8)), {}


def weights(random: Random, rows: int) -> Case:
    table, _ = bend(random, rows)
    return table.assign(weight=random.lognormal(0, 0.7, rows)), {"weights": "weight"}


def three_classes(random: Random, rows: int) -> Case:
    x = random.normal(size=(rows, 6))
    pulls = np.column_stack([x[:, :3].sum(axis=1), 2 * abs(x[:, 3]) - 1.6, x[:, 4]])
    return labelled(random, x, 0).assign(
        y=(pulls + random.gumbel(size=(rows, 3))).argmax(axis=1)
    ), {}


def numbers(random: Random, rows: int, size: float = 1) -> Case:
    x = random.normal(size=(rows, 6))
    y = 0.5 * x[:, 1:].sum(axis=1) + size * abs(x[:, 0]) + random.normal(size=rows)
    return labelled(random, x, 0).assign(y=y), {}


def own_stack(random: Random, rows: int) -> Case:
    members = [
        ("linear", LogisticRegression()),
        ("neighbours", KNeighborsClassifier(15)),
        ("tree", DecisionTreeClassifier(max_depth=3, min_samples_leaf=10)),
    ]
    return bend(random, rows)[0], {"recipe": StackingClassifier(members), "trees": None}


def drawn_from(path: Path, random: Random, rows: int) -> Case:
    """Without copies, of which the fresh rows would share some with the training rows."""
    table = pd.read_csv(path)
    table = table.drop_duplicates(table.columns.drop("y"))
    return table.sample(min(rows, len(table)), random_state=random), {"recipe": None}


SIMULATED: dict[str, Maker] = {
    "pure noise": pure_noise,
    "linear": linear,
    "rare positives": rare_positives,
    "groups": groups,
    "time order": time_order,
    "interaction": interaction,
    "bend 0.7": partial(bend, size=0.7),
    "bend 1.1": partial(bend, size=1.1),
    "bend 1.6": partial(bend, size=1.6),
    "bend 1.7": bend,
    "bend 1.7, weights": weights,
    "three classes": three_classes,
    "numbers 0.37": partial(numbers, size=0.37),
    "numbers 0.78": partial(numbers, size=0.78),
    "numbers 1": numbers,
}
# The rule was chosen on none of these.
UNSEEN: dict[str, Maker] = {"bend 1.7, a `StackingClassifier`": own_stack} | {
    path.stem: partial(drawn_from, path)
    for path in real_tables()
    if path.stem in ("credit", "lending_club", "concrete")
}
