import sys

import pandas as pd

from parity import RForestClassifier, RRandom

d = pd.read_csv(sys.argv[1]).dropna()
X, y = d.drop(columns="y"), d["y"]
rng = RRandom(2024)
held_out = d.index[rng.sample(len(d), 60)]
forest = RForestClassifier(50, replace=False, nodesize=3, importance=True, random_state=rng)
fitted = forest.fit(X.drop(held_out), y.drop(held_out)).predict(X.drop(held_out))
predicted = forest.predict(X.loc[held_out])
importances = forest.importance_table()
