"""Scratch views: each run works in its own copy of the project."""

from harness.project.views.pool import Views

__all__ = ["Views"]
