"""From a file to a typed table. Nothing else looks at text."""
