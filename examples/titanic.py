"""Out-of-fold stacking on the Titanic passenger list, as published but without its leak.

    python examples/titanic.py path/to/train.csv

If test.csv lies beside it, its passengers are predicted too.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.model_selection import KFold
from sklearn.svm import SVC
from xgboost import XGBClassifier

import parity

TITLES = {"Mr": 1, "Miss": 2, "Mlle": 2, "Ms": 2, "Mrs": 3, "Mme": 3, "Master": 4}
RARE_TITLE = 5
UNKNOWN = -1


def features(passengers: pd.DataFrame) -> pd.DataFrame:
    family = passengers["SibSp"] + passengers["Parch"] + 1
    title = passengers["Name"].str.extract(r" (\w+)\.")[0]
    return passengers[["Pclass", "Parch"]].assign(
        sex=(passengers["Sex"] == "male").astype(int),
        port=passengers["Embarked"].fillna("S").map({"S": 0, "C": 1, "Q": 2}),
        name_length=passengers["Name"].str.len(),
        has_cabin=passengers["Cabin"].notna().astype(int),
        family=family,
        alone=(family == 1).astype(int),
        fare=passengers["Fare"],  # parity fills gaps with the training rows' median
        age=passengers["Age"].fillna(UNKNOWN),
        title=title.map(TITLES).fillna(RARE_TITLE),
    )


class Bins(TransformerMixin, BaseEstimator):
    """Bins fare and age. An unknown age is drawn from around the training rows' mean."""

    def fit(self, X: pd.DataFrame, y: object = None) -> "Bins":
        ages = X["age"][X["age"] != UNKNOWN]
        self.usual_ages_ = int(ages.mean() - ages.std()), int(ages.mean() + ages.std())
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        drawn = np.random.default_rng(0).integers(*self.usual_ages_, len(X))
        age = X["age"].where(X["age"] != UNKNOWN, drawn).astype(int)
        return X.assign(
            fare=np.digitize(X["fare"], [7.91, 14.454, 31], right=True),
            age=np.digitize(age, [16, 32, 48, 64], right=True),
        )


def published_stack() -> parity.Stack:
    forests = {"n_estimators": 500, "min_samples_leaf": 2, "random_state": 0}
    members = [
        ("extra-trees", ensemble.ExtraTreesClassifier(max_depth=8, **forests)),
        ("random-forest", ensemble.RandomForestClassifier(max_depth=6, **forests)),
        (
            "adaboost",
            ensemble.AdaBoostClassifier(n_estimators=500, learning_rate=0.75, random_state=0),
        ),
        ("gradient-boosting", ensemble.GradientBoostingClassifier(max_depth=5, **forests)),
        ("svc", SVC(kernel="linear", C=0.025, random_state=0)),
    ]
    final = XGBClassifier(
        n_estimators=100,
        max_depth=4,
        min_child_weight=2,
        gamma=0.9,
        subsample=0.8,
        colsample_bytree=0.8,
        n_jobs=1,
    )
    inner = KFold(5, shuffle=True, random_state=0)
    return parity.Stack(
        members, final, new_rows="fold-mean", output="label", prepare=Bins(), cv=inner
    )


def main(path: Path) -> None:
    passengers = pd.read_csv(path)
    X, y, stack = features(passengers), passengers["Survived"], published_stack()

    out_of_fold = clone(stack).fit(X, y).training_outputs_
    for (name, _), labels in zip(stack.members, out_of_fold.T, strict=True):
        print(f"Out-of-fold accuracy of {name}: {np.mean(labels == y):.3f}")

    table = X.assign(Survived=y)
    print(parity.check(table, "Survived", recipe=stack, metric="accuracy", folds=5, repeats=1))
    if (test := path.with_name("test.csv")).exists():
        predicted = parity.predict(table, features(pd.read_csv(test)), "Survived", recipe=stack)
        print(f"Predicted {len(predicted)} passengers of {test.name}:\n{predicted.head()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
