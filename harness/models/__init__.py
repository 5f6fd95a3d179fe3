"""Saved models as scenarios: what a file refers to, where it can be read, and what it answers."""
