"""Models that R saved, as estimators that need no R. Nothing in a file is run."""
