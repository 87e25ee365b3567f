"""One result → a document → the terminal, Markdown, HTML or a notebook."""
