"""The one object through which the rest of the harness gets its environments."""

import re
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from packaging.utils import canonicalize_name

from harness.cache import cache_root
from harness.environments import contents
from harness.environments.environment import Environment, Needs
from harness.environments.plan import Package, Plan, Target
from harness.environments.planner import Planner, as_minor
from harness.environments.platforms import host_platform, minor_number, runnable, targets
from harness.environments.resolver import Resolver
from harness.environments.store import Store
from harness.environments.uv import Uv
from harness.environments.venvs import Venv
from harness.environments.wheels import Wheels
from harness.environments.workspace import Workspace, disk_errors
from harness.errors import UnavailableError, UsageError, WorkError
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
        self._on_progress = on_progress
        self._host = host_platform()
        self._workspace = workspace = Workspace(cache_root())
        self._uv = uv = Uv(workspace, catalogue.settings)
        self._store = Store(workspace, uv, on_progress)
        wheels = Wheels(workspace, uv, self._store, catalogue.settings, on_progress)
        resolver = Resolver(workspace, uv, self._note)
        self._planner = Planner(workspace, resolver, wheels, self._host, on_progress)
        self._served: dict[Path, Venv] = {}  # by executable
        self._impossible: dict[Plan, str] = {}
        self._read_through: set[Path] = set()
        self._first_generation: dict[Path, list[int]] = {}
        self._told_generation: dict[tuple[int, Path], list[int]] = {}  # by thread

    def __enter__(self) -> Self:
        self._workspace.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    def get(self, release: Release, needs: Needs = _NO_NEEDS) -> Environment:
        with disk_errors(self._workspace.root):
            return self._provide(self._planner.plan(release, needs))

    def pythons(self, release: Release) -> list[str]:
        """The minors that the release has wheels for on this machine, oldest first."""
        return sorted({target.python for target in targets(release, self._host)}, key=minor_number)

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
                    return self._provide(plan)
                except UnavailableError:
                    continue
            return self._provide(last)

    def repair(self, environment: Environment, thorough: bool = True) -> bool:
        """Check every installed file, and rebuild what is damaged. True: run it again.

        Unless `thorough`, only files with a new size or time are read, which takes milliseconds.
        An environment that is intact and still does not import is a `WorkError`.
        """
        venv = self._served[environment.executable]
        with disk_errors(self._workspace.root), self._workspace.lock(venv.folder):
            self._discard_damage(venv, thorough)
            try:
                if venv.load() is None:
                    self._build(venv)
                venv.prove_import(self._workspace)
            except UnavailableError as error:
                if not self._discard_damage(venv, thorough=True):
                    raise WorkError(str(error)) from None
                self._build(venv)
        # What another thread or process mended meanwhile may have spoilt this caller's run too.
        caller = (threading.get_ident(), venv.folder)
        before = self._told_generation.get(caller, self._first_generation[venv.folder])
        now = self._told_generation[caller] = venv.generation()
        return now != before

    def _provide(self, plan: Plan) -> Environment:
        venv = Venv(self._workspace.root, plan)
        environment = venv.load()
        if environment is None:
            with self._workspace.lock(venv.folder):
                if plan in self._impossible:
                    raise UnavailableError(self._impossible[plan])
                try:
                    environment = venv.load() or self._build(venv)
                except UnavailableError as error:
                    self._impossible[plan] = str(error)
                    raise
        if environment.executable not in self._served:
            self._first_generation[venv.folder] = venv.generation()
            self._served[environment.executable] = venv
        return environment

    def _build(self, venv: Venv) -> Environment:
        self._on_progress(
            f"Building the environment for scikit-learn {venv.plan.versions[PROJECT]}"
        )
        self._fetch(venv.plan)
        try:
            return venv.create(self._workspace, self._uv)
        except (UnavailableError, WorkError, OSError):
            # Damage to something shared must not pass for a stack that does not work.
            if not self._discard_damage(venv, thorough=True):
                raise
        self._fetch(venv.plan)
        return venv.create(self._workspace, self._uv)

    def _fetch(self, plan: Plan) -> None:
        from concurrent.futures import Future, ThreadPoolExecutor

        pool = ThreadPoolExecutor(4)
        jobs: list[Future[Any]] = [pool.submit(self._store.interpreter, plan.target)]
        jobs += [pool.submit(self._store.package, item, plan.target) for item in plan.packages]
        try:
            for job in jobs:
                job.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # closing ends the rest

    def _discard_damage(self, venv: Venv, thorough: bool) -> bool:
        damaged = False
        for entry in venv.entries:
            with self._workspace.lock(entry):
                # Reading everything once is enough: a later write shows in a file's time.
                if not contents.is_intact(entry, thorough and entry not in self._read_through):
                    self._on_progress(f"Replacing {entry.name}, which is damaged")
                    self._workspace.discard(entry)
                    damaged = True
                if thorough:
                    self._read_through.add(entry)
        if thorough and venv.entries[0].exists():
            damaged |= venv.drop_bad_bytecode(self._workspace)
        return damaged

    def _package(self, name: str, version: str) -> Package:
        """That version from where an earlier environment had it, or else from the index."""
        name = canonicalize_name(name)
        if not re.fullmatch(r"[a-z0-9][\w-]*==\d[\w.!+]*", f"{name}=={version}"):
            raise UsageError(f"{name}=={version} does not name one version of a package.")
        met = {
            package
            for venv in list(self._served.values())
            for package in venv.plan.packages
            if (package.name, package.version) == (name, version)
        }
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
