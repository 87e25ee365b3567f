"""The forest for classes. Read `bagging.py`, `tree.py`, then the scans."""
