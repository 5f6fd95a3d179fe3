"""From a plan to a working environment: loaded, built, or mended."""

import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from harness.environments import contents
from harness.environments.environment import Environment
from harness.environments.imports import BrokenStackError, ImportFailure
from harness.environments.plan import Package, Plan
from harness.environments.store import PackageStore
from harness.environments.uv import Uv
from harness.environments.venvs import Venv
from harness.environments.workspace import Workspace, disk_errors
from harness.errors import UnavailableError, WorkError
from harness.releases.release import PROJECT
from harness.text import listing


class Builder:
    def __init__(
        self, workspace: Workspace, uv: Uv, store: PackageStore, on_progress: Callable[[str], None]
    ) -> None:
        self._workspace = workspace
        self._uv = uv
        self._store = store
        self._on_progress = on_progress
        self._served: dict[Path, Venv] = {}  # by executable
        self._impossible: dict[Plan, UnavailableError] = {}
        self._read_through: set[Path] = set()
        self._first_generation: dict[Path, list[int]] = {}
        self._told_generation: dict[tuple[int, Path], list[int]] = {}  # by thread

    @property
    def packages(self) -> set[Package]:
        """Those of all the environments that it has provided."""
        return {package for venv in list(self._served.values()) for package in venv.plan.packages}

    def provide(self, plan: Plan) -> Environment:
        venv = Venv(self._workspace.root, plan)
        environment = venv.load()
        if environment is None:
            with self._workspace.lock(venv.folder):
                if plan in self._impossible:
                    raise self._impossible[plan]
                try:
                    environment = venv.load() or self._build(venv)
                except UnavailableError as error:
                    self._impossible[plan] = error
                    raise
        if environment.executable not in self._served:
            self._first_generation[venv.folder] = venv.generation()
            self._served[environment.executable] = venv
        return environment

    def try_imports(self, plan: Plan, names: Iterable[str]) -> ImportFailure | None:
        """Build the plan, and tell the first failure to import scikit-learn or these packages."""
        try:
            environment = self.provide(plan)
        except BrokenStackError as error:
            if error.failure is None:
                raise
            return error.failure
        venv = self._served[environment.executable]
        failure = venv.try_imports(self._workspace, names)
        if failure and self.repair(environment, thorough=False):
            return venv.try_imports(self._workspace, names)
        return failure

    def repair(self, environment: Environment, thorough: bool, imports: bool = False) -> bool:
        """Rebuild what is damaged, and tell whether a run in it must be repeated."""
        venv = self._served[environment.executable]
        with disk_errors(self._workspace.root), self._workspace.lock(venv.folder):
            self._discard_damage(venv, thorough)
            try:
                if venv.load() is None:
                    self._build(venv)
                elif imports:
                    venv.note_import()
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

    def _build(self, venv: Venv) -> Environment:
        versions = venv.plan.versions
        others = [f"{name} {version}" for name, version in versions.items() if name != PROJECT]
        self._on_progress(
            f"Building the environment for {venv.plan.title}, "
            f"with {listing([f'Python {venv.plan.target.python}', *others], 6)}"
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
        if not damaged and venv.folder.exists() and not venv.has_its_links():
            self._workspace.discard(venv.folder)
            damaged = True
        if thorough and venv.entries[0].exists():
            damaged |= venv.drop_bad_bytecode(self._workspace)
        return damaged
