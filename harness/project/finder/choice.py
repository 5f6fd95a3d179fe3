"""Choose a project's tests, pipelines and programs, and keep the reason for each that is left."""

import contextlib
import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from harness.errors import UsageError
from harness.probe.tools import dvc
from harness.project.commands import Reach, console_scripts, find_module, reach_of
from harness.project.finder import programs
from harness.project.finder.files import own_files
from harness.project.finder.tests import FoundTests
from harness.project.folders import Project, is_shared
from harness.project.needs.computing import COMPUTING
from harness.project.needs.local import LocalCode
from harness.project.needs.scan import scan_source
from harness.project.pins.locating import dependency_files, inner_project
from harness.project.scripts import SUFFIXES, TOOLING
from harness.project.sources import read_source
from harness.text import one_line

MOST_PROGRAMS = 50

_ASIDE = {"doc", "docs", "benchmark", "benchmarks", "asv_bench"}
_EXAMPLES = {"example", "examples", "demo", "demos", "tutorial", "tutorials"}
_TESTS = {"test", "tests", "testing"}
_GOALS = ("all", "pipeline", "train", "run")
# A recipe with any other program in it may deploy or download.
_PLAIN_COMMANDS = {"cat", "cp", "echo", "make", "mkdir", "mv", "pip", "pip3", "rm", "touch"}

_DOCUMENTATION = "it belongs to the documentation or the benchmarks"
_OTHER_PROJECT = "it is in a project with pins of its own"
_SERVER = "it waits for requests or clicks"
_NO_NUMBERS = "it uses no numeric library"


@dataclass
class FoundCode:
    """Paths are absolute."""

    tests: list[Path] = field(default_factory=list)
    pipelines: list[Path] = field(default_factory=list)  # dvc.yaml files
    commands: list[str] = field(default_factory=list)  # to run in the project's root
    scripts: dict[Path, Path] = field(default_factory=dict)  # each with the folder to run it in
    left: dict[Path, str] = field(default_factory=dict)  # each with the reason

    def __bool__(self) -> bool:
        return bool(self.tests or self.pipelines or self.commands or self.scripts)

    @property
    def unchecked(self) -> list[Path]:
        """What was left, and may well change with an upgrade."""
        return [path for path, reason in self.left.items() if reason != _NO_NUMBERS]


def find_work(project: Project) -> FoundCode:
    """Only what reaches a numeric library is taken, so a deploy.py never comes to be run."""
    if is_shared(project.root):
        return FoundCode()
    return _ProjectSearch(project).find()


class _ProjectSearch:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._files = own_files(project)
        self._has_pins = bool(dependency_files(self._root, ()))
        self._found = FoundCode()
        self._started: set[Path] = set()  # programs that a pipeline runs
        self._tests = FoundTests(self._root, self._files)
        self._launched = console_scripts([self._root])

    def find(self) -> FoundCode:
        found = self._found
        own = [file for file in self._files if _ASIDE.isdisjoint(self._folders(file))]
        self._take_tests()
        self._take_pipelines(file for file in own if file.name == dvc.FILE)
        self._take_make_goal()
        self._take_programs()
        self._take_console_scripts()
        return found

    def _folders(self, file: Path) -> list[str]:
        return [part.lower() for part in file.relative_to(self._root).parts[:-1]]

    def _take_tests(self) -> None:
        configured, left = self._tests.configured, self._found.left
        for file in self._tests.files:
            if any(file.is_relative_to(place) for place in configured):
                continue
            if configured:
                left[file] = "pytest's `testpaths` setting leaves it out"
            elif not _ASIDE.isdisjoint(self._folders(file)):
                left[file] = _DOCUMENTATION
            elif self._is_in_other_project(file):
                left[file] = _OTHER_PROJECT
        self._found.tests = self._tests.paths([f for f in self._tests.files if f not in left])

    def _is_in_other_project(self, file: Path) -> bool:
        """A tests/requirements.txt only adds to the project's own."""
        home = inner_project(self._root, file) if self._has_pins else None
        return home is not None and home.name.lower() not in _TESTS

    def _take_pipelines(self, files: Iterable[Path]) -> None:
        for file in files:
            try:
                reach = reach_of("dvc repro", self._root, file.parent, self._launched)
            except UsageError as error:
                self._found.left[file] = one_line(str(error), 200)
                continue
            if reach.programs and not self._started.issuperset(reach.programs):
                self._found.pipelines.append(file)
                self._started.update(reach.programs)

    def _take_make_goal(self) -> None:
        """A goal tells its programs' order and arguments. One bare script needs neither."""
        for goal in () if self._found.pipelines else _GOALS:
            try:
                reach = reach_of(f"make {goal}", self._root, self._root, self._launched)
            except UsageError:
                return
            if self._is_pipeline(reach):
                self._found.commands.append(f"make {goal}")
                self._started.update(reach.programs)
                return

    def _is_pipeline(self, reach: Reach) -> bool:
        if not _PLAIN_COMMANDS.issuperset(reach.commands) or "pytest" in reach.words:
            return False
        if len(reach.sources) > len(reach.programs):
            return False  # Python is also given `-c`, or a module from outside the project
        codes = {file: LocalCode(read_source(file), self._root) for file in reach.programs}
        if not codes or any(not _computes(c) or _serves(file, c) for file, c in codes.items()):
            return False
        return len(codes) > 1 or not reach.words[-1].endswith(".py")

    def _take_programs(self) -> None:
        found, root = self._found, self._root
        taken: dict[Path, LocalCode] = {}
        guarded = set()
        for file in filter(self._may_be_program, self._files):
            try:
                source = read_source(file)
            except UsageError as error:
                found.left[file] = one_line(str(error).replace(f"{root}/", ""), 200)
                continue
            if not (source.cells and programs.does_work(source)):
                continue
            if programs.has_main_guard(source):
                guarded.add(file)
            elif self._is_among_modules(file) and file.stem in self._imported_names:
                continue  # a module, whatever it does when it is imported
            code = LocalCode(source, root)
            if reason := self._objection(file, code):
                found.left[file] = reason
            elif file not in guarded and self._is_among_modules(file):
                found.left[file] = "it is a module of a package, and nothing imports it"
            else:
                taken[file] = code
        imported = {
            file
            for own in taken
            for file in LocalCode(read_source(own), root, only_certain=True).files - {own}
        }
        for file in imported - guarded:
            found.left.pop(file, None)
        for file in (file for file in taken if file in guarded or file not in imported):
            if len(found.scripts) < MOST_PROGRAMS:
                texts = taken[file].external.strings
                found.scripts[file] = programs.working_folder(file, root, texts)
            else:
                found.left[file] = f"{MOST_PROGRAMS} programs were taken before it"

    def _may_be_program(self, file: Path) -> bool:
        if file.suffix.lower() not in SUFFIXES or file.name in TOOLING or file in self._started:
            return False
        return file.name != "__init__.py" and file not in self._tests.files and file.is_file()

    def _is_among_tests(self, file: Path) -> bool:
        return bool(self._tests.files) and not _TESTS.isdisjoint(self._folders(file))

    def _is_among_modules(self, file: Path) -> bool:
        """Whether it lies in a library's package, or with the helpers of tests."""
        if file.suffix != ".py":
            return False
        is_library = any((self._root / name).is_file() for name in ("setup.py", "setup.cfg"))
        is_in_package = (file.parent / "__init__.py").exists()
        return self._is_among_tests(file) or (
            is_in_package and bool(is_library or self._tests.files)
        )

    @functools.cached_property
    def _imported_names(self) -> set[str]:
        """Each part of each dotted name that any of the project's files imports."""
        names: set[str] = set()
        for file in (file for file in self._files if file.suffix == ".py"):
            with contextlib.suppress(UsageError):
                imports = scan_source(read_source(file)).imports
                names.update(part for name in imports for part in name.split("."))
        return names

    def _objection(self, file: Path, code: LocalCode) -> str:
        folders = self._folders(file)
        if not _computes(code):
            return _NO_NUMBERS
        if not _ASIDE.isdisjoint(folders):
            return _DOCUMENTATION
        if self._is_in_other_project(file):
            return _OTHER_PROJECT
        if self._is_among_tests(file):
            return "it lies among the tests, and holds none"
        if self._found.tests and not _EXAMPLES.isdisjoint(folders):
            return "it is an example, and there are tests"
        return _SERVER if _serves(file, code) else ""

    def _take_console_scripts(self) -> None:
        """One whose module was taken as a program would only run the same code again."""
        found, root = self._found, self._root
        for name, target in self._launched.items():
            file, _ = find_module(target.partition(":")[0], [root, root / "src"]) or (None, "")
            if file is None or file in self._started or file in found.left:
                continue
            if file in found.scripts and programs.has_main_guard(read_source(file)):
                continue
            if reason := self._objection(file, LocalCode(read_source(file), root)):
                found.left[file] = reason
            else:
                found.scripts.pop(file, None)
                found.commands.append(name)


def _serves(file: Path, code: LocalCode) -> bool:
    return programs.is_server(scan_source(read_source(file)), frozenset(code.external.imports))


def _computes(code: LocalCode) -> bool:
    return not COMPUTING.isdisjoint(code.external.imports)
