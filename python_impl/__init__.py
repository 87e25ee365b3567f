"""The experiment in Python: one `Stack`, and two ports of the models inside it."""
