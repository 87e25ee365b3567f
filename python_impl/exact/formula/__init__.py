"""R formulas: parsed as data, never run as code."""
