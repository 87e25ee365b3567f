"""The stack's score from a plain serial loop, with a recipe's models on `check`'s folds and seeds.

python serial_check.py TABLE RECIPE TREES FOLDS_FILE
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, root_mean_squared_error
from threadpoolctl import threadpool_limits

from parity import recipes
from python_impl.fitting import seeded
from python_impl.splits import shuffled_folds


def fold_scores(
    X: pd.DataFrame, y: np.ndarray, is_test: np.ndarray, recipe: str, trees: int, seed: int
) -> list[float]:
    classes = recipe == "oof-boost"
    stack = recipes.oof_boost(trees) if classes else recipes.nested_ridge(X, trees=trees)
    train, test, labels = X[~is_test], X[is_test], y[~is_test]
    inner = shuffled_folds(len(train), 5, np.random.RandomState(seed), labels if classes else None)
    held_out, new, predictions = np.zeros((len(train), len(stack.members))), [], []
    for column, (_, member) in enumerate(stack.members):
        by_fold = []
        for k in range(5):
            model = seeded(member, seed).fit(train[inner != k], labels[inner != k])
            rows = train[inner == k]
            held_out[inner == k, column] = (
                model.predict_proba(rows)[:, 1] if classes else model.predict(rows)
            )
            by_fold += [model.predict_proba(test)[:, 1]] if classes else []
        model = seeded(member, seed).fit(train, labels)
        predictions.append(model.predict(test))
        if classes:
            model.predict_proba(test)  # for AUC and log loss
        new.append(np.mean(by_fold, axis=0) if classes else predictions[-1])
    stacked = seeded(stack.final, seed).fit(held_out, labels).predict(np.column_stack(new))
    return [
        f1_score(y[is_test], made, average="macro")
        if classes
        else root_mean_squared_error(y[is_test], made)
        for made in [stacked, *predictions]
    ]


def main(path: str, recipe: str, trees: str, folds_file: str) -> None:
    X, folds = pd.read_csv(path, float_precision="round_trip"), pd.read_csv(folds_file)
    target = X.pop("y")
    y = target.factorize(sort=True)[0] if recipe == "oof-boost" else target.to_numpy()
    X = X.astype(dict.fromkeys(X.select_dtypes("str"), "category"))
    scores = [
        fold_scores(X, y, np.isin(X.index + 1, fold["row"]), recipe, int(trees), seed)
        for seed, fold in folds.groupby("seed")
    ]
    print(np.mean(scores, axis=0)[0])


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
