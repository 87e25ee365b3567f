"""R's generator, glm and classification forest, draw for draw. See docs/matching-r.md."""
