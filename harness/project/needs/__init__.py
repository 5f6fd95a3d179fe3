"""Which packages and project files a script needs."""

from harness.project.needs.packages import (
    declared_for,
    missing_package_advice,
    script_needs,
)

__all__ = ["declared_for", "missing_package_advice", "script_needs"]
