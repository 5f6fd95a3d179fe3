"""Make a scenario of a shell line."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from harness.environments import Needs
from harness.errors import UsageError
from harness.project import Cell, Pins, Project, Source, declared_for, read_source, script_needs
from harness.project.commands import Reach, console_scripts, reach_of
from harness.project.needs.local import LocalCode
from harness.running.scenario import Scenario
from harness.text import one_line

_LONGEST_LINE = 8000  # what Windows takes
_LONGEST_NAME = 60


def command_scenario(
    line: str, project: Project, pins: Pins, folder: Path, extra: Sequence[str] = ()
) -> Scenario:
    """The line runs in `folder`, which lies within the project.

    Raises:
        UsageError: The line is empty or too long, or runs a DVC pipeline that is not understood.
    """
    if not 0 < len(line.strip()) <= _LONGEST_LINE:
        raise UsageError(
            f'A command is a shell line of up to {_LONGEST_LINE} characters, as "make train".'
        )
    root = project.root
    launched = console_scripts(packaged_folders(root, pins))
    reach = reach_of(line, root, folder, launched)
    started = Started(reach, project, pins, extra)
    first = started.relative([*reach.programs[:1], *reach.definitions[:1]])
    return Scenario(
        name=one_line(line, _LONGEST_NAME),
        root=root,
        path=first[0] if first else "",
        shell=line,
        files=started.files,
        options={
            "console_scripts": launched,
            "environments": _environments(root),
            "may_skip": started.relative(_using_scikit_learn(reach.may_skip, root)),
            "pipelines": reach.pipelines,
            "words": reach.words,
        },
        folder=folder.relative_to(root).as_posix(),
        search_paths=started.search_paths,
        needs=Needs(requirements=started.requirements),
        imports=started.imports,
        pins=pins,
    )


def packaged_folders(root: Path, pins: Pins) -> list[Path]:
    """Return the project's root, and the folders within it that its pins install."""
    return [root, *(folder for folder in pins.folders if folder.is_relative_to(root))]


class Started:
    """What the programs that a shell line starts need between them."""

    def __init__(self, reach: Reach, project: Project, pins: Pins, extra: Sequence[str]) -> None:
        self._root = project.root
        pins = replace(pins, folders=(*pins.folders, *reach.import_folders))
        sources = reach.sources or [Source(self._root / "-c", [Cell(None, "")])]  # for `extra`
        needs = [script_needs(source, project, pins, extra) for source in sources]
        brought = (declared_for(name, pins) for name in reach.commands if name in pins.declared)
        wanted = {text for each in needs for text in each.requirements} | set(filter(None, brought))
        self.requirements = tuple(sorted(wanted))
        self.imports = frozenset[str]().union(*(each.imports for each in needs))
        paths = [path for each in needs for path in each.search_paths]
        if reach.runs_console_script:
            paths.append(".")  # unlike `python -m`, it puts no folder on the path
        self.search_paths = tuple(dict.fromkeys(paths))
        imported = (file for each in needs for file in each.local_files)
        self.files = tuple(self.relative([*reach.programs, *imported, *reach.definitions]))

    def relative(self, files: Iterable[Path]) -> list[str]:
        paths = (Path(os.path.relpath(file, self._root)) for file in files)
        return list(dict.fromkeys(path.as_posix() for path in paths))


def _environments(root: Path) -> list[str]:
    """A view has no virtual environment, and a Makefile may well name `.venv/bin/python`."""
    return sorted(marker.parent.name for marker in root.glob("*/pyvenv.cfg"))


def _using_scikit_learn(programs: Iterable[Path], root: Path) -> list[Path]:
    return [
        file
        for file in programs
        if "sklearn" in LocalCode(read_source(file), root).external.imports
    ]
