"""Which folder holds the pins of some code."""

from collections.abc import Sequence
from pathlib import Path

from harness.errors import UsageError
from harness.project.days import named_day
from harness.project.folders import Project
from harness.project.pins.locating import dependency_files, inner_project
from harness.text import listing


def pins_home(project: Project, paths: Sequence[Path]) -> Project:
    """A repository may keep its code, and the pins with it, in a folder below its root.

    Raises:
        UsageError: The paths lie in several such folders.
    """
    is_set = project.settings.from_ and not named_day(project.settings.from_)
    if is_set or dependency_files(project.root, [path.absolute() for path in paths]):
        return project
    homes = sorted(filter(None, {inner_project(project.root, path) for path in paths}))
    if len(homes) > 1:
        named = listing([home.relative_to(project.root).as_posix() for home in homes])
        raise UsageError(
            f"{named} each have pins of their own. Run the command in one of them at a time, or "
            "name the pins for all with --from."
        )
    return Project(homes[0]) if homes else project
