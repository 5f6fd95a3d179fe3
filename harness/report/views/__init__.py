"""The terminal, Markdown and HTML forms of an analysis."""
