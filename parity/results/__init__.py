"""Result types and their stored formats. They know nothing of how they are drawn."""
