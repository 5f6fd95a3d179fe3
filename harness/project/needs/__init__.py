"""Which packages and project files a script needs."""

from harness.project.needs.packages import (
    ScriptNeeds,
    declared_for,
    missing_package_advice,
    script_needs,
)

__all__ = ["ScriptNeeds", "declared_for", "missing_package_advice", "script_needs"]
