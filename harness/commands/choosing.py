"""What a command is about: what its line names, or else the settings, or else what is found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.errors import UsageError
from harness.library.commands import PytestCall, read_test_call
from harness.models.finding import ProjectModels, models_of
from harness.models.locating import Located
from harness.project import Project
from harness.project.finder import FoundCode, FoundTests, find_work
from harness.project.finder.files import own_files
from harness.study.options import Options
from harness.study.session import Session
from harness.text import listing

_MOST_NAMED = 6


@dataclass
class Chosen:
    """It is false without code. If it has no models either, the bundled scenarios run."""

    folder: Path  # where the modules, the commands and the tests run
    paths: Sequence[Path] = ()
    modules: Sequence[str] = ()
    commands: Sequence[str] = ()
    tests: Sequence[PytestCall] = ()
    found: FoundCode | None = None  # if nobody named them
    is_found: bool = False  # now, or by `harness init`: nobody has said that each of them works

    models: Sequence[Located] = ()

    @property
    def is_bundled(self) -> bool:
        return not (self or self.models)

    @property
    def places(self) -> list[Path]:
        """The files and folders that tell where the pins are. Models do if there is no code."""
        code = [*self.paths, *(path for call in self.tests for path in call.paths)]
        return code if self else [model.shown for model in self.models]

    def __bool__(self) -> bool:
        return bool(self.paths or self.modules or self.commands or self.tests)


def choose(session: Session, paths: Sequence[Path]) -> Chosen:
    """Return the choice, and tell the user of what was found and what was left.

    Raises:
        UsageError: The options contradict each other, or the project has nothing that can be run.
    """
    own = chosen(session.project, session.options, paths)
    if own.found is None:
        return own
    taken, left = what_was_found(session.project.root, own.found, own.models)
    if own.is_bundled and own.found.unchecked:
        raise UsageError(f"Nothing was found to run. {' '.join(left)} Name what to run.")
    if not own.is_bundled:
        session.progress.say(taken)
        session.note(*left)
        session.not_run = [
            p.relative_to(session.project.root).as_posix() for p in own.found.unchecked
        ]
    return own


def chosen(project: Project, options: Options, paths: Sequence[Path]) -> Chosen:
    root, settings, working = project.root, project.settings, Path.cwd().resolve()
    folder = working if working.is_relative_to(root) else root
    listed = [root / path for path in settings.paths]
    if options.pytest:
        if options.modules or options.commands:
            raise UsageError("--pytest takes the paths of tests. Leave out -m and --command.")
        tests = list(paths) or listed or _all_tests(project)
        return Chosen(folder, tests=[PytestCall(tests, [])])
    if paths or options.modules or options.commands:
        return _named(folder, paths, options.modules, options.commands)
    if listed or settings.modules or settings.commands:
        own = _named(root, listed, settings.modules, settings.commands)
        models = models_of(project) if settings.found or settings.models else ProjectModels()
        return replace(own, is_found=settings.found, models=models.files)
    if options.bundled:
        return Chosen(root)
    models = models_of(project)
    if settings.models:
        return Chosen(root, models=models.files)
    found = find_work(project)
    found.left |= models.left
    calls = [PytestCall(found.tests, [])] if found.tests else []
    programs = [*found.pipelines, *found.scripts]
    is_found = bool(found or models.files)
    return Chosen(root, programs, (), found.commands, calls, found, is_found, models.files)


def _all_tests(project: Project) -> list[Path]:
    """Return no path if pytest finds them all by itself."""
    tests = FoundTests(project.root, own_files(project))
    return [] if tests.are_all_collected else tests.paths(tests.files)


def _named(
    folder: Path, paths: Sequence[Path], modules: Sequence[str], commands: Sequence[str]
) -> Chosen:
    """A module or a line that runs tests stands for those tests, and for what it does first."""
    runners = [name for name in modules if name in ("pytest", "unittest")]
    lines = [*(f"python -m {name}" for name in runners), *commands]
    calls = {line: call for line in lines if (call := read_test_call(line, folder))}
    others = [name for name in modules if name not in runners]
    rest = [calls[line].before if line in calls else line for line in commands]
    return Chosen(folder, paths, others, list(filter(None, rest)), list(calls.values()))


def what_was_found(
    root: Path, found: FoundCode, models: Sequence[Located] = ()
) -> tuple[str, list[str]]:
    """Return a sentence on what is taken, and one for each reason to leave something."""

    def named(paths: Iterable[Path]) -> str:
        return listing([path.relative_to(root).as_posix() for path in paths], _MOST_NAMED)

    parts = [
        named([*found.pipelines, *found.scripts]),
        listing([f"`{line}`" for line in found.commands], _MOST_NAMED),
        f"the tests in {named(found.tests)}" if found.tests else "",
        listing([model.shown.as_posix() for model in models], _MOST_NAMED),
    ]
    reasons: dict[str, list[Path]] = {}
    for path, reason in found.left.items():
        reasons.setdefault(reason, []).append(path)
    left = [f"Not run, since {reason.rstrip('.')}: {named(reasons[reason])}." for reason in reasons]
    return f"Found {'; '.join(filter(None, parts))}.", left
