"""File → Table → Dataset → Folds → one prepared fold."""
