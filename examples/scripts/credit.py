import sys

import pandas as pd

from parity import RForestClassifier, RRandom

d = pd.read_csv(sys.argv[1])
d = d.astype(dict.fromkeys(d.select_dtypes("str"), "category")).dropna()
X, y = d.drop(columns="y"), d["y"]
rng = RRandom(7)
part = rng.sample(2, len(d), replace=True, prob=[0.7, 0.3])
forest = RForestClassifier(100, sampsize=[400, 400], importance=True, random_state=rng)
predicted = forest.fit(X[part == 0], y[part == 0]).predict(X[part == 1])
importances = forest.importance_table()
