"""The two sides of `check --base`: a revision's code and pins, and the working tree's."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from harness.errors import UsageError
from harness.gate.bumps import find_bumps
from harness.gate.sides import CandidateSource, starts_by_day, two_sides
from harness.library.scenarios import file_of, with_options
from harness.project import Pins, Project, read_pins
from harness.project.pins.home import pins_home
from harness.project.revisions import Revision, read_revision
from harness.records import Document
from harness.releases.release import PROJECT
from harness.running import Scenario, script_scenario
from harness.running.preload import Preload
from harness.stacks import Axis, Stack
from harness.study.baseline import is_installed_as_stated, stack_of
from harness.study.code import files_of
from harness.study.session import Session
from harness.study.sides import given_stack, project_axis, with_ranges
from harness.text import listing


class Base:
    def __init__(
        self,
        session: Session,
        name: str,
        scenarios: Sequence[Scenario],
        places: Sequence[Path],
        models: Sequence[Path],
    ) -> None:
        """`places` are the files and folders that are checked, which tell where the pins are."""
        self._session = session
        project, scratch = session.project, session.runner.scratch / "base"
        self.revision: Revision = read_revision(project.root, name, scratch)
        self.project = Project(self.revision.root, project.settings)
        self._scenarios = scenarios
        self._places = [path.parent.resolve() / path.name for path in places]
        scripts = [project.root / scenario.path for scenario in scenarios]
        home = pins_home(project, self._places)
        self._bumps = find_bumps(
            project,
            home.root,
            self.revision,
            [*scripts, *self._places],
            [path.parent.resolve() / path.name for path in models],
        )
        self._has_named_target = False
        self._copies: Mapping[str, Path] = {}
        self._missing: Mapping[str, str] = {}
        self._asked: Sequence[str] = ()
        self._has_other_models = False
        self.new_pins = self._bumps.after(read_pins(home, None, scripts))
        self.old_pins = self._old_pins(scenarios)

    def take_models(
        self,
        copies: Mapping[str, Path],
        missing: Mapping[str, str],
        asked: Sequence[str],
        has_changed: bool,
    ) -> None:
        """Hear of the revision's models and data that differ today: those at hand, and the others.

        `asked` are the files and folders that are scenarios themselves.
        """
        self._copies, self._missing, self._asked = copies, missing, asked
        self._has_other_models = has_changed

    def axis(self, source: CandidateSource, start: str | None, is_found: bool) -> Axis:
        """Return the two sides' stacks. `start` is the old release if the revision pins none."""
        session, options = self._session, self._session.options
        pins = self.new_pins
        has_moved = _stated(pins) != _stated(self.old_pins)
        # The project's environment says what a range stood for, unless it may be the upgraded one.
        installed = {} if has_moved and is_installed_as_stated(pins) else pins.installed
        old_pins = structs.replace(self.old_pins, installed=installed)
        by_day = starts_by_day(start, is_found, old_pins)
        axis = project_axis(session, old_pins, self._scenarios, by_day, self.revision.name)
        self._has_named_target = bool(
            options.releases or options.has_to or source != CandidateSource()
        )
        if axis.own and not self._has_named_target:
            old = axis.own
            new = given_stack(session, pins, "The working tree", old) if has_moved else old
        else:
            sides = two_sides(session, axis, options.releases, source, start).asked
            old = sides[0] if axis.own else stack_of(session, sides[0].release, old_pins)
            new = sides[-1]
            if not options.has_to and (has_moved or axis.own is None):
                new = self._working_stack(pins, old, new, source)
        if has_moved and not options.has_to:
            old, new = with_ranges(old, old_pins, pins), with_ranges(new, pins, old_pins)
            axis = replace(axis, own=old) if axis.own and old.ranges else axis
        is_edited = self._has_other_models or bool(
            self.revision.texts or self.revision.added or self.changed_files
        )
        if replace(new, is_given=False, shares_version=False) == old and not is_edited:
            return axis.asking([old])
        return axis.asking([old, replace(new, is_given=new.is_given or is_edited).after(old)])

    def tell_of_untested(self, document: Document) -> None:
        """Leave a gap wherever a side lacked a version or a model that its files ask for."""
        for result in (each for each in document.scenarios if each.runs and not each.is_left_out):
            last = next(run for run in result.runs if run.release == document.releases[-1])
            if not self._has_named_target:
                result.gaps += self._bumps.gaps(last)
            read = {Path(file).name for file in (last.reading.files if last.reading else ())}
            missing = (name for name in self._missing if Path(name).name in read)
            result.gaps += [f"reads {name}, which {self._missing[name]}" for name in missing]

    def notes(self, document: Document) -> list[str]:
        notes, name = [], self.revision.name
        models = {*self._copies, *self._missing}
        if shared := [file for file in self.revision.other_files if file not in models]:
            files = listing(shared, 5)
            notes.append(f"Both sides read the working tree's {files}, which {name} had otherwise.")
        runs = [run for each in document.scenarios for run in each.runs]
        read = {Path(file).name for run in runs if run.reading for file in run.reading.files}
        if unread := [
            file
            for file in sorted(models)
            if Path(file).name not in read
            and not any(place and Path(file).is_relative_to(place) for place in self._asked)
        ]:
            notes.append(f"Changed, and not tested, since nothing read it: {listing(unread, 5)}.")
        if unused := self._bumps.unused(runs):
            notes.append(f"Not tested, since nothing that ran needs it: {listing(unused, 8)}.")
        if others := self._bumps.set_aside:
            notes.append(f"Not tested, since it is for other code: {listing(others, 5)}.")
        return notes

    def without_copy(self, text: str) -> str:
        """Return a message with the revision's name in place of the path of its copy."""
        copy = self.revision.root
        for path in (os.path.relpath(copy), copy):
            text = text.replace(f"{path}{os.sep}", f"{self.revision.name}:")
        return text

    def with_code_then(self, scenario: Scenario) -> Scenario:
        """Move a scenario of the revision's copy to the project, which has the data as well."""
        revision = self.revision
        if scenario.root != revision.root:
            return scenario
        root, absent = self._session.project.root, tuple(revision.added)
        return replace(
            scenario, root=root, edits=revision.texts, absent=absent, copies=self._copies
        )

    def scenario_then(self, scenario: Scenario) -> Scenario:
        """Return the scenario with the revision's code, data and saved models."""
        then = self._code_then(scenario)
        return (
            self.with_files_then(then) if scenario.is_suite or self._was_there(scenario) else then
        )

    def with_files_then(self, scenario: Scenario) -> Scenario:
        """Return the scenario with the revision's data and saved models, and its code as it is."""
        if not self.changed_files:
            return scenario
        absent = (*scenario.absent, *self.revision.added_data)
        return replace(scenario, copies=self._copies, absent=absent, reuse_key=None)

    @property
    def changed_files(self) -> list[str]:
        """The data and saved models that differ from the revision's, or came later."""
        return [*self._copies, *self.revision.added_data]

    def _code_then(self, scenario: Scenario) -> Scenario:
        revision = self.revision
        if scenario.is_suite:
            paths = [p for p in scenario.options["paths"] if file_of(p) not in revision.added]
            then = with_options(scenario, paths=paths or scenario.options["paths"])
            return replace(then, edits=revision.texts, absent=tuple(revision.added))
        if not self._was_there(scenario):
            self._session.catalogue.notes.append(
                f"{scenario.path} is not in {revision.name}, so today's code was run on both sides."
            )
            return scenario
        if not (revision.texts or revision.added):
            return scenario
        before = tuple(
            self._program_then(each) for each in scenario.before if self._was_there(each)
        )
        then = self._program_then(scenario).after(before)
        gaps = scenario.gaps if before else then.gaps
        absent = tuple(revision.added)
        return replace(then, gaps=gaps, edits=revision.texts, absent=absent, reuse_key=None)

    def _was_there(self, scenario: Scenario) -> bool:
        """A command such as `make` was there, whichever programs it started then."""
        if scenario.shell:
            is_named = bool(scenario.path) and Path(scenario.path).name in scenario.shell
            return not is_named or (self.revision.root / scenario.path).is_file()
        return (self.revision.root / self._path_then(scenario)).is_file()

    def _program_then(self, scenario: Scenario) -> Scenario:
        then = replace(scenario, preload=Preload(), pins=self.old_pins)
        if scenario.shell:
            return then
        path, extra = self._path_then(scenario), self._session.options.extra
        read = script_scenario(self.revision.root / path, self.project, self.old_pins, extra=extra)
        then = replace(then, path=path, needs=read.needs, gaps=read.gaps)
        if not scenario.module:
            return replace(then, preload=read.preload, search_paths=read.search_paths)
        # The folders above the package are no part of a module's name.
        above = len(_module_parts(scenario.path)) - len(scenario.module.split("."))
        return replace(then, module=".".join(_module_parts(path)[max(above, 0) :]))

    def has_edited(self, scenario: Scenario) -> bool:
        """Whether its own code differs, so that its values have to be matched across the edit."""
        files = {*files_of(scenario), self._path_then(scenario)}
        return not files.isdisjoint([*self.revision.texts, *self.revision.added])

    def _path_then(self, scenario: Scenario) -> str:
        path = self.revision.earlier_paths.get(scenario.path, scenario.path)
        module = "/".join(_module_parts(path))
        spellings = (f"{module}.py", f"{module}/__main__.py") if scenario.module else ()
        return next((each for each in spellings if (self.revision.root / each).is_file()), path)

    def _old_pins(self, scenarios: Sequence[Scenario]) -> Pins:
        """--from names the old side's pins. The `from` setting names a file that each side has."""
        project, given, root = (
            self._session.project,
            self._session.options.pins_file,
            self.revision.root,
        )
        is_setting = given == project.root / (project.settings.from_ or "")
        if given and not (is_setting and (root / str(project.settings.from_)).is_file()):
            return read_pins(project, given)
        inside = [path for path in self._places if path.is_relative_to(project.root)]
        places = [root / path.relative_to(project.root) for path in inside]
        scripts: list[Path] = [root / self._path_then(scenario) for scenario in scenarios]
        try:
            home = pins_home(self.project, places)
            pins = read_pins(home, None, [path for path in scripts if path.is_file()])
        except UsageError as error:
            told = str(error).replace(f"{root}/", "")
            raise UsageError(f"In {self.revision.name}: {told}") from error
        return self._bumps.before(pins)

    def _working_stack(
        self, pins: Pins, old: Stack, named: Stack, source: CandidateSource
    ) -> Stack:
        """Return the working tree's pins, around the candidate if the options name one."""
        session, spec = self._session, self._session.options.releases
        releases = session.catalogue.select(spec) if spec else []
        is_named = source != CandidateSource() or any(each != old.release for each in releases)
        if PROJECT in pins.declared and not is_named:
            return given_stack(session, pins, "The working tree")
        if pins.scikit_learn:
            working = given_stack(session, pins, "The working tree")
            return replace(Axis(session.catalogue, own=working).at(named.release), is_given=True)
        stated = structs.replace(pins, installed={})
        return replace(stack_of(session, named.release, stated), is_given=True)


def _module_parts(path: str) -> list[str]:
    return path.removesuffix(".py").removesuffix("/__main__").split("/")


def _stated(pins: Pins) -> object:
    return pins.scikit_learn, pins.exact, pins.declared, pins.python
