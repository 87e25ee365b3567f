import sys

import pandas as pd

from parity import RForestRegressor, RRandom

d = pd.read_csv(sys.argv[1]).dropna()
X, y = d.drop(columns="y"), d["y"]
rng = RRandom(123)
trains = rng.runif(len(d)) < 0.75
forest = RForestRegressor(100, mtry=4, importance=True, random_state=rng).fit(X[trains], y[trains])
predicted = forest.predict(X[~trains])
importances = forest.importance_table()
