"""The files of a project that may be its own code."""

import fnmatch
import os
from pathlib import Path

from harness.errors import UsageError
from harness.project.folders import Project, is_environment

MOST_FILES = 200_000  # as many as a run's copy of the project holds

# What tools make or fetch. Hidden folders are passed over as well.
_NOT_OWN = {"__pycache__", "build", "dist", "node_modules", "site-packages", "mlruns", "wandb"}


def own_files(project: Project) -> list[Path]:
    """Return them in the order of their paths, without those that the `exclude` setting names."""
    root, found = project.root, []

    def is_own(path: Path) -> bool:
        relative = path.relative_to(root).as_posix()
        return not path.name.startswith(".") and not any(
            fnmatch.fnmatch(relative if "/" in glob.rstrip("/") else path.name, glob.strip("/"))
            for glob in project.settings.exclude
        )

    for top, folders, names in os.walk(root):
        below = (Path(top, name) for name in folders if name not in _NOT_OWN)
        folders[:] = [
            folder.name
            for folder in below
            if is_own(folder) and not (is_environment(folder) or (folder / ".git").exists())
        ]
        found += [path for name in names if is_own(path := Path(top, name))]
        if len(found) > MOST_FILES:
            raise UsageError(
                f"{root} holds over {MOST_FILES} files, which is too many to look through. "
                "Name what to run, or leave folders out with the `exclude` setting."
            )
    return sorted(found)
