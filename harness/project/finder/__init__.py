"""Find what to run in a project for which nothing is named, without running anything."""

from harness.project.finder.choice import FoundCode, find_work
from harness.project.finder.tests import FoundTests

__all__ = ["FoundCode", "FoundTests", "find_work"]
