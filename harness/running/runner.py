"""Run scenarios: find the environment, reuse what may be reused, and retry what deserves it."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Self, TypeVar

import msgspec

from harness.cache import cache_root
from harness.environments import Environment, Environments, Needs
from harness.environments.workspace import Workspace, disk_errors
from harness.errors import UnavailableError, WorkError
from harness.project import declared_for, missing_package_advice
from harness.project.needs.known import BACKPORTS, STANDARD_LIBRARY
from harness.records import Run
from harness.releases import Release
from harness.releases.release import PROJECT
from harness.running import jobs
from harness.running.executor import Executor
from harness.running.intervention import Intervention
from harness.running.permissions import Permissions
from harness.running.rehashing import FIRST_REHASHED, rehashed
from harness.running.reuse import StoredOutcomes
from harness.running.scenario import Outcome, Scenario
from harness.running.workers import WorkerDiedError
from harness.stacks import Stack

Item = TypeVar("Item")
Result = TypeVar("Result")
Step = TypeVar("Step", Release, Stack)

_PLAIN = Intervention()
_CONTAINED = Permissions()

_PATIENCE = 0.2  # seconds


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
        permissions: Permissions = _CONTAINED,
        listener: Callable[[Scenario, Outcome, Environment], None] = lambda *_: None,
    ) -> None:
        self.tell = listener  # of every outcome, before anything else is done with it
        self.environments = environments
        self.jobs = jobs
        self.is_watching = False  # the same scenarios will run again after each edit
        self.timeout = timeout
        self._fresh = fresh
        self._exclude = exclude
        self.permissions = permissions
        self._used: dict[str, Environment] = {}
        self._mended: set[str] = set()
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
        self._executor = Executor(self.scratch, self.jobs, self._exclude, self.permissions)
        self._workers = self._executor.workers
        self.expect, self.refresh = self._executor.expect, self._executor.refresh
        self._cleanup.callback(self._workers.close)
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def map(self, action: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Spare threads let downloads and the host's own work overlap with the runs."""
        pool = ThreadPoolExecutor(self.jobs + 2)
        try:
            futures = [pool.submit(action, item) for item in items]
            return [_result(future) for future in futures]
        except KeyboardInterrupt:
            self._workers.close()
            self.environments.close()  # ends the installs that the threads are waiting for
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def sweep(
        self,
        action: Callable[[Item, Step], object],
        items: Sequence[Item],
        releases: Sequence[Step],
    ) -> None:
        """Call `action` for every item on every release, with one import of each release.

        As many releases as can stay imported take each item in turn. Release by release, every
        core would wait for the same import.
        """
        width = self._executor.releases_at_once
        self.map(
            lambda cell: action(*cell),
            (
                (item, release)
                for start in range(0, len(releases), width)
                for item in items
                for release in releases[start : start + width]
            ),
        )

    def wind_down(self) -> None:
        """Hear that no more runs are expected, so that the workers end while the host reports."""
        if not self.is_watching:
            self._workers.stop_idle()

    def environment_of(self, outcome: Outcome) -> Environment:
        """Where `run` ended up running it."""
        return self._used[outcome.environment_key]

    def mends(self, outcome: Outcome) -> bool:
        """Whether the outcome came from a damaged environment, which has now been rebuilt."""
        environment = self._used.get(outcome.environment_key)
        if environment is not None:
            imports = any(call.module.startswith("sklearn.") for call in outcome.run.calls)
            self._repair(environment, thorough=False, imports=imports)
        return outcome.environment_key in self._mended and not outcome.is_after_repair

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

    def run_on(
        self, scenario: Scenario, stack: Stack, intervention: Intervention = _PLAIN
    ) -> Outcome:
        """Run it among the stack's packages. The run goes by the stack's label."""
        release = stack.release
        needs = stack.needs(scenario.needs_on.get(release.version, scenario.needs))
        if stack.is_crossed and stack.python:
            versions = dict(pin.split("==") for pin in stack.pins)
            if not release.is_absent:
                versions[PROJECT] = release.version
            environment = self.environments.crossed(stack.python, versions)
            outcome = self.run_in(scenario, environment, intervention)
            outcome = replace(outcome, environment_key=environment.key)
        else:
            outcome = self.run(replace(scenario, needs=needs, needs_on={}), release, intervention)
        if stack.limits and outcome.run.status == "unavailable" and not outcome.trouble:
            return self.run_on(scenario, replace(stack, limits=()), intervention)
        return labelled(outcome, stack)

    def _run_with_needs(
        self, scenario: Scenario, release: Release, intervention: Intervention
    ) -> Outcome:
        needs = scenario.needs_on.get(release.version, scenario.needs)
        asked, tried = needs, set[str]()
        while True:
            environment = self.environments.get(release, needs)
            mended = environment.key in self._mended
            outcome = self.run_in(scenario, environment, intervention)
            outcome = replace(outcome, environment_key=environment.key, is_after_repair=mended)
            run, error = outcome.run, outcome.run.error
            if error is None:
                return outcome
            module = error.missing_module
            is_syntax = error.is_unreadable_code
            if is_syntax and "Missing parentheses in call to" in error.message:
                run.status = "skipped"
                run.reason = f"{error.place} is written for Python 2, which the harness lacks."
                return outcome
            if is_syntax or module in STANDARD_LIBRARY:
                tried.add(environment.minor)
                others = self.environments.other_pythons(release, asked, environment.minor, module)
                untried = (replace(needs, python=each) for each in others if each not in tried)
                if other := next((each for each in untried if self._can_have(release, each)), None):
                    needs = other
                    continue
                newest = self.environments.pythons(release)[-1]
                if is_syntax:
                    run.status = "skipped"
                    run.reason = (
                        f"Python {environment.python} cannot read {error.place}: {error.message}. "
                        f"scikit-learn {release.version} supports no Python after {newest}."
                    )
                error.missing_module = None
            elif module in BACKPORTS:
                error.missing_module = None  # it cannot be had here, so the code has to change
            elif module is not None:
                requirement = declared_for(module, scenario.pins) if scenario.pins else None
                if requirement is not None and requirement not in needs.requirements:
                    needs = replace(needs, requirements=(*needs.requirements, requirement))
                    continue
                run.reason = missing_package_advice(module)
            return outcome

    def _can_have(self, release: Release, needs: Needs) -> bool:
        try:
            self.environments.resolve(release, needs)
        except UnavailableError:
            return False
        return True

    def run_in(
        self,
        scenario: Scenario,
        environment: Environment,
        intervention: Intervention = _PLAIN,
        timeout: float | None = None,
    ) -> Outcome:
        job = jobs.describe_job(scenario, intervention)
        self._used[environment.key] = environment
        if intervention.repeat >= FIRST_REHASHED:
            environment = rehashed(environment, intervention.repeat)
        # Under watch, a file can change between being hashed and being run, so nothing is stored.
        reuse_key = None if self.is_watching else scenario.reuse_key
        key = reuse_key and self._stored.key(reuse_key, environment.key, job)
        may_reuse = not self._fresh and environment.key not in self._mended
        if key and may_reuse and (stored := self._stored.load(key)):
            self.tell(scenario, stored, environment)
            return stored
        arrays = self._stored.arrays if key else self.array_folders[0]
        limit = min(timeout or self.timeout, self.timeout)
        try:
            outcome = self._executor.execute(scenario, environment, job, arrays, limit)
        except WorkerDiedError:
            outcome = None
        # A damaged environment must never pass for a finding about its release.
        status = outcome.run.status if outcome else "crashed"
        repaired = status in ("error", "crashed") and self._repair(environment, status == "crashed")
        if outcome is None or repaired:
            try:
                outcome = self._executor.execute(scenario, environment, job, arrays, limit)
            except WorkerDiedError as error:
                message = f"The environment of {environment.release} does not work: {error}"
                raise WorkError(message) from error
        self.tell(scenario, outcome, environment)
        if key and outcome.run.status in ("ok", "error"):
            self._stored.store(key, outcome)
        return outcome

    def _repair(self, environment: Environment, thorough: bool, imports: bool = False) -> bool:
        if self._workers.closed:
            raise CancelledError
        if environment.key in self._found_sound and not thorough:
            return False
        if self.environments.repair(environment, thorough, imports):
            self._workers.forget(environment)
            self._mended.add(environment.key)
            return True
        self._found_sound.add(environment.key)
        return False


def _result(future: Future[Result]) -> Result:
    while not wait([future], _PATIENCE).done:
        pass  # on Windows, Ctrl-C does not reach a wait without an end
    return future.result()


def labelled(outcome: Outcome, stack: Stack) -> Outcome:
    if outcome.run.release == stack.label:
        return outcome
    return replace(outcome, run=msgspec.structs.replace(outcome.run, release=stack.label))
