"""R's `randomForest`, for classes and for numbers."""

from python_impl.exact.forest.stored import Forest

__all__ = ["Forest"]  # pickles of format 1 look for it here
