"""The nested cross-validation on Ames house prices, with its published features and seeds.

python examples/ames.py path/to/train.csv
"""

import sys

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

import parity

SCALES = {"log": (np.log1p, np.expm1), "root": (np.sqrt, np.square)}


def on_scale(scale: str, model: object) -> TransformedTargetRegressor:
    forward, back = SCALES[scale]
    return TransformedTargetRegressor(model, func=forward, inverse_func=back)


def main(path: str) -> None:
    # "None" is a kind of masonry veneer, not a missing value.
    houses = pd.read_csv(path, keep_default_na=False, na_values=["NA"]).drop(columns="Id")
    features = houses.drop(columns="SalePrice")
    numeric = list(features.select_dtypes("number"))
    for column in features.columns.difference(numeric):
        houses[column] = houses[column].fillna("Missing").factorize(sort=True)[0]

    models = {
        "boosting": GradientBoostingRegressor(random_state=0),
        "forest": RandomForestRegressor(10, random_state=0),
    }
    members = [
        (
            f"{name}-{feature_set}-{scale}",
            on_scale(
                scale, make_pipeline(ColumnTransformer([("use", "passthrough", columns)]), model)
            ),
        )
        for name, model in models.items()
        for scale in SCALES
        for feature_set, columns in {"numeric": numeric, "ordinal": list(features)}.items()
    ]
    inner = KFold(5, shuffle=True, random_state=2)
    stack = parity.Stack(members, on_scale("log", Ridge()), output="own-scale", cv=inner)
    print(
        parity.check(
            houses.fillna(-1), "SalePrice", recipe=stack, metric="rmsle", folds=5, repeats=1, seed=1
        )
    )


if __name__ == "__main__":
    main(sys.argv[1])
