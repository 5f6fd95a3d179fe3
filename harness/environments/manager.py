"""The one object through which the rest of the harness gets its environments."""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.cache import cache_root
from harness.environments.builder import Builder
from harness.environments.environment import Environment, Needs
from harness.environments.lifting import Lifter
from harness.environments.locks import shipped_locks
from harness.environments.memory import remembered
from harness.environments.plan import NO_SCIKIT_LEARN, Package, Plan, Target
from harness.environments.planner import Planner, as_minor
from harness.environments.platforms import host_platform, minor_number, runnable, targets
from harness.environments.published import Published
from harness.environments.requirements import kept_versions, loosened, parse_requirements
from harness.environments.resolver import SHARED_PYTHONS, Resolver
from harness.environments.store import PackageStore
from harness.environments.uv import Uv
from harness.environments.wheels import Wheels
from harness.environments.workspace import Workspace, disk_errors
from harness.errors import UnavailableError, UsageError
from harness.releases import Catalogue, Release
from harness.releases.release import PROJECT

_NO_NEEDS = Needs()
# Standard modules, by the first minor that no longer has them.
_REMOVED = {
    9: "dummy_threading",
    10: "formatter parser symbol",
    11: "binhex",
    12: "asynchat asyncore distutils imp smtpd",
    13: "aifc audioop cgi cgitb chunk crypt imghdr lib2to3 mailcap msilib nis nntplib ossaudiodev "
    "pipes sndhdr spwd sunau telnetlib uu xdrlib",
}
_GONE_FROM = {module: minor for minor, modules in _REMOVED.items() for module in modules.split()}


class Environments:
    """Builds environments on demand, from any thread. While it is open, nothing is pruned.

    `UnavailableError` means that the environment cannot exist, `WorkError` that it could not be
    built this time. Remarks for the user are added to the catalogue's `notes`.
    """

    def __init__(
        self, catalogue: Catalogue, on_progress: Callable[[str], None] = lambda message: None
    ) -> None:
        self._catalogue = catalogue
        self._host = host_platform()
        self._workspace = workspace = Workspace(cache_root())
        self._uv = uv = Uv(workspace, catalogue.settings)
        self._published = Published(catalogue.settings, self._host)
        connection = catalogue.settings.connection
        self._store = PackageStore(workspace, uv, self._published, connection, on_progress)
        wheels = Wheels(workspace, uv, self._store, catalogue.settings, on_progress)
        resolver = Resolver(workspace, uv, self._published, self._note)
        self._planner = Planner(workspace, resolver, wheels, self._host, on_progress)
        self._builder = Builder(workspace, uv, self._store, on_progress)

    def __enter__(self) -> Self:
        self._workspace.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    def get(self, release: Release, needs: Needs = _NO_NEEDS) -> Environment:
        """Return the environment, even if a package in it does not import. See `obstacle`."""
        needs = loosened(needs)
        with disk_errors(self._workspace.root):
            plan, _ = self._importable(release, needs)
            self._note_loose_pins(needs, plan)
            return self._builder.provide(plan)

    def obstacle(self, release: Release, needs: Needs) -> str:
        """Return why the release cannot be had with packages that all import; empty if it can."""
        try:
            with disk_errors(self._workspace.root):
                return self._importable(release, loosened(needs))[1]
        except UnavailableError as error:
            return str(error)

    def resolve(self, release: Release, needs: Needs) -> dict[str, str]:
        """Return the versions that fit together by their metadata. Nothing is installed."""
        with disk_errors(self._workspace.root):
            return self._planner.plan(release, loosened(needs)).versions

    def wheel_of(self, project: Path) -> Path:
        """Return the wheel that a project's folder builds into."""
        with disk_errors(self._workspace.root):
            file = self._planner.wheel_of(project).file
        assert file is not None
        return file

    def day_of(self, package: str, version: str) -> str | None:
        """Return the day on which a version was published, if the index says."""

        def look_up() -> str:
            releases = self._published.releases(package)
            return next((r.day or "" for r in releases if r.number == Version(version)), "")

        return str(remembered(self._workspace, ("day of", package, version), look_up)) or None

    def versions_between(self, package: str, old: str, new: str) -> list[str]:
        """The final versions with wheels that lie strictly between two, oldest first."""
        low, high = sorted((Version(old), Version(new)))
        releases = self._published.releases(package)
        return [release.version for release in releases if low < release.number < high]

    def pythons(self, release: Release) -> list[str]:
        """The minors that the release has wheels for on this machine, oldest first."""
        return sorted({target.python for target in targets(release, self._host)}, key=minor_number)

    def other_pythons(
        self, release: Release, needs: Needs, used: str, missing: str | None
    ) -> list[str]:
        """The minors to try in turn for code that Python `used` could not run.

        `missing` is the standard module that it lacked, or None if it could not read the code.
        """
        if needs.python:
            return []
        return pythons_to_try(self.pythons(release), used, missing, needs.kept_python)

    def crossed(self, python: str, packages: Mapping[str, str]) -> Environment:
        """Exactly these versions on this Python, whatever the packages say that they require."""
        chosen = [self._package(name, version) for name, version in packages.items()]
        by_name = {package.name: package for package in chosen}
        possible = self._targets(by_name.get(PROJECT, NO_SCIKIT_LEARN), as_minor(python))
        *others, last = (Plan.of(target, by_name) for target in possible)
        with disk_errors(self._workspace.root):
            for plan in others:
                try:
                    return self._builder.provide(plan)
                except UnavailableError:
                    continue
            return self._builder.provide(last)

    def repair(
        self, environment: Environment, thorough: bool = True, imports: bool = False
    ) -> bool:
        """Check every installed file, and rebuild what is damaged. True: run it again.

        Unless `thorough`, only files with a new size or time are read, which takes milliseconds.
        An environment that is intact and still does not import is a `WorkError`; that is not tried
        if a run has shown that it `imports`.
        """
        return self._builder.repair(environment, thorough, imports)

    def _importable(self, release: Release, needs: Needs) -> tuple[Plan, str]:
        """Return the nearest plan whose required packages import, or else why there is none."""
        plan = self._planner.plan(release, needs)
        if not (needs.requirements or needs.pins or needs.kept) or shipped_locks().covers(plan):
            return plan, ""
        names = sorted({requirement.name for requirement in parse_requirements(needs.requirements)})
        try_imports = functools.partial(self._builder.try_imports, names=names)

        def mend() -> tuple[object, ...]:
            lifter = Lifter(release, self._planner, try_imports, self._published.releases)
            mended, notes, obstacle = lifter.mend(needs, plan)
            return mended.pins, mended.kept, mended.python, notes, obstacle

        # An edit to the user's own project does not change what imports beside it.
        stack = [p.slug(plan.target) for p in plan.packages if p.name == PROJECT or not p.content]
        question = ("imports", stack, replace(needs, projects=()))
        pins, kept, python, notes, obstacle = remembered(self._workspace, question, mend)
        if not notes:
            return plan, obstacle
        for note in notes:
            self._note(note)
        mended = replace(needs, pins=tuple(pins), kept=tuple(kept), python=python)
        return self._planner.plan(release, mended), obstacle

    def _note_loose_pins(self, needs: Needs, plan: Plan) -> None:
        for name, version in kept_versions(needs).items() if needs.loose else ():
            used = plan.versions.get(name, version)
            if name in needs.loose and Version(used) != Version(version):
                self._note(f"The package index has no {name} {version} that fits; {used} is used.")

    def _package(self, name: str, version: str) -> Package:
        """That version from where an earlier environment had it, or else from the index."""
        name = canonicalize_name(name)
        if not re.fullmatch(r"[a-z0-9][\w-]*==\d[\w.!+]*", f"{name}=={version}"):
            raise UsageError(f"{name}=={version} does not name one version of a package.")
        met = {p for p in self._builder.packages if (p.name, p.version) == (name, version)}
        if len(met) > 1:
            raise UnavailableError(f"Two different builds are both called {name} {version}.")
        return met.pop() if met else Package(name, version)

    def _targets(self, package: Package, python: str) -> list[Target]:
        """Where this scikit-learn could run on that Python, as far as is known offline."""
        possible = [Target(python, platform) for platform in runnable(self._host)]
        known = {release.version: release for release in self._catalogue.known}
        if package.file:
            possible = [target for target in possible if target.accepts(package.file.name)]
        elif release := known.get(package.version):
            possible = [target for target in possible if target in targets(release, self._host)]
        if not possible:
            raise UnavailableError(
                f"scikit-learn {package.version} has no wheel for Python {python}."
            )
        return possible

    def _note(self, note: str) -> None:
        if note not in self._catalogue.notes:
            self._catalogue.notes.append(note)


def pythons_to_try(
    supported: list[str], used: str, missing: str | None, kept: str | None
) -> list[str]:
    """Return the minors that may help, nearest first. None is older than the user's own, `kept`.

    The newest Python is the last resort: many packages have no wheel for it on a release's day.
    """
    gone_from = _GONE_FROM.get((missing or "").partition(".")[0])
    if gone_from is None:
        later = [python for python in supported if minor_number(python) > minor_number(used)]
        return [python for python in later if python in SHARED_PYTHONS or python == later[-1]]
    first = minor_number(kept) if kept else 0
    older = [python for python in supported if first <= minor_number(python) < gone_from]
    shared = [python for python in older if python in SHARED_PYTHONS]
    return (shared or older)[-1:]
