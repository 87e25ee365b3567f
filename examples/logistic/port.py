"""Two ports of model.R. From this folder:

parity compare DATA --target y --r-script model.R --port port:first_try    # different
parity compare DATA --target y --r-script model.R --port port:fixed        # identical
"""

import numpy as np
from sklearn.linear_model import LogisticRegression


def first_try() -> LogisticRegression:
    return LogisticRegression()


def fixed() -> LogisticRegression:
    """No penalty, and a solver that goes as far as R's does."""
    return LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
