"""What `compare` and `check` share: the fold loop, its predictions and their scores."""
