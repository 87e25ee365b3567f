"""Threads, processes, Dask, signals, progress, and the user's own code."""
