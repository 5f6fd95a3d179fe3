"""Which scenarios a command runs."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.commands.choosing import Chosen
from harness.errors import UsageError
from harness.library import PackageUnderTest, read_package, suite_scenario
from harness.library.scenarios import target_of
from harness.probe.tools import dvc
from harness.project import Pins, Project, declared_for, find_scripts, read_pins
from harness.project.commands import find_module
from harness.project.pins.home import pins_home
from harness.running import Scenario, script_scenario
from harness.running.commands import command_scenario, packaged_folders
from harness.study.options import Options
from harness.study.session import Session
from harness.text import listing

Named = tuple[Scenario, list[str]]  # with the words that name it on the command line

_PACKAGE = Path(__file__).resolve().parent.parent


def bundled_folder() -> Path:
    installed = _PACKAGE / "_scenarios"
    return installed if installed.is_dir() else _PACKAGE.parent / "scenarios"


@dataclass
class Work:
    """What a command runs. Each scenario has the command that runs it again."""

    scenarios: list[Scenario]
    pins: Pins
    chosen: Chosen
    home: Path  # the folder whose dependency files the pins come from
    package: PackageUnderTest | None = None  # if there are tests

    @property
    def telling(self) -> list[Scenario]:
        """Those whose imports tell whether the project uses scikit-learn. With a model, it does."""
        return self.scenarios if self.chosen and not self.chosen.models else []


def load_work(session: Session, own: Chosen, keeps_bounds: bool = False) -> Work:
    """With `keeps_bounds`, a package's tests get only the versions that it allows."""
    options, project = session.options, session.project
    if own.is_bundled:  # those are no part of the project, and take only `--from`'s pins
        pins = read_pins(project, options.pins_file) if options.pins_file else Pins()
        return Work(_finished(session, list(_bundled(options, pins)), own), pins, own, project.root)
    home, pins = _project_pins(session, own)
    scenarios = _finished(session, programs_of(session, pins, own), own)
    if not own.tests:
        return Work(scenarios, pins, own, home)
    package = read_package(project.root, pins, session.runner.environments)
    session.note(*package.notes)
    for call in own.tests if options.only is None else ():
        suite = suite_scenario(
            project,
            package if keeps_bounds else package.without_bounds(),
            pins,
            [target_of(project.root, path) for path in call.paths or [call.folder or project.root]],
            extra=options.extra,
            arguments=[*call.arguments, *options.arguments],
            folder=call.folder or own.folder,
        )
        if call.before:
            first = command_scenario(call.before, project, pins, own.folder, options.extra)
            suite = suite.after((first,))
        command = (*suite.command[:2], *_stack_flags(options), *suite.command[2:])
        imports = suite.imports | ({"sklearn"} if package.scikit_learn else set())
        scenarios.append(replace(suite, command=command, imports=imports, is_found=own.is_found))
    return Work(scenarios, pins, own, home, package)


def _project_pins(session: Session, own: Chosen) -> tuple[Path, Pins]:
    project, options = session.project, session.options
    home = project if options.pins_file or options.from_day else pins_home(project, own.places)
    if home.root != project.root:
        session.note(f"The pins are those in {home.root.relative_to(project.root).as_posix()}.")
    return home.root, read_pins(home, options.pins_file, own.paths)


def programs_of(session: Session, pins: Pins, own: Chosen) -> list[Named]:
    """Return all but the tests.

    Raises:
        UsageError: One of them cannot be run.
    """
    return list(_Own(session, pins, own).scenarios())


def _finished(session: Session, found: list[Named], own: Chosen) -> list[Scenario]:
    options = session.options
    unique = {(scenario.identity, scenario.folder): (scenario, named) for scenario, named in found}
    scenarios = [
        replace(s, command=("harness", "run", *named, *_flags(options)), is_found=own.is_found)
        for s, named in unique.values()
    ]
    repeated = {name for name, count in Counter(s.name for s in scenarios).items() if count > 1}
    scenarios = [replace(s, name=s.identity) if s.name in repeated else s for s in scenarios]
    names = [scenario.name for scenario in scenarios]
    if options.only is not None and options.only not in names:
        raise UsageError(f"No scenario is named {options.only!r}. There are {listing(names, 12)}.")
    is_independent = session.project.settings.independent or not own
    beside = () if is_independent else tuple(scenarios)
    return [replace(s, beside=beside) for s in scenarios if options.only in (None, s.name)]


def _bundled(options: Options, pins: Pins) -> Iterator[Named]:
    project = Project(bundled_folder())
    for path in find_scripts([project.root]):
        scenario = script_scenario(
            path,
            project,
            pins,
            extra=options.extra,
            arguments=options.arguments,
            self_contained=True,
        )
        yield scenario, ["--bundled", "--only", scenario.name]


class _Own:
    """Makes scenarios of the user's own code."""

    def __init__(self, session: Session, pins: Pins, own: Chosen) -> None:
        self._project, self._options = session.project, session.options
        self._pins, self._own = pins, own

    def scenarios(self) -> Iterator[Named]:
        for path in self._own.paths:
            if path.name == dvc.FILE and path.is_file():
                yield self._pipeline(path.parent.resolve())
            elif self._own.found:
                scenario = self._script(path, folder=self._own.found.scripts[path])
                yield scenario, [scenario.path]
            elif not path.exists() and path.suffix != ".py" and self._find(str(path)):
                yield self._module(str(path))
            else:
                for script in find_scripts([path]):
                    scenario = self._script(script)
                    yield scenario, [scenario.path]
        yield from map(self._module, self._own.modules)
        for line in self._own.commands:
            yield self._command(line, self._own.folder), ["--command", line]

    def _script(self, path: Path, module: str = "", folder: Path | None = None) -> Scenario:
        return script_scenario(
            path,
            self._project,
            self._pins,
            extra=self._options.extra,
            arguments=self._options.arguments,
            module=module,
            folder=folder,
        )

    def _find(self, module: str) -> tuple[Path, str] | None:
        packaged = packaged_folders(self._project.root, self._pins)
        return find_module(module, [self._own.folder, *packaged, *(f / "src" for f in packaged)])

    def _module(self, name: str) -> Named:
        if found := self._find(name):
            return self._script(*found, self._own.folder), ["-m", name]
        if not declared_for(name, self._pins):
            raise UsageError(
                f"There is no module {name} in {self._own.folder} or under src, or it is a package "
                "without a __main__.py. Name it as you would for `python -m`, such as shop.train."
            )
        return self._command(_as_line(["python", "-m", name]), self._own.folder), ["-m", name]

    def _pipeline(self, folder: Path) -> Named:
        file = (folder / dvc.FILE).relative_to(self._project.root).as_posix()
        below = file.rpartition("/")[0]
        line = f"cd {_as_line([below])} && dvc repro" if below else "dvc repro"
        return replace(self._command(line, self._project.root), name=file), [file]

    def _command(self, line: str, folder: Path) -> Scenario:
        if self._options.saved_models:
            raise UsageError(
                "--saved-models takes scripts and modules, not commands. "
                "Give the files that the command writes to `harness model`."
            )
        if self._options.arguments:
            line = f"{line} {_as_line(self._options.arguments)}"
        return command_scenario(line, self._project, self._pins, folder, self._options.extra)


def _as_line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _flags(options: Options) -> list[str]:
    """Return the options without which a scenario would run in another way."""
    flags = [part for requirement in options.extra for part in ("--with", requirement)]
    flags += _stack_flags(options)
    if options.arguments:
        flags += ["--", *options.arguments]
    return flags


def _stack_flags(options: Options) -> list[str]:
    flags = []
    if start := options.pins_file or options.from_day:
        flags += ["--from", str(start)]
    if target := options.target_file or options.to_day:
        flags += ["--to", str(target)]
    if options.release_day:
        flags.append("--release-day")
    return flags
