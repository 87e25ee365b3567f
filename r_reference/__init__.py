"""The experiment in R, and the worker processes that run it through rpy2."""
