"""R's `glm` and `lm`."""
