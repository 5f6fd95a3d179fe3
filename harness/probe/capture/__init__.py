"""Watching what the code does, without changing it."""
