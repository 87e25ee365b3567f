"""The fits of `check` with glm-forest, in plain scikit-learn and statsmodels on all cores.

python library_check.py TABLE TREES FOLDS REPEATS
"""

import sys

import numpy as np
import pandas as pd
import statsmodels.api as sm
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold


def fold_scores(
    X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray, trees: int
) -> list[float]:
    design = sm.add_constant(X)

    def glm(rows: np.ndarray) -> np.ndarray:
        return sm.GLM(y[rows], design[rows], family=sm.families.Binomial()).fit().predict(design)

    def forest(table: np.ndarray) -> np.ndarray:
        return (
            RandomForestClassifier(trees, random_state=1)
            .fit(table[train], y[train])
            .predict(table[test])
        )

    in_sample = glm(train)
    out_of_fold = in_sample.copy()
    for inner, held in StratifiedKFold(5, shuffle=True, random_state=1).split(train, y[train]):
        out_of_fold[train[held]] = glm(train[inner])[train[held]]
    labels = [in_sample[test] > 0.5, *map(forest, [X, np.c_[X, out_of_fold], np.c_[X, in_sample]])]
    return [f1_score(y[test], predicted, average="macro") for predicted in labels]


def main(path: str, trees: int, folds: int, repeats: int) -> None:
    table = pd.read_csv(path)
    y = table.pop("y").factorize(sort=True)[0]
    X = pd.get_dummies(table, drop_first=True).to_numpy(float)
    splits = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=1).split(X, y)
    print(
        np.mean(Parallel(-1)(delayed(fold_scores)(X, y, *split, trees) for split in splits), axis=0)
    )


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
