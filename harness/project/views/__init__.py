"""Scratch views: each run works in its own copy of the project."""

from harness.project.views.pool import View, Views

__all__ = ["View", "Views"]
