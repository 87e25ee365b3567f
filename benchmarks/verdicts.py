"""How often `check` says `helps`, on tables whose truth is known."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import f1_score

import parity
from benchmarks.measure import header, row

Random = np.random.Generator
Case = tuple[pd.DataFrame, dict[str, Any]]  # a table, and the options that it calls for

TABLES_WITHOUT_GAIN = 200
TABLES_WITH_GAIN = 100
VERDICTS = ["helps", "hurts", "no-gain", "inconclusive"]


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


def gain_table(random: Random, rows: int) -> Case:
    """Many small linear effects, which suit the glm, and one bend, which only the forest sees."""
    x = random.normal(size=(rows, 17))
    return labelled(random, x, 0.9 * x[:, 1:].sum(axis=1) + 1.7 * np.sign(abs(x[:, 0]) - 0.674)), {}


NO_GAIN: dict[str, Callable[[Random, int], Case]] = {
    make.__name__.replace("_", " "): make
    for make in (pure_noise, linear, rare_positives, groups, time_order)
}


def verdict_on(table: pd.DataFrame, options: dict[str, Any], **more: Any) -> str:
    return parity.check(table, "y", jobs=1, progress=False, **options, **more).verdict


def true_gain(make: Callable[[Random, int], Case], rows: int, seed: int) -> list[float]:
    """Macro-F1 of the stack, the glm and the forest, trained as in a fold, on fresh rows."""
    random = np.random.default_rng([seed, 1])
    (train, options), (fresh, _) = make(random, rows * 9 // 10), make(random, 12_000)
    return [
        f1_score(
            fresh["y"],
            parity.predict(train, fresh, "y", model=model, jobs=1, progress=False, **options)[
                "y"
            ].astype(int),
            average="macro",
        )
        for model in ("stack", "glm", "forest")
    ]


def main() -> None:
    header("Truth", "Rows", "True gain, points", "Tables", *(f"`{name}`" for name in VERDICTS))
    cases = [(name, make, 300, TABLES_WITHOUT_GAIN) for name, make in NO_GAIN.items()]
    for name, make, rows, tables in [*cases, ("a gain", gain_table, 2000, TABLES_WITH_GAIN)]:
        with Parallel(-1) as pool:
            stack, *singles = np.mean(
                pool(delayed(true_gain)(make, rows, s) for s in range(20)), axis=0
            )
            verdicts = pool(
                delayed(verdict_on)(*make(np.random.default_rng(s), rows)) for s in range(tables)
            )
        row(
            name,
            rows,
            f"{100 * (stack - max(singles)):+.1f}",
            tables,
            *map(verdicts.count, VERDICTS),
        )
