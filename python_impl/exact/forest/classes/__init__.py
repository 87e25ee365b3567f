"""The forest for classes. Read `bagging.py`, `tree.py`, `scan_as_r.py`, then the other scans."""
