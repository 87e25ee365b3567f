"""The forest for numbers. Read `bagging.py`, `tree.py`, then `search.py`."""
