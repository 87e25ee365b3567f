"""Does a port match R? Run the engines on shared folds, compare stages, give a status."""
