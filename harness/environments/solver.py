"""One question about versions, and uv's answer to it."""

import datetime
import re
from dataclasses import dataclass, field

from harness.environments.plan import NO_SCIKIT_LEARN, Package, Target
from harness.environments.uv import NoSolutionError, Uv
from harness.environments.workspace import Workspace
from harness.releases.release import PROJECT
from harness.text import listing

CORE = ("numpy", "scipy")  # asked for by name, since 0.19 declares neither
# Those of a release's day cannot build on the host's Python.
_BUILD_TOOLS = ("setuptools", "wheel", "packaging")

Versions = dict[str, str]


@dataclass(frozen=True)
class Question:
    target: Target
    release: Package
    day: datetime.date | None  # None: the newest versions
    requirements: tuple[str, ...] = ()
    pins: dict[str, str] = field(default_factory=dict)  # name to constraint, of any date
    held: Versions = field(default_factory=dict)  # must be kept
    preferred: Versions = field(default_factory=dict)  # kept if possible
    files: tuple[Package, ...] = ()  # the user's own wheels, wanted with their dependencies
    buildable: frozenset[str] = frozenset()  # packages that are taken from source archives
    local: bool = False  # whether to look in the user's folders of wheels, which have no dates
    deep: bool = True  # whether to follow dependencies
    lowest: bool = False  # whether to take the lowest versions of the requirements themselves
    with_core: bool = True  # whether to ask for NumPy and SciPy too

    def about(self, *names: str, day: datetime.date | None) -> "Question":
        """The question of these packages' own versions on a day, whatever else is wanted."""
        return Question(self.target, self.release, day, names, deep=False, with_core=False)


class Solver:
    def __init__(self, workspace: Workspace, uv: Uv) -> None:
        self._workspace = workspace
        self._uv = uv

    def attempt(self, question: Question) -> Versions | None:
        try:
            return self.solve(question)
        except NoSolutionError:
            return None

    def solve(self, question: Question) -> Versions:
        given = [each for each in (question.release, *question.files) if each != NO_SCIKIT_LEARN]
        wanted = [*(package.requirement for package in given), *question.requirements]
        wanted += CORE if question.with_core else ()
        constraints = [*question.pins.values(), *_as_pins(question.held)]
        undated = {*question.pins}
        if question.release != NO_SCIKIT_LEARN:
            undated.add(question.release.name)
        if question.buildable and question.day:
            # A date holds for builds too, but a constraint only for the environment.
            tools = self.attempt(question.about(*_BUILD_TOOLS, day=question.day)) or {}
            constraints += [f"{n}<={v}" for n, v in tools.items() if n not in undated]
            undated.update(_BUILD_TOOLS)
        with self._workspace.draft() as folder:
            # uv takes the pins in an existing output file as preferences.
            files = {"in": wanted, "constraints": constraints, "out": _as_pins(question.preferred)}
            for name, lines in files.items():
                (folder / f"{name}.txt").write_text("\n".join(lines), encoding="utf-8")
            done = self._uv.run(
                f"resolve the dependencies of {listing(wanted, 3)}",
                *("pip", "compile", folder / "in.txt", "--constraints", folder / "constraints.txt"),
                *("--output-file", folder / "out.txt", "--no-header", "--no-annotate"),
                *self._uv.options_for(question.target),
                *_options(question, undated),
                local=question.local,
            )
        found = dict(re.findall(r"^([\w.-]+)==([^\s;]+)", done.stdout, re.MULTILINE))
        return found | {package.name: package.version for package in given}


def _options(question: Question, undated: set[str]) -> list[str]:
    # Some packages, such as OpenTelemetry's, have nothing but pre-releases. The numeric libraries'
    # are no stack that anyone had.
    options = ["--prerelease", "if-necessary", "--only-binary", ":all:"]
    for name in (*CORE, "pandas", PROJECT):
        options += ["--prerelease-package", f"{name}=explicit"]
    for name in sorted(question.buildable):
        options += ["--no-binary", name]
    if not question.deep:
        options.append("--no-deps")
    if question.lowest:
        options += ["--resolution", "lowest-direct"]
    if question.day:
        options += ["--exclude-newer", f"{question.day}T23:59:59Z"]
        for name in sorted(undated):
            options += ["--exclude-newer-package", f"{name}=false"]
    return options


def _as_pins(versions: Versions) -> list[str]:
    return [f"{name}=={version}" for name, version in versions.items()]
