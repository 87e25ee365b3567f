"""`audit`: run an unchanged R script, and fit each of its models again in Python."""
