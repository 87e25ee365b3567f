"""Does stacking help? Recipes, scores on shared folds, and the verdict."""
