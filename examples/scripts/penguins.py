import sys

import pandas as pd

from parity import RForestClassifier, RRandom

d = pd.read_csv(sys.argv[1]).dropna()
X, y = d.drop(columns="y"), d["y"]
rng = RRandom(42)
rows = d.index[rng.sample(len(d), 0.7 * len(d))]
forest = RForestClassifier(importance=True, random_state=rng).fit(X.loc[rows], y[rows])
predicted = forest.predict(X.drop(rows))
importances = forest.importance_table()
