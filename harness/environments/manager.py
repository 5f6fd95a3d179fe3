"""The one object through which the rest of the harness gets its environments."""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Self

from packaging.utils import canonicalize_name
from packaging.version import Version

from harness.cache import cache_root
from harness.environments.builder import Builder
from harness.environments.environment import Environment, Needs
from harness.environments.lifting import Lifter
from harness.environments.locks import shipped_locks
from harness.environments.memory import remembered
from harness.environments.plan import Package, Plan, Target
from harness.environments.planner import Planner, as_minor
from harness.environments.platforms import host_platform, minor_number, runnable, targets
from harness.environments.published import Published
from harness.environments.pythons import pythons_to_try
from harness.environments.requirements import kept_versions, loosened, parse_requirements
from harness.environments.resolver import Resolver
from harness.environments.store import Store
from harness.environments.uv import Uv
from harness.environments.wheels import Wheels
from harness.environments.workspace import Workspace, disk_errors
from harness.errors import UnavailableError, UsageError
from harness.releases import Catalogue, Release
from harness.releases.release import PROJECT

_NO_NEEDS = Needs()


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
        self._store = Store(workspace, uv, self._published, connection, on_progress)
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
        needs = loosened(needs)
        with disk_errors(self._workspace.root):
            plan = self._planner.plan(release, needs)
            has_others = needs.requirements or needs.pins or needs.kept
            if has_others and not shipped_locks().covers(plan):
                plan = self._importable(release, needs, plan)
            self._note_loose_pins(needs, plan)
            return self._builder.provide(plan)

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
        if PROJECT not in by_name:
            raise UsageError("A crossed environment needs a version of scikit-learn.")
        *others, last = (
            Plan.of(target, by_name) for target in self._targets(by_name[PROJECT], as_minor(python))
        )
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

    def _importable(self, release: Release, needs: Needs, plan: Plan) -> Plan:
        """The plan, or the nearest one whose required packages import."""
        names = sorted({requirement.name for requirement in parse_requirements(needs.requirements)})

        try_imports = functools.partial(self._builder.try_imports, names=names)

        def mend() -> tuple[object, ...]:
            lifter = Lifter(release, self._planner, try_imports, self._published.releases)
            mended, notes = lifter.mend(needs, plan)
            return mended.pins, mended.kept, mended.python, notes

        # An edit to the user's own project does not change what imports beside it.
        stack = [p.slug(plan.target) for p in plan.packages if p.name == PROJECT or not p.content]
        question = (stack, replace(needs, projects=()))
        pins, kept, python, notes = remembered(self._workspace, question, mend)
        if not notes:
            return plan
        for note in notes:
            self._note(note)
        mended = replace(needs, pins=tuple(pins), kept=tuple(kept), python=python)
        return self._planner.plan(release, mended)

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
