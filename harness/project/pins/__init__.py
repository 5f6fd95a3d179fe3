"""The versions and packages that a project declares."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.errors import UsageError
from harness.project.days import named_day
from harness.project.folders import Project, is_shared
from harness.project.pins.installed import installed_records, own_environment
from harness.project.pins.locating import (
    DEPENDENCY_FILES,
    dependency_files,
    files_with_a_version,
    workspace_of,
)
from harness.project.pins.stated import Pins

__all__ = ["DEPENDENCY_FILES", "Pins", "read_pins"]


def read_pins(project: Project, chosen: Path | None = None, scripts: Sequence[Path] = ()) -> Pins:
    """Read `chosen`, else what the `from` setting names, else all that the project has.

    `chosen` is a file or an environment. `scripts` may list dependencies in their headers.
    """
    root = project.root
    if chosen is None and project.settings.from_ and not named_day(project.settings.from_):
        chosen = root / project.settings.from_
    if chosen is not None and not chosen.exists():
        raise UsageError(f"Cannot take pins from {chosen}: there is no such file. Check the path.")
    scripts = [script.absolute() for script in scripts]
    files = dependency_files(root, scripts) if chosen is None else [chosen.absolute()]
    homes = [root, *filter(None, [workspace_of(root)])]
    pins = Pins()
    if files:
        from harness.project.pins.choice import choose_pins

        pins = choose_pins(homes, files)
    if chosen is not None and "scikit-learn" not in pins.declared:
        pins = replace(pins, notes=(*pins.notes, f"{chosen} does not list scikit-learn."))
    elif chosen is None and not pins.scikit_learn_specifier and not is_shared(root):
        pins = replace(pins, notes=(*pins.notes, *_passed_over(root, files)))
    environment = next(filter(None, map(own_environment, homes)), None)
    records = installed_records(environment) if environment else {}
    return replace(pins, installed={name: version for name, (version, _) in records.items()})


def _passed_over(root: Path, read: list[Path]) -> list[str]:
    """A setup.py is among them if it works out its requirements as it runs."""
    return [
        f"{file.name} seems to name a version of scikit-learn, but no pins were taken from it. "
        "If it is a dependency file, give it to --from. Otherwise name your release with -r."
        for file in files_with_a_version(root)
        if file not in read or file.name == "setup.py"
    ]
