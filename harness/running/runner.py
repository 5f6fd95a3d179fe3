"""Run scenarios: find the environment, reuse what may be reused, and retry what deserves it."""

import contextlib
import shutil
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

from harness.cache import cache_root
from harness.environments import Environment, Environments, Needs
from harness.environments.workspace import Workspace, disk_errors
from harness.errors import UnavailableError, WorkError
from harness.project import Views, declared_for, encode_text, missing_package_advice
from harness.records import Run
from harness.releases import Release
from harness.running import jobs
from harness.running.reuse import StoredOutcomes
from harness.running.scenario import Intervention, Outcome, Scenario
from harness.running.slots import Slots
from harness.running.workers import WorkerDiedError, Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_PLAIN = Intervention()
_KILLED = -9
_WATCH_SECONDS = 0.1
# The host's own list lacks those that its Python no longer has.
_STANDARD_MODULES = sys.stdlib_module_names | {"asynchat", "asyncore", "cgi", "distutils", "imp"}


class Runner:
    """Thread-safe. However many threads call it, `jobs` scenarios run at a time."""

    def __init__(
        self,
        environments: Environments,
        *,
        jobs: int,
        timeout: float,
        fresh: bool = False,
        exclude: Sequence[str] = (),
    ) -> None:
        self.environments = environments
        self.jobs = jobs
        self._timeout = timeout
        self._fresh = fresh
        self._exclude = exclude
        self._slots = Slots(jobs)
        self._lock = threading.Lock()
        self._views: dict[Path, Views] = {}
        self._shared: dict[Needs, dict[str, None]] = defaultdict(dict)
        self._expected: dict[tuple[Path, str], Scenario] = {}
        self._used: dict[str, Environment] = {}
        self._found_sound: set[str] = set()
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        workspace = Workspace(cache_root())
        workspace.open()
        self._cleanup.callback(workspace.close)
        self.scratch = workspace.scratch
        with disk_errors(workspace.root):
            self._stored = StoredOutcomes()
            self.array_folders = [self.scratch / "arrays", self._stored.arrays]
            self.array_folders[0].mkdir()
        self._workers = Workers(self.scratch, self.jobs)
        self._cleanup.callback(self._workers.close)
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def map(self, action: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Spare threads let downloads and the host's own work overlap with the runs."""
        pool = ThreadPoolExecutor(self.jobs + 2)
        try:
            return list(pool.map(action, items))
        except KeyboardInterrupt:
            self._workers.close()
            self.environments.__exit__()  # ends the installs that the threads are waiting for
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def expect(self, scenarios: Iterable[Scenario]) -> None:
        """Let these scenarios share one import of everything that any of them needs."""
        for scenario in scenarios:
            self._expected[scenario.root, scenario.path] = scenario
            if scenario.preload.shared:
                self._shared[scenario.needs].update(dict.fromkeys(scenario.preload.modules))

    def refresh(self) -> bool:
        """Take in edits to the projects. Returns whether there were any."""
        return any([views.refresh() for views in self._views.values()])  # noqa: C419

    def environment_of(self, outcome: Outcome) -> Environment:
        """Where `run` ended up running it."""
        return self._used[outcome.environment_key]

    def run(
        self, scenario: Scenario, release: Release, intervention: Intervention = _PLAIN
    ) -> Outcome:
        if reason := scenario.skip_on.get(release.version):
            return Outcome(Run(release=release.version, status="skipped", reason=reason))
        try:
            return self._run_with_needs(scenario, release, intervention)
        except (UnavailableError, WorkError) as error:
            run = Run(release=release.version, status="unavailable", reason=str(error))
            return Outcome(run, trouble=str(error) if isinstance(error, WorkError) else "")

    def _run_with_needs(
        self, scenario: Scenario, release: Release, intervention: Intervention
    ) -> Outcome:
        needs = scenario.needs_on.get(release.version, scenario.needs)
        while True:
            environment = self.environments.get(release, needs)
            outcome = self.run_in(scenario, environment, intervention)
            self._used[environment.key] = environment
            outcome = replace(outcome, environment_key=environment.key)
            run, error = outcome.run, outcome.run.error
            if error is None:
                return outcome
            module = error.missing_module
            is_syntax = error.type in ("SyntaxError", "IndentationError", "TabError")
            is_syntax = is_syntax and error.place is not None and not run.calls
            if is_syntax or module in _STANDARD_MODULES:
                newest = self.environments.pythons(release)[-1]
                if needs.python is None and not environment.python.startswith(newest + "."):
                    needs = replace(needs, python="newest")
                    continue
                if is_syntax:
                    run.status = "skipped"
                    run.reason = (
                        f"Python {environment.python} cannot read {error.place}: {error.message}. "
                        f"scikit-learn {release.version} supports no Python after {newest}."
                    )
                error.missing_module = None
            elif module is not None:
                requirement = declared_for(module, scenario.pins) if scenario.pins else None
                if requirement is not None and requirement not in needs.requirements:
                    needs = replace(needs, requirements=(*needs.requirements, requirement))
                    continue
                run.reason = missing_package_advice(module)
            return outcome

    def run_in(
        self,
        scenario: Scenario,
        environment: Environment,
        intervention: Intervention = _PLAIN,
        timeout: float | None = None,
    ) -> Outcome:
        job = jobs.describe_job(scenario, intervention)
        key = scenario.reuse_key and self._stored.key(scenario.reuse_key, environment.key, job)
        if key and not self._fresh and (stored := self._stored.load(key)):
            return stored
        limit = min(timeout or self._timeout, self._timeout)
        try:
            outcome = self._execute(scenario, environment, job, limit)
        except WorkerDiedError:
            outcome = None
        # A damaged environment must never pass for a finding about its release.
        status = outcome.run.status if outcome else "crashed"
        repaired = status in ("error", "crashed") and self._repair(environment, status == "crashed")
        if outcome is None or repaired:
            try:
                outcome = self._execute(scenario, environment, job, limit)
            except WorkerDiedError as error:
                message = f"The environment of {environment.release} does not work: {error}"
                raise WorkError(message) from error
        if key and outcome.run.status in ("ok", "error"):
            self._stored.store(key, outcome)
        return outcome

    def _repair(self, environment: Environment, thorough: bool) -> bool:
        if self._workers.closed:
            raise CancelledError
        if environment.key in self._found_sound and not thorough:
            return False
        if self.environments.repair(environment, thorough):
            self._workers.forget(environment)
            return True
        self._found_sound.add(environment.key)
        return False

    def _views_of(self, scenario: Scenario) -> Views:
        root = scenario.root
        with self._lock:
            if root not in self._views:
                # In a cluttered folder, the view takes what the code and its arguments name.
                known = [scenario, *(s for s in self._expected.values() if s.root == root)]
                files = {root / s.path for s in known if s.entry == "script"}
                scripts = sorted(file for file in files if file.is_file())
                named = [word for s in known for word in (s.path, *s.arguments)]
                self._views[root] = Views(
                    root, self.scratch, self._exclude, scripts=scripts, arguments=named
                )
            return self._views[root]

    def _execute(
        self, scenario: Scenario, environment: Environment, job: dict[str, Any], limit: float
    ) -> Outcome:
        views = self._views_of(scenario)
        overlay = {
            path: encode_text(scenario.root / path, text)
            if (scenario.root / path).exists()
            else text.encode()
            for path, text in scenario.edits.items()
        }
        alone = self.jobs == 1
        while True:
            with self._slots.take(alone), views.lease(overlay) as view:
                outcome, killed = self._attempt(scenario, environment, job, view.path, limit)
            if killed and not alone:
                alone = True  # it may only have lacked the memory that its neighbours held
            elif not view.spoiled:
                return outcome

    def _attempt(
        self,
        scenario: Scenario,
        environment: Environment,
        job: dict[str, Any],
        view: Path,
        limit: float,
    ) -> tuple[Outcome, bool]:
        modules = scenario.preload.modules
        if scenario.preload.shared and scenario.needs in self._shared:
            modules = tuple(self._shared[scenario.needs])
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        jobs.write_job(job, folder, view, self.array_folders[scenario.reuse_key is not None])
        with self._workers.lease(environment, modules) as worker:
            started = worker.start(folder)
            began, stopped = time.monotonic(), None
            beat_at, beats = began, 0
            self._slots.running.append(started)
            try:
                while not wait([started.ended], _WATCH_SECONDS).done:
                    with contextlib.suppress(OSError):
                        if (
                            scenario.heartbeat
                            and (size := scenario.heartbeat.stat().st_size) != beats
                        ):
                            beat_at, beats = time.monotonic(), size
                    if time.monotonic() - beat_at > limit:
                        reason = f"did not finish in {limit:g} s (see --timeout)"
                        stopped = jobs.without_record(environment, "timeout", reason)
                    elif self._slots.should_give_way(started):
                        stopped = jobs.without_record(environment, "crashed", "ran out of memory")
                    if stopped:
                        worker.kill(started)
                code = started.ended.result()
            finally:
                self._slots.running.remove(started)
        outcome = jobs.read_outcome(folder, view, environment, code, time.monotonic() - began)
        shutil.rmtree(folder, ignore_errors=True)
        if stopped:
            stopped.output = outcome.run.output
            outcome = replace(outcome, run=stopped)
        return outcome, code == _KILLED and outcome.run.status == "crashed"
