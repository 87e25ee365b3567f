import sys

import pandas as pd

from parity import RForestClassifier, RRandom

d = pd.read_csv(sys.argv[1]).dropna()
rng = RRandom(1)
d = d.iloc[rng.sample(len(d))]
X, y = d.drop(columns="y"), d["y"]
forest = RForestClassifier(classwt=[1, 2], cutoff=[0.6, 0.4], maxnodes=12, random_state=rng)
predicted = forest.fit(X[:150], y[:150]).predict(X[150:])
importances = forest.importance_table()
